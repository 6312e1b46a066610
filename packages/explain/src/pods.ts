import { isDeepStrictEqual } from "node:util";
import { readRecord, recordIn, recordsIn, REQUIRES_ANNOTATION, type BindingRecord } from "@svcbind/core";
import {
  conditionOf,
  fieldAt,
  isRecord,
  labelSelectorSchema,
  textAt,
  type KubeObject,
  type LabelSelector,
} from "@svcbind/kube";
import type { Inspection } from "./inspection.js";
import { breaks, link, type Fault, type ChainLink } from "./report.js";

const POD = { apiVersion: "v1", kind: "Pod" };
export const PODS_UNSEEN = "Pods";
const MAX_PODS_SHOWN = 3;

/** A ReplicationController's selector is a plain map of labels. */
function podSelector(workload: KubeObject): LabelSelector | undefined {
  const given = fieldAt(workload, "spec", "selector");
  if (!isRecord(given) || Object.keys(given).length === 0) return undefined;
  const isStructured = "matchLabels" in given || "matchExpressions" in given;
  return labelSelectorSchema.safeParse(isStructured ? given : { matchLabels: given }).data;
}

/** A Pod as the workload's template would make it. Undefined if the workload has no template in a usual place. */
export function podOf(workload: KubeObject): KubeObject | undefined {
  const template =
    fieldAt(workload, "spec", "template") ?? fieldAt(workload, "spec", "jobTemplate", "spec", "template");
  if (!isRecord(template)) return undefined;
  const metadata = isRecord(template.metadata) ? template.metadata : {};
  return { ...POD, metadata: { ...metadata, name: "", namespace: workload.metadata.namespace ?? "" } };
}

/** The binding directories without which the workload's Pods are refused. */
export function requiredBy(workload: KubeObject): string[] {
  const listed = textAt(podOf(workload), "metadata", "annotations", REQUIRES_ANNOTATION) ?? "";
  return listed
    .split(",")
    .map((name) => name.trim())
    .filter(Boolean);
}

/** `ofPods` are the bindings that select the workload's Pods by label. */
export function unmetRequirement(workload: KubeObject, ofPods: readonly KubeObject[]): Fault | undefined {
  const mounted = new Set([
    ...recordsIn(podOf(workload)?.metadata.annotations).flatMap(({ bindings }) =>
      bindings.map(({ directory }) => directory),
    ),
    ...ofPods.map((binding) => textAt(binding, "spec", "name") ?? binding.metadata.name),
  ]);
  const missing = requiredBy(workload).filter((directory) => !mounted.has(directory));
  if (missing.length === 0) return undefined;
  const ofJob = workload.kind === "Job" ? ", and then create the Job again, or bind its Pods by label" : "";
  return {
    reason: "BindingRequired",
    cause: `its Pods are refused until they mount ${missing.join(", ")}, which the annotation ${REQUIRES_ANNOTATION} lists`,
    fix: `create or mend the bindings with those directories${ofJob}`,
  };
}

const isReady = (pod: KubeObject): boolean => conditionOf(pod)?.status === "True";

function isLive(pod: KubeObject): boolean {
  return (
    !pod.metadata.deletionTimestamp && !["Succeeded", "Failed"].includes(textAt(pod, "status", "phase") ?? "")
  );
}

function waitingReason(pod: KubeObject): string | undefined {
  const statuses = ["initContainerStatuses", "containerStatuses"].flatMap((field) =>
    fieldAt(pod, "status", field),
  );
  return statuses.map((status) => textAt(status, "state", "waiting", "reason")).find(Boolean);
}

function fixFor(workload: KubeObject, stale: KubeObject[], successors: KubeObject[]): string {
  const { name, namespace } = workload.metadata;
  const target = `${workload.kind.toLowerCase()}/${name} -n ${namespace}`;
  if (fieldAt(workload, "spec", "paused") === true)
    return `the rollout is paused: kubectl rollout resume ${target}`;
  const replacesNothing = ["ReplicaSet", "ReplicationController"].includes(workload.kind);
  if (replacesNothing || textAt(workload, "spec", "updateStrategy", "type") === "OnDelete") {
    return `this ${workload.kind} does not replace Pods by itself: delete them`;
  }
  // A StatefulSet waits for each Pod to be ready before it replaces any, even one that never will be.
  const blocking = workload.kind === "StatefulSet" ? stale.find((pod) => !isReady(pod)) : undefined;
  if (blocking)
    return `a StatefulSet never replaces a Pod that is not ready: kubectl delete pod ${blocking.metadata.name} -n ${namespace}`;
  const stuck = successors.find(waitingReason);
  if (!stuck) return `wait for the rollout, or see what holds it up: kubectl rollout status ${target}`;
  return `its successor waits with ${waitingReason(stuck)}: kubectl describe pod/${stuck.metadata.name} -n ${namespace}`;
}

/** Pods that were made before the workload was bound as it is now. With `bindingKey`, only that binding counts. */
export async function findStalePods(
  workload: KubeObject,
  inspection: Inspection,
  bindingKey?: string,
): Promise<ChainLink[]> {
  const selector = podSelector(workload);
  const relevant = (record: BindingRecord | undefined): unknown[] =>
    record?.bindings.filter(({ binding }) => (bindingKey ?? binding) === binding) ?? [];

  const links = await inspection.attempt(PODS_UNSEEN, async () => {
    // A record in the workload's own metadata never reaches its Pods.
    if (!selector || recordIn(workload.metadata.annotations, workload)) return [];
    const wanted = relevant(readRecord(workload));
    const pods = (await inspection.reader.list(POD, inspection.namespace, selector)).filter(isLive);
    const stale = pods.filter(
      (pod) => !isDeepStrictEqual(relevant(recordIn(pod.metadata.annotations, workload)), wanted),
    );

    const others = stale.length > MAX_PODS_SHOWN ? ` (${stale.length} of ${pods.length} Pods are so)` : "";
    const cause = `it runs an older template, which lacks the bindings as they are now${others}`;
    const fix = fixFor(
      workload,
      stale,
      pods.filter((pod) => !stale.includes(pod)),
    );
    return stale
      .toSorted((a, b) => Number(isReady(a)) - Number(isReady(b)))
      .slice(0, MAX_PODS_SHOWN)
      .map(({ metadata }) =>
        breaks(link({ ...POD, name: metadata.name }, "pod"), { reason: "OldTemplate", cause, fix }),
      );
  });
  return links ?? [];
}
