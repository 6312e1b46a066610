import { matchesSelector, requirements, type LabelSelector } from "../selectors.js";

export type Labels = Record<string, string> | undefined;

const ANY = "";

/** Sets by key, with no empty set left behind. */
export class Buckets<T> {
  readonly #sets = new Map<string, Set<T>>();
  // Most keys have one item, and a Set around it would be several times its size.
  readonly #lone = new Map<string, T>();

  get isEmpty(): boolean {
    return this.#sets.size === 0 && this.#lone.size === 0;
  }

  get(key: string): ReadonlySet<T> | undefined {
    return this.#lone.has(key) ? new Set([this.#lone.get(key) as T]) : this.#sets.get(key);
  }

  /** The items of every key. */
  *items(): Generator<T> {
    yield* this.#lone.values();
    for (const set of this.#sets.values()) yield* set;
  }

  add(key: string, item: T): void {
    if (this.#sets.get(key)?.add(item)) return;
    if (!this.#lone.has(key)) return void this.#lone.set(key, item);
    this.#sets.set(key, new Set([this.#lone.get(key) as T, item]));
    this.#lone.delete(key);
  }

  delete(key: string, item: T): void {
    if (this.#lone.get(key) === item) this.#lone.delete(key);
    const set = this.#sets.get(key);
    if (set?.delete(item) && set.size === 0) this.#sets.delete(key);
  }
}

const pairsOf = (labels: Labels): string[] =>
  Object.entries(labels ?? {}).map(([key, value]) => `${key}=${value}`);

/** The `key=value` pairs of which a match must have one, by the requirement that is least crowded. */
function anchorsOf(selector: LabelSelector, buckets: Buckets<unknown>): string[] | undefined {
  const crowd = (pairs: string[]): number =>
    pairs.reduce((sum, pair) => sum + (buckets.get(pair)?.size ?? 0), 0);
  return requirements(selector)
    .filter(({ operator }) => operator === "In")
    .map(({ key, values = [] }) => [...new Set(values)].map((value) => `${key}=${value}`))
    .sort((a, b) => crowd(a) - crowd(b))[0];
}

/** Leads from labels to the selectors that match them. Only selectors that need no label's value are all tried. */
export class SelectorIndex<T> {
  readonly #selectors = new Map<T, { selector: LabelSelector; anchors: string[] }>();
  readonly #buckets = new Buckets<T>();

  get isEmpty(): boolean {
    return this.#selectors.size === 0;
  }

  items(): Iterable<T> {
    return this.#selectors.keys();
  }

  add(item: T, selector: LabelSelector): void {
    const anchors = anchorsOf(selector, this.#buckets) ?? [ANY];
    this.#selectors.set(item, { selector, anchors });
    for (const anchor of anchors) this.#buckets.add(anchor, item);
  }

  delete(item: T): void {
    for (const anchor of this.#selectors.get(item)?.anchors ?? []) this.#buckets.delete(anchor, item);
    this.#selectors.delete(item);
  }

  *matching(labels: Labels): Generator<T> {
    if (this.isEmpty) return;
    for (const anchor of [ANY, ...pairsOf(labels)]) {
      for (const item of this.#buckets.get(anchor) ?? []) {
        const known = this.#selectors.get(item);
        if (known && matchesSelector(known.selector, labels)) yield item;
      }
    }
  }
}

/** Leads from a selector to the names that may match it. */
export class LabelIndex {
  readonly #names = new Buckets<string>();

  update(name: string, before: Labels, after: Labels): void {
    for (const pair of pairsOf(before)) this.#names.delete(pair, name);
    for (const pair of pairsOf(after)) this.#names.add(pair, name);
  }

  /** Undefined if any name may. */
  candidates(selector: LabelSelector): string[] | undefined {
    return anchorsOf(selector, this.#names)?.flatMap((pair) => [...(this.#names.get(pair) ?? [])]);
  }
}
