import { fieldAt, isRecord, matchesSelector, requirements, StartupError } from "@svcbind/kube";
import type { KubeObject, LabelSelector } from "@svcbind/kube";

type Labels = Record<string, string>;

/** What controllers put on their Pods. A bare Pod's would make a Job's selector, or a count of replicas, wrong. */
const CONTROLLERS_LABEL =
  /^(pod-template-hash|controller-revision-hash|controller-uid|job-name|(batch|apps|statefulset)\.kubernetes\.io\/.*)$/;

/** The label keys of every Pod selector in a NetworkPolicy's spec. */
function selectedKeys(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(selectedKeys);
  if (!isRecord(value)) return [];
  const own = requirements((value.podSelector ?? {}) as LabelSelector).map(({ key }) => key);
  return [...own, ...Object.values(value).flatMap(selectedKeys)];
}

/**
 * The workload's labels, by which NetworkPolicies and meshes know it. The Pod is never Ready, which keeps it out of
 * Services, except one that publishes unready addresses. To escape that, it does without a label that no policy reads.
 */
export function podLabels(
  own: Labels,
  services: readonly KubeObject[],
  policies: readonly KubeObject[],
): { labels: Labels; notes: string[] } {
  const labels = Object.fromEntries(Object.entries(own).filter(([key]) => !CONTROLLERS_LABEL.test(key)));
  const needed = new Set(policies.flatMap(({ spec }) => selectedKeys(spec)));
  const notes: string[] = [];
  for (const { metadata, spec } of services) {
    const matchLabels = (fieldAt(spec, "selector") ?? {}) as Labels;
    const keys = Object.keys(matchLabels);
    if (fieldAt(spec, "publishNotReadyAddresses") !== true || keys.length === 0) continue;
    if (!matchesSelector({ matchLabels }, labels)) continue;
    const spare = keys.find((key) => !needed.has(key));
    const sender = `Service "${metadata.name}" sends traffic to Pods that are not Ready`;
    if (spare === undefined) {
      throw new StartupError(
        `${sender}, and NetworkPolicies read every label that it selects by; add one to its selector and to the workload`,
      );
    }
    delete labels[spare];
    notes.push(`the check's Pod lacked the label ${spare}, since ${sender}`);
  }
  return { labels, notes };
}
