import type { KubeObject } from "@svcbind/kube";
import { bindingKey } from "../binding/target.js";
import { PODSPECABLE } from "../mapping/mapping.js";
import { findContainers } from "./containers.js";
import { itemsAt, type Item } from "./draft.js";
import { readLayout, readRecord, type RecordEntry } from "./record.js";

/** A container as one binding has left it. */
export interface BoundContainer {
  id: string;
  entry: RecordEntry;
  /** The core has added SERVICE_BINDING_ROOT. */
  hasAddedRoot: boolean;
  env: Item[];
  envFrom: Item[];
  volumeMounts: Item[];
}

/** The containers into which the workload's record says that the binding is projected. Throws NotReady. */
export function boundContainers(workload: KubeObject, binding: KubeObject): BoundContainer[] {
  const record = readRecord(workload);
  const entry = record?.bindings.find((each) => each.binding === bindingKey(binding));
  if (!record || !entry) return [];
  return findContainers(workload, readLayout(workload)?.mapping ?? PODSPECABLE)
    .filter(({ id }) => entry.containers.includes(id))
    .map(({ id, env, envFrom, volumeMounts }) => ({
      id,
      entry,
      hasAddedRoot: record.roots.includes(id),
      env: itemsAt(workload, env),
      envFrom: itemsAt(workload, envFrom),
      volumeMounts: itemsAt(workload, volumeMounts),
    }));
}
