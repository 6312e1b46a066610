import { setImmediate as nextTurn } from "node:timers/promises";

/** Room for two of the largest reviews, or for thousands of usual ones. */
export const MAX_WAITING_BYTES = 16 * 1024 * 1024;

interface Lane {
  waiting: (() => void)[];
  bytes: number;
}

/**
 * Lets namespaces take turns at the CPU, one piece of work in each turn of the event loop.
 * However much one tenant sends, another waits for only one piece of it.
 */
export class Turns {
  readonly #lanes = new Map<string, Lane>();

  /** Runs `work` in the namespace's turn. Rejects at once if the namespace has too many bytes waiting. */
  async take<T>(namespace: string, bytes: number, work: () => T): Promise<T> {
    const isIdle = this.#lanes.size === 0;
    const lane = this.#lanes.get(namespace) ?? { waiting: [], bytes: 0 };
    if (lane.bytes + bytes > MAX_WAITING_BYTES)
      throw new Error(
        `its namespace has over ${MAX_WAITING_BYTES} bytes of workloads waiting for the webhook`,
      );
    lane.bytes += bytes;
    this.#lanes.set(namespace, lane);
    await new Promise<void>((resolve) => {
      lane.waiting.push(resolve);
      if (isIdle) void this.#serve();
    });
    lane.bytes -= bytes;
    return work();
  }

  async #serve(): Promise<void> {
    // A Map's iterator also visits what is added meanwhile, so a lane that is put back comes last.
    for (const [namespace, lane] of this.#lanes) {
      await nextTurn();
      lane.waiting.shift()?.();
      this.#lanes.delete(namespace);
      if (lane.waiting.length > 0) this.#lanes.set(namespace, lane);
    }
  }
}
