import { recordsIn, REQUIRES_ANNOTATION } from "@svcbind/core";
import { fieldAt, isRecord, textAt, type KubeObject } from "@svcbind/kube";
import type { Fault } from "../report.js";

export const POD = { apiVersion: "v1", kind: "Pod" };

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
