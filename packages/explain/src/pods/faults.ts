import { fieldAt, textAt, type KubeObject } from "@svcbind/kube";
import type { Fault } from "../report.js";
import { isReady } from "./revision.js";
import type { PodReading } from "./tally.js";

const MAX_PODS_SHOWN = 3;

function waitingReason(pod: KubeObject): string | undefined {
  const statuses = ["initContainerStatuses", "containerStatuses"].flatMap((field) =>
    fieldAt(pod, "status", field),
  );
  return statuses.map((status) => textAt(status, "state", "waiting", "reason")).find(Boolean);
}

function rolloutFix(workload: KubeObject, stale: KubeObject[], successors: KubeObject[]): string {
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

function restartFix({ kind, metadata: { name, namespace } }: KubeObject): string {
  const restart = ["Deployment", "StatefulSet", "DaemonSet"].includes(kind)
    ? `kubectl rollout restart ${kind.toLowerCase()}/${name} -n ${namespace}`
    : "let the Pod end, or delete it";
  return `${restart}; a binding of a mapper restarts its workload by itself, unless restart-on-change is "false"`;
}

/** The first few Pods that are known to hold old credentials. One that is on its way out is no fault. */
export function podFaults(workload: KubeObject, readings: readonly PodReading[]): [KubeObject, Fault][] {
  const staying = readings.filter(({ pod }) => !pod.metadata.deletionTimestamp);
  const stale = staying.filter(({ lag }) => lag === "OldTemplate" || lag === "OldRevision");
  const podsWith = (isOutdated: boolean): KubeObject[] =>
    staying.filter(({ lag }) => (lag === "OldTemplate") === isOutdated).map(({ pod }) => pod);
  const others = stale.length > MAX_PODS_SHOWN ? ` (${stale.length} of ${staying.length} Pods are so)` : "";
  return stale
    .toSorted((a, b) => Number(isReady(a.pod)) - Number(isReady(b.pod)))
    .slice(0, MAX_PODS_SHOWN)
    .map(({ pod, lag }) => [
      pod,
      lag === "OldTemplate"
        ? {
            reason: lag,
            cause: `it runs an older template, which lacks the bindings as they are now${others}`,
            fix: rolloutFix(workload, podsWith(true), podsWith(false)),
          }
        : {
            reason: "OldRevision",
            cause: `it started before the Secret last changed, and its variables and fixed files stay as they were${others}`,
            fix: restartFix(workload),
          },
    ]);
}
