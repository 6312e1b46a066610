import { formatFieldPath, isRecord, textAt, type KubeObject } from "@svcbind/kube";
import { PODSPECABLE, type Mapping } from "../mapping/mapping.js";
import { findContainers } from "./containers.js";
import { valueAt, type FieldLocation } from "./draft.js";

const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

/** A field that a manifest sets to null, as `volumes:` with nothing under it does. Each apply then erases it whole. */
export interface NullField {
  /** Such as `spec.template.spec.volumes`. */
  path: string;
  /**
   * What an apply to the bound workload does without the webhook. `refused`: the API server rejects it, because
   * our mounts stay and our volumes go. `rollout`: it succeeds, and the core's repair is a second rollout.
   */
  effect: "refused" | "rollout";
}

/** The manifest that `kubectl apply` last sent, if the workload has a readable one. Helm keeps its own elsewhere. */
export function lastAppliedManifest(workload: KubeObject): KubeObject | undefined {
  try {
    const manifest: unknown = JSON.parse(textAt(workload.metadata.annotations, LAST_APPLIED) ?? "null");
    return isRecord(manifest) && isRecord(manifest.metadata) ? (manifest as KubeObject) : undefined;
  } catch {
    return undefined;
  }
}

/** The null fields of a manifest in which a binding puts something. Throws NotReady for an unusable mapping. */
export function nullFields(manifest: KubeObject, mapping: Mapping = PODSPECABLE): NullField[] {
  const containers = findContainers(manifest, mapping);
  const isNull = (location: FieldLocation): boolean => valueAt(manifest, location) === null;
  const keepsMounts = containers.some(({ volumeMounts }) => !isNull(volumeMounts));
  const { volumes, annotations } = mapping;
  return [volumes, ...containers.flatMap(({ volumeMounts, env }) => [volumeMounts, env]), annotations ?? []]
    .filter(isNull)
    .map((location) => ({
      path: formatFieldPath(location),
      effect: location === volumes && keepsMounts ? "refused" : "rollout",
    }));
}
