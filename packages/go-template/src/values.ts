import { type Bytes, encode } from "./bytes.js";
import { Fault } from "./errors.js";
import { type Budget, enforce } from "./limits.js";

/** A Go value. A `bigint` is an `int`, a `number` is a `float64`, and `null` is nil. */
export type Value = Bytes | boolean | bigint | number | null | Byte | Complex | Numeral | List | Dict;

/** A `uint8`: what indexing a string gives. */
export class Byte {
  constructor(readonly value: bigint) {}
}

export class Complex {
  constructor(
    readonly real: number,
    readonly imaginary: number,
  ) {}
}

/** A `float64` from a document. It keeps its digits, because a long one may be a PIN or an account's number. */
export class Numeral {
  readonly value: number;

  constructor(readonly digits: string) {
    this.value = Number(digits);
  }
}

/** Where a list or a map stands in the JSON or YAML that it was parsed from. */
export type DocumentPath = "JSON" | "YAML" | { readonly parent: DocumentPath; readonly key: Bytes | number };

type ElementType = "string" | "interface {}";

const ITEM_BYTES = 8;
const COLLECTION_STEPS = 8;
const NOTHING: ReadonlyMap<Bytes, Value> = new Map();

/**
 * Size and depth count shared parts each time, since printing visits them each time. `set` can change a part
 * afterwards, and even make a cycle, so whatever walks a whole value must count its own depth.
 */
abstract class Collection {
  size = ITEM_BYTES;
  depth = 1;

  constructor(readonly elementType: ElementType) {}

  protected weigh(values: Iterable<Value>): void {
    for (const value of values) {
      this.size += ITEM_BYTES;
      if (typeof value === "string") this.size += value.length;
      if (value instanceof Numeral) this.size += value.digits.length;
      if (value instanceof Collection) {
        this.size += value.size;
        this.depth = Math.max(this.depth, value.depth + 1);
      }
    }
  }
}

export class List extends Collection {
  constructor(
    readonly items: readonly Value[],
    elementType: ElementType,
  ) {
    super(elementType);
    this.weigh(items);
  }
}

export class Dict extends Collection {
  /** In byte order of the keys, in which Go ranges over a map and prints it. */
  entries: ReadonlyMap<Bytes, Value>;

  constructor(
    entries: readonly (readonly [Bytes, Value])[],
    elementType: ElementType,
    /** For the message about a missing key. A map that the template built has none. */
    readonly origin?: "entries" | "URL" | DocumentPath,
    /** What a lookup finds beside the entries. Printing the map, or a loop over it, does not show these. */
    readonly unlisted: ReadonlyMap<Bytes, Value> = NOTHING,
  ) {
    super(elementType);
    this.entries = new Map(entries.toSorted(([a], [b]) => (a < b ? -1 : Number(a > b))));
    this.weigh(this.entries.keys());
    this.weigh(this.entries.values());
  }

  /** Replaces `entries` whole, so that copies of this map and loops over it are not disturbed. */
  set(key: Bytes, value: Value, budget: Budget): void {
    budget.spend(3 * COLLECTION_STEPS);
    for (const other of this.entries.keys()) budget.scan(2 * (other.length + 2 * ITEM_BYTES));
    const { entries, size, depth } = bounded(new Dict([...this.entries, [key, value]], this.elementType));
    Object.assign(this, { entries, size, depth });
  }

  copy(): Dict {
    const { entries, size, depth } = this;
    return Object.assign(new Dict([], this.elementType, this.origin, this.unlisted), {
      entries,
      size,
      depth,
    });
  }
}

function bounded<T extends Collection>(collection: T): T {
  enforce("nesting", collection.depth);
  enforce("valueBytes", collection.size);
  return collection;
}

export function makeList(
  items: readonly Value[],
  budget: Budget,
  elementType: ElementType = "interface {}",
): List {
  budget.spend(COLLECTION_STEPS + items.length);
  return bounded(new List(items, elementType));
}

export function makeDict(
  entries: readonly (readonly [Bytes, Value])[],
  budget: Budget,
  elementType: ElementType = "interface {}",
  origin?: "URL" | DocumentPath,
  unlisted?: ReadonlyMap<Bytes, Value>,
): Dict {
  budget.spend(3 * COLLECTION_STEPS);
  const comparisons = Math.ceil(Math.log2(entries.length + 1));
  for (const [key] of entries) budget.scan((key.length + 2 * ITEM_BYTES) * comparisons);
  return bounded(new Dict(entries, elementType, origin, unlisted));
}

/**
 * The `map[string]string` that templates are rendered over. Text is taken as UTF-8. Where an entry
 * that is known to be `optional` is absent, `index` gives an empty text that may be printed.
 */
export function templateData(
  entries: Iterable<readonly [string, Uint8Array | string]>,
  optional: readonly string[] = [],
): Dict {
  const pairs = Array.from(
    entries,
    ([key, value]) => [encode(key), Buffer.from(value).toString("latin1")] as const,
  );
  return new Dict(pairs, "string", "entries", new Map(optional.map((name) => [encode(name), ""])));
}

export function typeName(value: Value): string {
  if (value === null) return "<nil>";
  if (typeof value === "string") return "string";
  if (typeof value === "boolean") return "bool";
  if (typeof value === "bigint") return "int";
  if (typeof value === "number" || value instanceof Numeral) return "float64";
  if (value instanceof Byte) return "uint8";
  if (value instanceof Complex) return "complex128";
  return `${value instanceof List ? "[]" : "map[string]"}${value.elementType}`;
}

/** The value of an `int` or a `uint8`. */
export function integerOf(value: Value | undefined): bigint | undefined {
  if (typeof value === "bigint") return value;
  return value instanceof Byte ? value.value : undefined;
}

/** The value of a `float64`. */
export function floatOf(value: Value): number | undefined {
  if (typeof value === "number") return value;
  return value instanceof Numeral ? value.value : undefined;
}

export function finite(value: number): number {
  if (Number.isFinite(value)) return value;
  throw new Fault("a number is too large for float64");
}

/** Go prints nil as `<nil>` or `<no value>`. That would end up as someone's password. */
export function printable(value: Value): NonNullable<Value> {
  if (value !== null) return value;
  throw new Fault(
    "cannot print nil, which is what a null or an absent value gives",
    "use default or required",
  );
}

export function isTrue(value: Value): boolean {
  if (typeof value !== "object" || value === null) return Boolean(value);
  if (value instanceof Byte) return value.value !== 0n;
  if (value instanceof Numeral) return value.value !== 0;
  if (value instanceof Complex) return value.real !== 0 || value.imaginary !== 0;
  return (value instanceof List ? value.items.length : value.entries.size) > 0;
}
