import { fieldAt, isRecord, textAt, type KubeObject } from "@svcbind/kube";
import type { Mapping } from "../mapping/mapping.js";
import { findContainers, type Container } from "./containers.js";
import { valueAt, type FieldLocation, type Item } from "./draft.js";
import { isAsWritten } from "./items.js";
import { lastAppliedManifest } from "./null-fields.js";
import { OWN_ANNOTATIONS, recordAnnotation } from "./record.js";

const keyOf = (name: unknown): string => `k:${JSON.stringify({ name })}`;

/** A field set names the items of a merged list by their keys, and not by their places. */
function fieldSetAt(fieldSet: unknown, workload: KubeObject, location: FieldLocation): unknown {
  const path = location.map((step, depth) =>
    typeof step === "string"
      ? `f:${step}`
      : keyOf(textAt(valueAt(workload, location.slice(0, depth + 1)), "name")),
  );
  return fieldAt(fieldSet, ...path);
}

/**
 * Tells whether the owner's manifest declares a variable, where the workload shows that: in kubectl's annotation, or
 * in the field sets of a server-side apply. A manifest with our record is a copy of a bound workload, and does not count.
 */
export function declaredVariables(
  workload: KubeObject,
  mapping: Mapping,
): (container: Container, item: Item) => boolean {
  const record = [...(mapping.annotations ?? OWN_ANNOTATIONS), recordAnnotation(workload)];
  const manifest = lastAppliedManifest(workload);
  const containers =
    manifest && valueAt(manifest, record) === undefined ? findContainers(manifest, mapping) : [];
  const listsById = new Map(containers.map(({ id, env }) => [id, valueAt(manifest, env)]));
  const fieldSets = (workload.metadata.managedFields ?? [])
    .filter(({ operation, fieldsV1 }) => operation === "Apply" && isRecord(fieldsV1))
    .map(({ fieldsV1 }) => fieldsV1)
    .filter((fieldSet) => !fieldSetAt(fieldSet, workload, record));
  return ({ id, env }, item) => {
    const list = listsById.get(id);
    // The annotation outlives kubectl's use, so it counts only where it agrees with the workload.
    const isInManifest = Array.isArray(list) && list.some((declared) => isAsWritten(item, declared));
    const isOwnedBy = (fieldSet: unknown): unknown =>
      fieldAt(fieldSetAt(fieldSet, workload, env), keyOf(item.name));
    return isInManifest || fieldSets.some(isOwnedBy);
  };
}
