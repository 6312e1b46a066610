const FREE_REPAIRS = 3;
const FIRST_DELAY_MS = 2000;
const MAX_DELAY_MS = 300_000;
const QUIET_MS = 60_000;

/**
 * Slows down repairs of an object that another writer keeps undoing. The first few are free; after that
 * each waits twice as long. A repair that stands for a minute beyond its delay clears the count.
 */
export class Repairs {
  readonly #history = new Map<string, { count: number; notBefore: number }>();

  constructor(private readonly now: () => number = Date.now) {}

  /** How long the next repair must wait, in milliseconds. Zero means now. */
  delay(key: string): number {
    return Math.max(0, (this.#history.get(key)?.notBefore ?? 0) - this.now());
  }

  /** Call after a write that only put back what we had written before. */
  record(key: string): void {
    const last = this.#history.get(key);
    const count = last && this.now() < last.notBefore + QUIET_MS ? last.count + 1 : 1;
    const wait =
      count < FREE_REPAIRS ? 0 : Math.min(FIRST_DELAY_MS * 2 ** (count - FREE_REPAIRS), MAX_DELAY_MS);
    this.#history.set(key, { count, notBefore: this.now() + wait });
  }

  forget(key: string): void {
    this.#history.delete(key);
  }
}
