import { describeRef, fieldAt, isRecord, isSecret, NotReady, type KubeObject } from "@svcbind/kube";

const UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** The entries of a binding Secret, a Secret or a ConfigMap. An empty value is not a missing one. */
export class Entries implements Iterable<[string, Buffer]> {
  readonly #values: ReadonlyMap<string, Buffer>;
  readonly #onMissing: ((name: string) => void) | undefined;

  constructor(
    /** How messages name where they come from. */
    readonly origin: string,
    values: Iterable<readonly [string, Buffer]> = [],
    onMissing?: (name: string) => void,
  ) {
    this.#values = new Map(values);
    this.#onMissing = onMissing;
  }

  names(): string[] {
    return [...this.#values.keys()].sort();
  }

  has(name: string): boolean {
    return this.#values.has(name);
  }

  /** Fails the mapper with `EntryNotFound` if there is no such entry. */
  bytes(name: string): Buffer {
    const value = this.#values.get(name);
    if (!value) throw this.missing(name);
    return value;
  }

  /** Like `bytes`, and fails with `EntryNotText` for a value that is not UTF-8. */
  text(name: string): string {
    const bytes = this.bytes(name);
    try {
      return UTF8.decode(bytes);
    } catch {
      throw new NotReady(
        "EntryNotText",
        `the entry ${JSON.stringify(name)} of ${this.origin} is not UTF-8 text`,
      );
    }
  }

  /** The error that `bytes` throws, for a mapper that adds to its message. */
  missing(name: string): NotReady {
    this.#onMissing?.(name);
    const present = this.names().join(", ") || "none";
    return new NotReady(
      "EntryNotFound",
      `${this.origin} has no entry ${JSON.stringify(name)}; it has: ${present}`,
    );
  }

  [Symbol.iterator](): Iterator<[string, Buffer]> {
    return this.#values.entries();
  }
}

/** On a Secret that `svcbind render` makes up: a function that hears which entries it should have had. */
export const ON_MISSING_ENTRY = Symbol("onMissingEntry");

function decoded(object: KubeObject, field: string, encoding: BufferEncoding): [string, Buffer][] {
  const values = fieldAt(object, field);
  if (!isRecord(values)) return [];
  return Object.entries(values).map(([name, text]) => [
    name,
    Buffer.from(typeof text === "string" ? text : "", encoding),
  ]);
}

/** The decoded entries of a Secret or ConfigMap. Undefined for any other kind. */
export function ownEntries(object: KubeObject): Entries | undefined {
  const origin = describeRef({ kind: object.kind, name: object.metadata.name });
  const onMissing = Reflect.get(object, ON_MISSING_ENTRY) as ((name: string) => void) | undefined;
  if (isSecret(object)) return new Entries(origin, decoded(object, "data", "base64"), onMissing);
  if (object.apiVersion !== "v1" || object.kind !== "ConfigMap") return undefined;
  return new Entries(origin, [
    ...decoded(object, "data", "utf8"),
    ...decoded(object, "binaryData", "base64"),
  ]);
}
