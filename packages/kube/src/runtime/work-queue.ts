import { backoff } from "../backoff.js";

export interface QueueOptions {
  workers: number;
  /** A rejection retries the key with backoff. */
  process(key: string): Promise<void>;
  onError(key: string, error: unknown): void;
}

const FIRST_RETRY_MS = 20;
const RECHECK_TURN = 4;
const MAX_RETRY_MS = 15_000;
// Node fires a longer timer at once.
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** The keys that wait, by namespace. */
type Lanes = Map<string, Set<string>>;

const namespaceOf = (key: string): string => key.slice(0, Math.max(key.indexOf("/"), 0));

/**
 * Runs each key on one worker at a time, and once however often it was added meanwhile.
 * A key is `namespace/…`. Namespaces take turns, and a quarter of the workers is kept for those that have none,
 * so neither a tenant's flood nor its slow work holds up another.
 */
export class WorkQueue {
  readonly #lanes: Lanes = new Map();
  readonly #rechecks: Lanes = new Map();
  readonly #running = new Map<string, { done: Promise<void>; startedAt: number }>();
  readonly #addedWhileRunning = new Set<string>();
  readonly #failures = new Map<string, number>();
  readonly #timers = new Map<string, { timer: NodeJS.Timeout; dueAt: number }>();
  #turns = 0;
  #isScheduled = false;
  #isStopped = false;

  constructor(private readonly options: QueueOptions) {}

  get depth(): number {
    let depth = 0;
    for (const lane of [...this.#lanes.values(), ...this.#rechecks.values()]) depth += lane.size;
    return depth;
  }

  get active(): number {
    return this.#running.size;
  }

  /** How long the oldest key that is being worked on has taken so far, in milliseconds. Zero with none. */
  get longestRunMs(): number {
    const [oldest] = this.#running.values();
    return oldest ? performance.now() - oldest.startedAt : 0;
  }

  /** The keys that are being worked on. */
  get running(): string[] {
    return [...this.#running.keys()];
  }

  add(key: string): void {
    if (this.#isStopped) return;
    if (this.#running.has(key)) {
      this.#addedWhileRunning.add(key);
      return;
    }
    const namespace = namespaceOf(key);
    const rechecks = this.#rechecks.get(namespace);
    if (rechecks?.delete(key) && rechecks.size === 0) this.#rechecks.delete(namespace);
    this.#enqueue(this.#lanes, key);
  }

  /** For a key that probably needs nothing. It gives way to those of `add`, which also moves it up. */
  addRecheck(key: string): void {
    if (this.#isStopped || this.#running.has(key) || this.#lanes.get(namespaceOf(key))?.has(key))
      return this.add(key);
    this.#enqueue(this.#rechecks, key);
  }

  /** Of several delays for one key, the earliest stands. */
  addAfter(key: string, ms: number): void {
    const dueAt = Date.now() + ms;
    const pending = this.#timers.get(key);
    if (this.#isStopped || (pending && pending.dueAt <= dueAt)) return;
    clearTimeout(pending?.timer);
    const onTime = (): void => {
      this.#timers.delete(key);
      if (ms > LONGEST_TIMER_MS) this.addAfter(key, dueAt - Date.now());
      else this.add(key);
    };
    const timer = setTimeout(onTime, Math.min(ms, LONGEST_TIMER_MS));
    this.#timers.set(key, { timer, dueAt });
  }

  /** Drops what is waiting, and resolves when what is running has finished. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    this.#lanes.clear();
    this.#rechecks.clear();
    for (const { timer } of this.#timers.values()) clearTimeout(timer);
    await Promise.all([...this.#running.values()].map(({ done }) => done));
  }

  #enqueue(lanes: Lanes, key: string): void {
    const namespace = namespaceOf(key);
    lanes.set(namespace, (lanes.get(namespace) ?? new Set<string>()).add(key));
    this.#schedule();
  }

  // One key starts in each turn of the event loop, so that work with no I/O cannot starve watches and Leases.
  #schedule(): void {
    if (
      this.#isScheduled ||
      this.#lanes.size + this.#rechecks.size === 0 ||
      this.#running.size >= this.options.workers
    )
      return;
    this.#isScheduled = true;
    setImmediate(() => {
      this.#isScheduled = false;
      // Rechecks get some turns even so, or one tenant's steady changes would keep the others' from ever running.
      const [first, second] =
        ++this.#turns % RECHECK_TURN === 0 ? [this.#rechecks, this.#lanes] : [this.#lanes, this.#rechecks];
      const key = this.#take(first) ?? this.#take(second);
      if (key === undefined) return;
      this.#running.set(key, { done: Promise.resolve(key).then(this.#run), startedAt: performance.now() });
      this.#schedule();
    });
  }

  #take(lanes: Lanes): string | undefined {
    const isScarce = this.#running.size >= Math.ceil(this.options.workers * 0.75);
    const served = isScarce ? new Set(this.running.map(namespaceOf)) : undefined;
    for (const [namespace, lane] of lanes) {
      if (served?.has(namespace)) continue;
      for (const key of lane) {
        lane.delete(key);
        lanes.delete(namespace);
        if (lane.size > 0) lanes.set(namespace, lane);
        return key;
      }
    }
    return undefined;
  }

  readonly #run = async (key: string): Promise<void> => {
    try {
      await this.options.process(key);
      this.#failures.delete(key);
    } catch (error) {
      const failures = (this.#failures.get(key) ?? 0) + 1;
      this.#failures.set(key, failures);
      this.options.onError(key, error);
      this.addAfter(key, backoff(failures, FIRST_RETRY_MS, MAX_RETRY_MS));
    }
    this.#running.delete(key);
    if (this.#addedWhileRunning.delete(key)) this.add(key);
    this.#schedule();
  };
}
