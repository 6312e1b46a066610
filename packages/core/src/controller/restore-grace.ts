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

/** What this core has seen of one life of a workload. */
export interface SeenBindings {
  uid: string | undefined;
  /** The bindings that have targeted it. If one of them is absent, it was deleted. */
  keys: ReadonlySet<string>;
  /** Until when it waits for the others. Fixed at first sight, before this core's writes can look like an earlier one's. */
  graceEndsAt: number;
}

export function withSeen(
  seen: SeenBindings | undefined,
  workload: KubeObject,
  keys: string[],
  grace: RestoreGrace,
): SeenBindings {
  const { uid } = workload.metadata;
  if (seen && seen.uid === uid) return { ...seen, keys: new Set([...seen.keys, ...keys]) };
  return { uid, keys: new Set(keys), graceEndsAt: endOfGrace(workload, grace) };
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

function endOfGrace(workload: KubeObject, { ms, watchingSince }: RestoreGrace): number {
  const createdAt = Date.parse(workload.metadata.creationTimestamp ?? "") || 0;
  // An earlier core has bound it, so its bindings were there, and have been deleted since.
  if (createdAt < watchingSince && wasWrittenByCore(workload, createdAt)) return 0;
  return createdAt + ms;
}
