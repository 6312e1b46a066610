import { ROOT_VARIABLE } from "../api/names.js";
import type { Projection, Variable } from "./record.js";

// `envFrom` is an atomic list, so a source in it is undone by each apply of a container that has one of its own.
// `env` is merged by name. So where the entries are known, `env-from` is written as one variable for each.

// Kubernetes before 1.32 takes no other name, and leaves such an entry out of a source too.
const PORTABLE_NAME = /^[-A-Za-z_][-.\w]*$/;
// An entry that begins with a dot is a hidden file, such as a keystore, which no variable could hold.
const VISIBLE_ENTRY = /^[-\w][-.\w]{0,252}$/;

/** The variables that `env-from` makes of these entries. Like a source, they keep no Pod waiting for an entry. */
export function variablesFor({ envFrom = "", env = [] }: Projection, entries: readonly string[]): Variable[] {
  const taken = new Set([ROOT_VARIABLE, ...env.map(({ name }) => name)]);
  return [...new Set(entries)]
    .sort()
    .map((key): Variable => ({ name: envFrom + key, key, optional: true }))
    .filter(({ name, key }) => VISIBLE_ENTRY.test(key) && PORTABLE_NAME.test(name) && !taken.has(name));
}

/** The projection with a variable for each entry, in place of its source. */
export function withNamedVariables(projection: Projection, entries: readonly string[]): Projection {
  const { envFrom: _, env: own = [], ...rest } = projection;
  const env = [...own, ...variablesFor(projection, entries)];
  return { ...rest, ...(env.length > 0 && { env }) };
}

/** The entries that a projection has as named variables of `env-from`. */
export function namedEntries({ env = [] }: Projection): string[] {
  return env.filter(({ optional }) => optional).map(({ key }) => key);
}

/** The prefix of `env-from`, in whichever form the projection has that. */
export function prefixOf({ envFrom, env }: Projection): string | undefined {
  const named = env?.find(({ optional }) => optional);
  return named ? named.name.slice(0, -named.key.length) : envFrom;
}
