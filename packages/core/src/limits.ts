import { NotReady } from "@svcbind/kube";

/** One core serves every namespace, so the work that one binding or workload can cause is bounded. */
export const CORE_LIMITS = {
  /** Items of a binding's `spec.env`, and of its `spec.workload.containers`. */
  variables: 1024,
  /** Fixed files of one binding. */
  files: 64,
  /** Containers of one workload. */
  containers: 1024,
  /** Variables and mounts that all bindings together add to one workload. Kubernetes could store no more. */
  additions: 20_000,
  /** A workload's bindings, times its containers, mounts and volumes. */
  comparisons: 250_000,
  /** Fields in one fixed path of a mapping. */
  pathDepth: 64,
} as const;

/** Throws NotReady (`LimitExceeded`). `subject` is followed by the count, as in "the workload has". */
export function enforceLimit(count: number, limit: number, subject: string, things: string): void {
  if (count <= limit) return;
  throw new NotReady("LimitExceeded", {
    cause: `${subject} ${count} ${things}, and the limit is ${limit}`,
    fix: "use fewer",
  });
}
