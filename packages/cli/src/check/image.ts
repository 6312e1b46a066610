import type { Client } from "@svcbind/kube";
import { Option } from "commander";
import { VERSION } from "../version.js";

export function imageOption(): Option {
  return new Option("--image <image>", "svcbind's image (default: the one that the cluster runs)").env(
    "SVCBIND_IMAGE",
  );
}

/** The installed image, or failing that the name that the chart gives it by default. */
export async function defaultImage(client: Client): Promise<string> {
  const { installedImage } = await import("@svcbind/check/pod");
  return (await installedImage(client)) ?? `svcbind:${VERSION}`;
}
