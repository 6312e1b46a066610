import { isDeepStrictEqual } from "node:util";
import { readRecord, recordIn, type BindingRecord } from "@svcbind/core";
import {
  fieldAt,
  isRecord,
  labelSelectorSchema,
  textAt,
  type KubeObject,
  type LabelSelector,
} from "@svcbind/kube";
import type { Inspection } from "./inspection.js";
import { breaks, link, type Link } from "./report.js";

const POD = { apiVersion: "v1", kind: "Pod" };
const MAX_PODS_SHOWN = 3;

/** A ReplicationController's selector is a plain map of labels. */
function podSelector(workload: KubeObject): LabelSelector | undefined {
  const given = fieldAt(workload, "spec", "selector");
  if (!isRecord(given) || Object.keys(given).length === 0) return undefined;
  const isStructured = "matchLabels" in given || "matchExpressions" in given;
  return labelSelectorSchema.safeParse(isStructured ? given : { matchLabels: given }).data;
}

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

function fixFor(workload: KubeObject, successors: KubeObject[]): string {
  const { name, namespace } = workload.metadata;
  const target = `${workload.kind.toLowerCase()}/${name} -n ${namespace}`;
  if (fieldAt(workload, "spec", "paused") === true)
    return `the rollout is paused: kubectl rollout resume ${target}`;
  const replacesNothing = ["ReplicaSet", "ReplicationController"].includes(workload.kind);
  if (replacesNothing || textAt(workload, "spec", "updateStrategy", "type") === "OnDelete") {
    return `this ${workload.kind} does not replace Pods by itself: delete them`;
  }
  const stuck = successors.find(waitingReason);
  if (!stuck) return `wait for the rollout, or see what holds it up: kubectl rollout status ${target}`;
  return `its successor waits with ${waitingReason(stuck)}: kubectl describe pod/${stuck.metadata.name} -n ${namespace}`;
}

/** Pods that were made before the workload was bound as it is now. With `bindingKey`, only that binding counts. */
export async function findStalePods(
  workload: KubeObject,
  inspection: Inspection,
  bindingKey?: string,
): Promise<Link[]> {
  const selector = podSelector(workload);
  const relevant = (record: BindingRecord | undefined): unknown[] =>
    record?.bindings.filter(({ binding }) => (bindingKey ?? binding) === binding) ?? [];

  const links = await inspection.attempt("Pods", async () => {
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
      pods.filter((pod) => !stale.includes(pod)),
    );
    return stale
      .slice(0, MAX_PODS_SHOWN)
      .map(({ metadata }) =>
        breaks(link({ ...POD, name: metadata.name }, "pod"), { reason: "OldTemplate", cause, fix }),
      );
  });
  return links ?? [];
}
