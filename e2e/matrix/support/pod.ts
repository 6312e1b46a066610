import { once } from "node:events";
import { mkdir, readdir, readlink, symlink, writeFile } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { fileURLToPath } from "node:url";
import { Workspace } from "@svcbind/control-plane";
import { fromConda } from "../../servers/cache.js";
import type { Manifest } from "../../support/index.js";
import type { Image } from "./images.js";

export interface PodOptions {
  image: Image;
  args: string[];
  /** A bound Pod template's spec. */
  spec: Manifest[string];
  readSecret: (name: string) => Promise<Record<string, Buffer>>;
  /** The one address that the Pod can reach: this port of loopback, under this name. */
  server: { host: string; port: number };
}

const RELAY = fileURLToPath(new URL("relay.mjs", import.meta.url));

/**
 * Does the kubelet's part for one container: its variables, and its files at their paths. The container has a
 * network of its own, so a client that falls back on a default address reaches nothing.
 */
export async function runPod(pod: PodOptions) {
  const { image, server } = pod;
  const bwrap = `${await fromConda("bubblewrap", ["bubblewrap==0.11.1"])}/bin/bwrap`;
  const workspace = new Workspace(join(tmpdir(), "svcbind-pod-"));
  const [hosts, socket] = [join(workspace.path, "hosts"), join(workspace.path, "socket")];
  const relay = createServer((inside) =>
    pipeline(inside, connect(server.port, "127.0.0.1"), inside, () => {}),
  );
  try {
    await once(relay.listen(socket), "listening");
    await writeFile(hosts, `127.0.0.1 localhost shop ${server.host}\n`);
    const network = [
      "--unshare-net",
      "--unshare-uts",
      "--hostname",
      "shop",
      "--ro-bind",
      hosts,
      "/etc/hosts",
    ];
    const sandbox = [...(await rootOf(image)), ...network, ...(await mountsOf(pod, workspace.path))];
    const base = {
      PATH: process.env.PATH,
      HOME: workspace.path,
      LANG: "C.UTF-8",
      AWS_EC2_METADATA_DISABLED: "true",
    };
    let output = "";
    const command = [process.execPath, RELAY, socket, `${server.port}`, ...image.command, ...pod.args];
    const { code } = await workspace.run(bwrap, [...sandbox, ...command], {
      env: { ...base, ...image.env, ...(await variablesOf(pod)) },
      cwd: workspace.path,
      onOutput: (text) => (output += text),
    }).exited;
    return { code, output };
  } finally {
    relay.close();
    await workspace.close();
  }
}

/** This machine's folders under a root in which mount points can be made. */
async function rootOf({ layer, folders = {} }: Image) {
  const args: string[] = [];
  for (const entry of await readdir("/", { withFileTypes: true })) {
    const path = `/${entry.name}`;
    if (entry.isSymbolicLink()) args.push("--symlink", await readlink(path), path);
    else if (entry.isDirectory() && path !== "/bindings") args.push("--dev-bind", path, path);
  }
  if (layer) args.push("--overlay-src", "/usr", "--overlay-src", `${layer}/usr`, "--ro-overlay", "/usr");
  return [...args, ...Object.entries(folders).flatMap(([path, source]) => ["--ro-bind", source, path])];
}

async function variablesOf({ spec, readSecret }: PodOptions) {
  const { env = [], envFrom = [] } = spec.containers[0];
  const variables: Record<string, string> = {};
  for (const { prefix = "", secretRef } of envFrom) {
    for (const [name, value] of Object.entries(await readSecret(secretRef.name)))
      variables[prefix + name] = value.toString();
  }
  for (const { name, value, valueFrom } of env) {
    const reference = valueFrom?.secretKeyRef;
    const found = reference ? (await readSecret(reference.name))[reference.key] : value;
    if (found !== undefined) variables[name] = `${found}`;
    else if (!reference?.optional) throw new Error(`Nothing gives the variable ${name}.`);
  }
  return variables;
}

async function mountsOf({ spec, readSecret }: PodOptions, folder: string) {
  for (const { name, projected } of spec.volumes) {
    // As in a real volume, each entry is a link into a hidden folder.
    await mkdir(join(folder, name, "..data"), { recursive: true });
    for (const { secret } of projected.sources) {
      for (const [key, value] of Object.entries(await readSecret(secret.name))) {
        await writeFile(join(folder, name, "..data", key), value, { mode: projected.defaultMode });
        await symlink(`..data/${key}`, join(folder, name, key));
      }
    }
  }
  const mounts: { name: string; mountPath: string; subPath?: string }[] = spec.containers[0].volumeMounts;
  return mounts.flatMap(({ name, mountPath, subPath = "" }) => [
    "--ro-bind",
    join(folder, name, subPath),
    mountPath,
  ]);
}
