import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { Client, Connection, Discovery } from "@svcbind/kube";
import { vi } from "vitest";
import { Namespace } from "../support/namespace.js";

function required(name: string, meaning: string) {
  const value = process.env[name];
  if (!value) throw new Error(`Set ${name} to ${meaning}. See e2e/pods/README.md.`);
  return value;
}

// Never the current context, which may be production.
export const context = required("PODS_CONTEXT", "the kubeconfig context of a cluster that may be changed");
const load = required("PODS_LOAD", "a command that loads an image archive into that cluster");
const { PODS_BUILDER = "docker", PODS_BASE_IMAGE, PODS_POSTGRES_IMAGE } = process.env;

export const postgresImage = PODS_POSTGRES_IMAGE ?? "docker.io/library/postgres:17";

export async function run(command: string, ...args: string[]) {
  return (await promisify(execFile)(command, args, { maxBuffer: 2 ** 26 })).stdout;
}

export const kubectl = (...args: string[]) => run("kubectl", "--context", context, ...args);
export const helm = (...args: string[]) => run("helm", "--kube-context", context, ...args);

/** A kubelet may take well over a minute to refresh a volume. */
export function patiently<T>(check: () => Promise<T>) {
  return vi.waitFor(check, { timeout: 300_000, interval: 500 });
}

export const client = new Client(new Connection({ context, env: process.env }));
const discovery = new Discovery(client);

/** A new namespace that admits only Pods which meet the `restricted` standard. */
export async function restrictedNamespace(name: string) {
  const namespace = new Namespace(name, client, discovery);
  const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
  await namespace.create({ apiVersion: "v1", kind: "Namespace", metadata: { name, labels } });
  return namespace;
}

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
