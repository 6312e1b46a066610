import type { KubeObject } from "@svcbind/mapper-sdk";
import type { EntryValue } from "@svcbind/mapper-sdk/internal";
import { Absence, SkippedSource } from "./absence.js";
import type { Pass } from "./pass.js";
import type { Mapping } from "./spec.js";

/** Gives the entry's value, or undefined for one that is left out. */
export type ValueFinder = () => Promise<EntryValue | undefined>;

type Reading = (object: KubeObject) => Promise<EntryValue | Absence>;

export function compileMapping(mapping: Mapping, pass: Pass): ValueFinder {
  const { service, sources, paths } = pass;
  const owner = `mapping ${JSON.stringify(mapping.name)}`;
  sources.check(owner, mapping.source);
  const applies = paths.guard(owner, mapping);
  const readFrom = compileReading(mapping, owner, pass);
  const defaultIn =
    mapping.default === undefined ? undefined : paths.template(owner, "default", mapping.default);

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
  { path, key, source }: Mapping,
  owner: string,
  { service, paths, keys }: Pass,
): Reading {
  if (path !== undefined) {
    const valueIn = paths.path(owner, path);
    return async (object) => valueIn(object);
  }
  const keyIn = paths.template(owner, "key", key ?? "");
  return async (object) => {
    const name = keyIn(service);
    return name instanceof Absence ? name : keys.bytes(object, name, source === undefined);
  };
}
