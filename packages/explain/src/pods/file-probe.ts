import { posix } from "node:path";

import { ApiError, ConnectionError, runInPod, type Client, type KubeObject } from "@svcbind/kube";
import { ownEntries } from "@svcbind/mapper-sdk/internal";
import { recordedEntries } from "../records.js";
import { secretReferences } from "../secret-references.js";

/** Whether the files in a Pod are those of a Secret. Undefined if that cannot be found out, or settles nothing. */
export type FileProbe = (pod: KubeObject, secret: KubeObject) => Promise<boolean | undefined>;

const NOT_FOUND_EXIT_CODES = [126, 127];

async function compareFiles(
  client: Client,
  pod: KubeObject,
  secret: KubeObject,
): Promise<boolean | undefined> {
  const references = secretReferences(pod).filter((each) => each.secret === secret.metadata.name);
  const mounts = references.flatMap((each) => (each.via === "volume" && !each.subPath ? [each] : []));
  const entries = ownEntries(secret);
  if (!entries || mounts.length === 0 || mounts.length < references.length) return undefined;
  // A binding's own type and provider lie over the Secret's.
  const isBound = recordedEntries(pod).length > 0;
  const names = entries.names().filter((name) => !isBound || (name !== "type" && name !== "provider"));

  // The kubelet writes each volume once, for all of its containers. An init container comes first, and has ended.
  for (const mount of new Map(mounts.map((each) => [each.volume, each])).values()) {
    const items = (mount.items ?? names.map((key) => ({ key, path: key }))).filter(({ key }) =>
      entries.has(key),
    );
    if (items.length === 0) return undefined;
    const command = ["cat", ...items.map(({ path }) => posix.join("/", mount.mountPath, path))];
    const { exitCode, stdout } = await runInPod(client, pod.metadata, mount.container, command);
    if (exitCode === undefined || NOT_FOUND_EXIT_CODES.includes(exitCode)) return undefined;
    if (stdout.equals(Buffer.concat(items.map(({ key }) => entries.bytes(key))))) continue;
    // An application's user may not be allowed to read every file.
    return exitCode === 0 ? false : undefined;
  }
  return true;
}

/** Reads the files with `cat`, through the caller's right to exec. A Pod that has them is not asked again. */
export function fileProbe(client: Client): FileProbe {
  const settled = new Set<string>();
  const refusing = new Set<string | undefined>();
  return async (pod, secret) => {
    const key = `${pod.metadata.uid} ${secret.metadata.uid} ${secret.metadata.resourceVersion}`;
    if (settled.has(key)) return true;
    if (refusing.has(pod.metadata.namespace)) return undefined;
    try {
      const isPresent = await compareFiles(client, pod, secret);
      if (isPresent) settled.add(key);
      return isPresent;
    } catch (error) {
      if (!(error instanceof ApiError || error instanceof ConnectionError)) throw error;
      if (error instanceof ApiError && error.status === 403) refusing.add(pod.metadata.namespace);
      return undefined;
    }
  };
}
