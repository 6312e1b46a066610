import {
  fieldAt,
  formatFieldPath,
  isRecord,
  splitApiVersion,
  type KubeObject,
  type TypeRef,
} from "@svcbind/kube";
import type { Mapping } from "../mapping/mapping.js";
import { findContainers } from "./containers.js";
import { valueAt, type FieldLocation } from "./draft.js";
import { lastAppliedManifest } from "./null-fields.js";

/** Whether a kind comes from a CRD. Kubernetes' own groups have no dot, or end in k8s.io. */
export function isCustomKind({ apiVersion }: TypeRef): boolean {
  const { group } = splitApiVersion(apiVersion);
  return group.includes(".") && !group.endsWith(".k8s.io");
}

/** The outermost list on the way to a location. */
function firstList(location: FieldLocation): FieldLocation {
  const index = location.findIndex((step) => typeof step === "number");
  return index < 0 ? location : location.slice(0, index);
}

/** What the field sets hold at a location: those of server-side applies, or of all writes. */
function fieldSetsAt(
  { metadata }: KubeObject,
  location: FieldLocation,
  only?: "Apply",
): Record<string, unknown>[] {
  return (metadata.managedFields ?? [])
    .filter(({ operation }) => !only || operation === only)
    .map(({ fieldsV1 }) => fieldAt(fieldsV1, ...location.map((field) => `f:${field}`)))
    .filter(isRecord);
}

/** A field set names the items of a merged list, and has nothing below an atomic one. */
const isLeaf = (fieldSet: object): boolean => Object.keys(fieldSet).length === 0;

function isAppliedWhole(workload: KubeObject, list: FieldLocation): boolean {
  return fieldSetsAt(workload, list, "Apply").some(isLeaf);
}

/** Binding takes an atomic list out of the owner's field set. Its containers are the owner's all the same. */
function wasAppliedWhole(workload: KubeObject, containers: FieldLocation): boolean {
  const isApplied = fieldSetsAt(workload, containers.slice(0, 1), "Apply").length > 0;
  return isApplied && fieldSetsAt(workload, containers).every(isLeaf);
}

/**
 * The lists of a custom resource that its owner's next apply replaces whole, bindings and all, unless the webhook
 * runs. The workload must come from the API server with its field sets. Throws NotReady for an unusable mapping.
 */
export function replacedLists(workload: KubeObject, mapping: Mapping): string[] {
  if (!isCustomKind(workload)) return [];
  // A client-side apply of a custom resource is a merge patch, which merges no list.
  const manifest = lastAppliedManifest(workload);
  const containers = findContainers(workload, mapping).map(({ volumeMounts }) => firstList(volumeMounts));
  const lists = [firstList(mapping.volumes), ...containers].filter(
    (list) =>
      valueAt(manifest, list) !== undefined ||
      isAppliedWhole(workload, list) ||
      (containers.includes(list) && wasAppliedWhole(workload, list)),
  );
  return [...new Set(lists.map(formatFieldPath))];
}
