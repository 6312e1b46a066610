import { compareText, Connection, type ClusterOptions, type KubeObject } from "@svcbind/kube";
import { FIELD_MANAGER } from "./names.js";

/** A connection whose writes are svcbind's own. */
export function connect(options: ClusterOptions): Connection {
  return new Connection(options, FIELD_MANAGER);
}

/** The field manager, other than ours, that last wrote the object. Writes to its status do not count. */
export function lastOtherWriter(object: KubeObject): string | undefined {
  const writers = (object.metadata.managedFields ?? []).filter(
    ({ manager, subresource }) => manager !== FIELD_MANAGER && !subresource,
  );
  return writers.sort((a, b) => compareText(a.time ?? "", b.time ?? "")).at(-1)?.manager;
}
