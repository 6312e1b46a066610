import { setTimeout as sleep } from "node:timers/promises";

// Ordinary templates and paths take a small part of this.
const COSTLY_MS = 25;

/** Resolves when no promise can go on without I/O or a timer, which is when Node runs a tick that a microtask asked for. */
const standstill = (): Promise<void> =>
  new Promise((resolve) => queueMicrotask(() => process.nextTick(resolve)));

/**
 * A mapper's code holds up the whole process while it runs. After a costly run, its namespace rests for as long
 * again, in which time other namespaces' requests, the watches and the Leases go on undisturbed.
 */
export class Pacer {
  readonly #holds = new Map<string, Promise<void>>();

  constructor(private readonly now: () => number = () => performance.now()) {}

  async run<T>(namespace: string, work: () => T | Promise<T>): Promise<T> {
    for (let hold; (hold = this.#holds.get(namespace));) await hold;
    this.#holds.set(namespace, this.#hold(namespace));
    return work();
  }

  /** Keeps the next run back until this one's cost is known. Time spent waiting for an answer is no cost. */
  async #hold(namespace: string): Promise<void> {
    const startedAt = this.now();
    await standstill();
    const cost = this.now() - startedAt;
    if (cost >= COSTLY_MS) await sleep(cost);
    this.#holds.delete(namespace);
  }
}
