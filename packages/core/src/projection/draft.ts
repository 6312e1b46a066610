import { formatFieldPath, isRecord, NotReady, type KubeObject } from "@svcbind/kube";

/** The keys and indexes that lead from a workload's root to a value. */
export type FieldLocation = readonly (string | number)[];

/** A variable, mount or volume. */
export type Item = Record<string, unknown>;

/** A place that held null, `{}` or `[]` before it was written to. */
export interface Blank {
  at: FieldLocation;
  value: unknown;
}

/** Unlike structuredClone, this parts values that a YAML alias made one, and it is many times faster. */
export function copy<T>(value: T): T {
  if (Array.isArray(value)) return value.map(copy) as T;
  if (!isRecord(value)) return value;
  // Spreading makes even `__proto__` a field of its own, which is then safe to assign.
  const fields: Item = { ...value };
  for (const key of Object.keys(fields)) if (typeof fields[key] === "object") fields[key] = copy(fields[key]);
  return fields as T;
}

function child(parent: unknown, key: string | number): unknown {
  const hasKey = typeof parent === "object" && parent !== null && Object.hasOwn(parent, key);
  return hasKey ? (parent as Item)[key] : undefined;
}

export function valueAt(root: unknown, location: FieldLocation): unknown {
  return location.reduce(child, root);
}

function isBlank(value: unknown): boolean {
  return value === null || (typeof value === "object" && Object.keys(value).length === 0);
}

function define(parent: unknown, key: string | number, value: unknown): void {
  Object.defineProperty(parent, key, { value, enumerable: true, writable: true, configurable: true });
}

function misshapen(location: FieldLocation, shape: string): NotReady {
  const cause = `${formatFieldPath(location)} is not ${shape}`;
  return new NotReady("InvalidWorkload", { cause, fix: "correct it, or the mapping for its kind" });
}

/** Throws NotReady (`InvalidWorkload`) if something other than a list of objects is there. */
export function itemsAt(root: unknown, location: FieldLocation): Item[] {
  const list = valueAt(root, location) ?? [];
  if (!Array.isArray(list) || !list.every(isRecord)) throw misshapen(location, "a list of objects");
  return list;
}

/** A copy of a workload to edit. Removing all that was put in leaves it as it was, to the last empty list. */
export class Draft {
  readonly workload: KubeObject;

  readonly #blanks = new Map<string, Blank>();

  constructor(original: KubeObject, blanks: readonly Blank[] = []) {
    this.workload = copy(original);
    for (const blank of blanks) this.#remember(blank);
  }

  /** Grows with `put`, and tells `remove` what to leave. */
  get blanks(): Blank[] {
    return [...this.#blanks.values()];
  }

  #remember(blank: Blank): void {
    const key = JSON.stringify(blank.at);
    if (!this.#blanks.has(key)) this.#blanks.set(key, blank);
  }

  /** Sets a value, creating the objects that lead to it. */
  put(location: FieldLocation, value: unknown): void {
    let parent: unknown = this.workload;
    for (const [depth, key] of location.entries()) {
      const found = child(parent, key);
      const at = location.slice(0, depth + 1);
      if (isBlank(found)) this.#remember({ at, value: copy(found) });
      if (depth === location.length - 1) return define(parent, key, value);

      const next = found ?? {};
      if (typeof location[depth + 1] === "string" && !isRecord(next)) throw misshapen(at, "an object");
      define(parent, key, next);
      parent = next;
    }
  }

  /** Removes a value, and the objects that only led to it. An item of a list always stays. */
  remove(location: FieldLocation): void {
    if (valueAt(this.workload, location) === undefined) return;
    for (let at = location; typeof at.at(-1) === "string"; at = at.slice(0, -1)) {
      if (at !== location && !isBlank(valueAt(this.workload, at))) return;
      const parent = valueAt(this.workload, at.slice(0, -1)) as Item;
      const key = String(at.at(-1));
      const blank = this.#blanks.get(JSON.stringify(at));
      if (blank) return define(parent, key, copy(blank.value));
      delete parent[key];
    }
  }

  removeItems(location: FieldLocation, isUnwanted: (item: Item) => boolean): void {
    const items = itemsAt(this.workload, location);
    const rest = items.filter((item) => !isUnwanted(item));
    if (rest.length === items.length) return;
    if (rest.length > 0) this.put(location, rest);
    else this.remove(location);
  }
}
