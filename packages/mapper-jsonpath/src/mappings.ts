import type { KubeObject } from "@svcbind/mapper-sdk";
import type { EntryValue } from "@svcbind/mapper-sdk/internal";
import { Absence, SkippedSource } from "./absence.js";
import { compileKey } from "./keys.js";
import type { JsonPathRun } from "./run.js";
import type { Mapping, Source } from "./spec.js";
import { compileTransform } from "./transform.js";

/** Gives the entry's value, or undefined for one that is left out. */
export type ValueFinder = () => Promise<EntryValue | undefined>;

type Reading = (object: KubeObject) => Promise<EntryValue | Absence>;

/** The entries of the sources that have `inherit`. */
export async function inheritedEntries(
  all: readonly Source[],
  { sources, keys }: JsonPathRun,
): Promise<Map<string, EntryValue | undefined>> {
  const inherited = new Map<string, EntryValue | undefined>();
  for (const { id } of all.filter(({ inherit }) => inherit)) {
    const object = await sources.get(id);
    if (object instanceof Absence) continue;
    const entries = await keys.all(object);
    if (entries instanceof Absence) throw entries.toError(`source ${JSON.stringify(id)}`);
    for (const [name, value] of entries) inherited.set(name, value);
  }
  return inherited;
}

export function compileMapping(mapping: Mapping, run: JsonPathRun): ValueFinder {
  const { service, sources, paths } = run;
  const owner = `mapping ${JSON.stringify(mapping.name)}`;
  sources.check(owner, mapping.source);
  const applies = paths.guard(owner, mapping);
  const readFrom = compileReading(mapping, owner, run);
  const defaultIn = mapping.default === undefined ? undefined : paths.default(owner, mapping.default);

  return async () => {
    if (!applies(service)) return undefined;
    const object = await sources.get(mapping.source);
    const found = mapping.value ?? (object instanceof Absence ? object : await readFrom(object));
    const standIn = found instanceof Absence || found.length === 0 ? defaultIn?.(service) : undefined;
    if (typeof standIn === "string") return standIn;
    if (!(found instanceof Absence)) return found;
    if (mapping.optional || found instanceof SkippedSource) return undefined;
    const needed = `it is not optional, but its source ${JSON.stringify(mapping.source)} is absent`;
    throw (object instanceof Absence ? found.within(needed) : found).toError(owner);
  };
}

function compileReading(
  { path, key, source, transform: edits }: Mapping,
  owner: string,
  run: JsonPathRun,
): Reading {
  const readFrom =
    path === undefined ? compileKey(key ?? "", source, owner, run) : run.paths.path(owner, path);
  const transform = edits && compileTransform(edits, owner, run);
  return async (object) => {
    const found = await readFrom(object);
    if (!transform || found instanceof Absence) return found;
    return transform(found.toString()) ?? new Absence("ValueNotFound", "its transform leaves no value");
  };
}
