/** Doubles with each failure up to the cap. Jitter keeps many clients from retrying in step. */
export function backoff(failures: number, firstMs: number, maxMs: number): number {
  return Math.min(firstMs * 2 ** (failures - 1), maxMs) * (0.8 + 0.2 * Math.random());
}

const LEAST_PATIENCE_MS = 500;
const MOST_PATIENCE_MS = 60_000;

/** How long to wait before looking again at something that only a person can mend. The longer it has lasted, the longer. */
export function patience(lastedMs: number): number {
  return Math.min(Math.max(lastedMs / 4, LEAST_PATIENCE_MS), MOST_PATIENCE_MS);
}

/** Resolves after the delay, or as soon as the signal aborts. */
export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const finish = (): void => {
      clearTimeout(timer);
      signal.removeEventListener("abort", finish);
      resolve();
    };
    const timer = setTimeout(finish, signal.aborted ? 0 : ms);
    signal.addEventListener("abort", finish);
  });
}

/** Waits for the work, but no longer than the delay. Tells whether it finished. */
export function finishesWithin(work: Promise<unknown>, ms: number): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(false), ms);
    work.finally(() => clearTimeout(timer)).then(() => resolve(true), reject);
  });
}
