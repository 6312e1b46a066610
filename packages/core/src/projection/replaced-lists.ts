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
import { valueAt, type Location } from "./draft.js";
import { lastAppliedManifest } from "./null-fields.js";

/** Whether a kind comes from a CRD. Kubernetes' own groups have no dot, or end in k8s.io. */
export function isCustomKind({ apiVersion }: TypeRef): boolean {
  const { group } = splitApiVersion(apiVersion);
  return group.includes(".") && !group.endsWith(".k8s.io");
}

/** The outermost list on the way to a location. */
function firstList(location: Location): Location {
  const index = location.findIndex((step) => typeof step === "number");
  return index < 0 ? location : location.slice(0, index);
}

/** A field set names the items of a merged list, and has nothing below an atomic one. */
function isOwnedWhole(workload: KubeObject, list: Location): boolean {
  return (workload.metadata.managedFields ?? []).some(({ operation, fieldsV1 }) => {
    const owned = fieldAt(fieldsV1, ...list.map((field) => `f:${field}`));
    return operation === "Apply" && isRecord(owned) && Object.keys(owned).length === 0;
  });
}

/**
 * The lists of a custom resource that its owner's next apply replaces whole, bindings and all, unless the webhook
 * runs. The workload must come from the API server with its field sets. Throws NotReady for an unusable mapping.
 */
export function replacedLists(workload: KubeObject, mapping: Mapping): string[] {
  if (!isCustomKind(workload)) return [];
  // A client-side apply of a custom resource is a merge patch, which merges no list.
  const manifest = lastAppliedManifest(workload);
  const lists = [
    mapping.volumes,
    ...findContainers(workload, mapping).map(({ volumeMounts }) => volumeMounts),
  ]
    .map(firstList)
    .filter((list) => valueAt(manifest, list) !== undefined || isOwnedWhole(workload, list));
  return [...new Set(lists.map(formatFieldPath))];
}
