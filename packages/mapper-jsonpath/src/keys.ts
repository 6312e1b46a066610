import { entryNameSchema } from "@svcbind/mapper-sdk";
import { bindingNameOf, describeRef, ownEntries } from "@svcbind/mapper-sdk/internal";
import type { Entries, Inputs, KubeObject } from "@svcbind/mapper-sdk";
import { Absence } from "./absence.js";
import type { Advice } from "./advice.js";
import type { JsonPathRun } from "./run.js";

/** Reads the entry that `key`, a template over the service, names. */
export function compileKey(
  key: string,
  source: string | undefined,
  owner: string,
  { service, paths, keys }: JsonPathRun,
): (object: KubeObject) => Promise<Buffer | Absence> {
  const keyIn = paths.template(owner, "key", key);
  return async (object) => {
    const name = keyIn(service);
    return name instanceof Absence ? name : keys.bytes(object, name, source === undefined);
  };
}

/** Reads entries by key in one run, decoding each object once. */
export class Keys {
  readonly #entries = new Map<KubeObject, Entries>();

  constructor(
    private readonly read: Inputs,
    /** In a recipe, the output of the step before. It stands for the service's entries. */
    private readonly fed: Entries | undefined,
    private readonly advice: Advice,
  ) {}

  async bytes(object: KubeObject, key: string, isService: boolean): Promise<Buffer | Absence> {
    const entries = isService && this.fed ? this.fed : await this.#entriesOf(object);
    if (entries instanceof Absence) return entries;
    if (entries.has(key)) return entries.bytes(key);

    if (!entryNameSchema.safeParse(key).success) {
      const rule = "a key has 1 to 253 letters, digits, -, _ and .";
      return new Absence("EntryNotFound", `${entries.origin} cannot have such a key: ${rule}`);
    }
    const { reason, message } = entries.missing(key);
    return new Absence(reason, message, this.advice.entry);
  }

  /** An object with no entries counts as absent, since its writer has yet to fill it. */
  async all(object: KubeObject): Promise<Entries | Absence> {
    const entries = await this.#entriesOf(object);
    if (entries instanceof Absence || entries.names().length > 0) return entries;
    return new Absence("EntryNotFound", `${entries.origin} has no entries`, this.advice.entry);
  }

  async #entriesOf(object: KubeObject): Promise<Entries | Absence> {
    const entries = this.#entries.get(object) ?? ownEntries(object) ?? (await this.#bindingEntries(object));
    if (!(entries instanceof Absence)) this.#entries.set(object, entries);
    return entries;
  }

  async #bindingEntries(object: KubeObject): Promise<Entries | Absence> {
    if (bindingNameOf(object) !== undefined) return this.read.entries(object);
    const what = describeRef({ kind: object.kind, name: object.metadata.name });
    const fix = "set source to a Secret or ConfigMap, or use path";
    return new Absence("EntryNotFound", `${what} has no entries, since it has no status.binding`, fix);
  }
}
