import type { KubeObject } from "@svcbind/kube";
import type { Mapping } from "../mapping/mapping.js";
import { findContainers } from "../projection/containers.js";
import { Draft, itemsAt, valueAt } from "../projection/draft.js";
import { volumeNameOf } from "../projection/items.js";
import {
  layoutAnnotation,
  OWN_ANNOTATIONS,
  recordAnnotation,
  type BindingRecord,
} from "../projection/record.js";

/**
 * Puts back the annotations that say what svcbind added, where an update drops them. A manifest with
 * `annotations:` and nothing under it erases them, yet keeps our mounts and variables, which would then
 * pass for the author's own. Gives the same object if nothing was dropped.
 */
export function withStoredRecord(workload: KubeObject, stored: KubeObject, mapping: Mapping): KubeObject {
  const dropped = [
    [...(mapping.annotations ?? OWN_ANNOTATIONS), recordAnnotation(stored)],
    [...OWN_ANNOTATIONS, recordAnnotation(stored)],
    [...OWN_ANNOTATIONS, layoutAnnotation(stored)],
  ].filter((place) => valueAt(stored, place) !== undefined && valueAt(workload, place) === undefined);
  if (dropped.length === 0) return workload;

  const draft = new Draft(workload);
  for (const place of dropped) draft.put(place, valueAt(stored, place));
  return draft.workload;
}

/** The bindings of a record that some container of the workload mounts, by `bindingKey`. */
export function mountedBindings(workload: KubeObject, record: BindingRecord, mapping: Mapping): string[] {
  const mounts = findContainers(workload, mapping).flatMap(({ volumeMounts }) =>
    itemsAt(workload, volumeMounts),
  );
  const volumeNames = new Set(mounts.map(({ name }) => name));
  return record.bindings
    .filter((entry) => volumeNames.has(volumeNameOf(entry.binding, record.kind)))
    .map(({ binding }) => binding);
}
