/**
 * When a Pod is touched after a rotation, in milliseconds. The kubelet has its own copy of the Secret, which may
 * not have caught up with the first touch, so two more follow. A touch that comes late stands for all before it.
 */
export const TOUCHES_MS = [0, 1000, 5000];

/** For this long after a rotation a Pod that appears may have started with the old value, and is touched too. */
export const NEWCOMER_MS = 15_000;

/** After this long, the kubelet's own period has brought the new value anyway. */
export const KUBELET_PERIOD_MS = 120_000;

/** When a Pod is next due, given when the rotation was seen and the Pod was last touched. Undefined if it is done. */
export function nextTouch(rotatedAt: number, touchedAt: number | undefined): number | undefined {
  return TOUCHES_MS.map((delay) => rotatedAt + delay).find(
    (due) => touchedAt === undefined || due > touchedAt,
  );
}

/** Whether a Pod has missed a rotation while no controller ran. All are times since the epoch, or NaN. */
export function hasMissed(
  revisedAt: number,
  pod: { createdAt: number; refreshedAt: number },
  now: number,
): boolean {
  return now - revisedAt < KUBELET_PERIOD_MS && pod.createdAt < revisedAt && !(pod.refreshedAt >= revisedAt);
}

const PER_SECOND = 50;
const BURST = 100;

/** Spaces writes out, so that a rotation in a thousand Pods does not crowd out the API server's other clients. */
export class Pace {
  #freeAt = -Infinity;

  /** Books one write, and gives how long it must wait. */
  book(now: number): number {
    const interval = 1000 / PER_SECOND;
    this.#freeAt = Math.max(this.#freeAt, now - BURST * interval) + interval;
    return Math.max(0, this.#freeAt - now);
  }
}
