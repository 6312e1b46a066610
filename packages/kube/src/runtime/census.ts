import { conditionOf } from "../conditions.js";
import type { KubeObject } from "../objects.js";

export interface Count {
  labels: Record<string, string>;
  value: number;
}

function tally(labelSets: Iterable<Record<string, string>>): Count[] {
  const counts = new Map<string, Count>();
  for (const labels of labelSets) {
    const key = Object.values(labels).join(" ");
    counts.set(key, { labels, value: (counts.get(key)?.value ?? 0) + 1 });
  }
  return [...counts.values()];
}

/** Counts by kind, namespace and the Ready condition. A resource with no such condition yet is `Pending`. */
export function countByReadiness(resources: readonly KubeObject[]): Count[] {
  return tally(
    resources.map((resource) => {
      const { status = "Unknown", reason = "Pending" } = conditionOf(resource) ?? {};
      return { kind: resource.kind, namespace: resource.metadata.namespace ?? "", ready: status, reason };
    }),
  );
}

/** Counts the resources whose UpToDate condition is False, by kind, namespace and that condition's reason. */
export function countNotUpToDate(resources: readonly KubeObject[]): Count[] {
  return tally(
    resources.flatMap((resource) => {
      const condition = conditionOf(resource, "UpToDate");
      if (condition?.status !== "False") return [];
      return { kind: resource.kind, namespace: resource.metadata.namespace ?? "", reason: condition.reason };
    }),
  );
}
