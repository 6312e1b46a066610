import { asProblem, bindingKey, readRecord, recordIn, recordsIn } from "@svcbind/core";
import type { BindingRecord, RecordEntry } from "@svcbind/core";
import { fieldAt, type KubeObject } from "@svcbind/kube";

const entries = new WeakMap<KubeObject, RecordEntry[]>();

function recordsOf(object: KubeObject): BindingRecord[] {
  if (object.kind === "Pod") return recordsIn(object.metadata.annotations);
  try {
    // Where it usually is, it can be read without the workload's layout.
    const usual = recordIn(fieldAt(object, "spec", "template", "metadata", "annotations"), object);
    return [usual ?? readRecord(object) ?? []].flat();
  } catch (error) {
    asProblem(error);
    return [];
  }
}

/** What the core has put into a workload, or a Pod has inherited. A damaged record is reported by its binding. */
export function recordedEntries(object: KubeObject): RecordEntry[] {
  const known = entries.get(object) ?? recordsOf(object).flatMap(({ bindings }) => bindings);
  entries.set(object, known);
  return known;
}

export function recordedEntry(workload: KubeObject, binding: KubeObject): RecordEntry | undefined {
  const key = bindingKey(binding);
  return recordedEntries(workload).find((entry) => entry.binding === key);
}
