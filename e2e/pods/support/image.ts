import { randomBytes } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { required, run } from "./programs.js";

const load = required("PODS_LOAD", "a command that loads an image archive into that cluster");
const { PODS_BUILDER = "docker", PODS_BASE_IMAGE } = process.env;

/** Builds the Dockerfile, and loads the image into the cluster. */
export async function buildImage() {
  const image = { repository: "localhost/svcbind", tag: `test-${randomBytes(4).toString("hex")}` };
  const name = `${image.repository}:${image.tag}`;
  const folder = await mkdtemp(join(tmpdir(), "svcbind-image-"));
  const archive = join(folder, "image.tar");
  try {
    const base = PODS_BASE_IMAGE ? ["--build-arg", `BASE=${PODS_BASE_IMAGE}`] : [];
    await run(PODS_BUILDER, "build", ...base, "-t", name, ".");
    const save =
      PODS_BUILDER === "buildah"
        ? ["push", name, `docker-archive:${archive}:${name}`]
        : ["save", "-o", archive, name];
    await run(PODS_BUILDER, ...save);
    await run(PODS_BUILDER, "rmi", name);
    await run("sh", "-c", `${load} "$1"`, "sh", archive);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
  return image;
}
