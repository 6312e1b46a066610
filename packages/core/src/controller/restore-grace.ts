import { FIELD_MANAGER } from "@svcbind/conventions";
import type { KubeObject } from "@svcbind/kube";

// A restore from backup creates a workload that is bound already, and may create its bindings only later.

/** For how long after its creation a workload keeps the projections of bindings that do not exist. */
export const RESTORE_GRACE_SECONDS = 120;

export interface RestoreGrace {
  ms: number;
  /** Since when this core has watched the bindings. */
  watchingSince: number;
}

/** The bindings that have been seen to target one life of a workload. If one of them is absent, it was deleted. */
export interface SeenBindings {
  uid: string | undefined;
  keys: ReadonlySet<string>;
}

export function withSeen(
  seen: SeenBindings | undefined,
  { metadata }: KubeObject,
  keys: string[],
): SeenBindings {
  const earlier = seen && seen.uid === metadata.uid ? seen.keys : [];
  return { uid: metadata.uid, keys: new Set([...earlier, ...keys]) };
}

/** A backup may hold our entry in `managedFields` too, with a time from before the workload was created. */
function wasWrittenByCore({ metadata }: KubeObject, createdAt: number): boolean {
  const { generation = 1, managedFields = [] } = metadata;
  return (
    generation > 1 &&
    managedFields.some(
      ({ manager, time }) => manager === FIELD_MANAGER && (!time || Date.parse(time) >= createdAt),
    )
  );
}

/** For how much longer the workload waits for the bindings that it arrived with. */
export function graceLeftMs(workload: KubeObject, { ms, watchingSince }: RestoreGrace, now: number): number {
  const createdAt = Date.parse(workload.metadata.creationTimestamp ?? "") || 0;
  // An earlier core has bound it, so its bindings were there, and have been deleted since.
  if (createdAt < watchingSince && wasWrittenByCore(workload, createdAt)) return 0;
  return Math.max(0, createdAt + ms - now);
}
