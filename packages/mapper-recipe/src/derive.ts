import { NotReady } from "@svcbind/mapper-sdk";
import { fieldAt, textAt, type EntryValue } from "@svcbind/mapper-sdk/internal";
import { entriesFor, InvalidFacts, MODELLED_TYPES, parseUrl, readFacts } from "@svcbind/service-model";
import { withEntriesFor, type Facts } from "@svcbind/service-model";
import type { RecipeSpec } from "./cluster-recipe.js";
import { bindsSecrets } from "./library.js";

export interface DeriveOptions {
  directory: string | undefined;
  /** The Recipe names a framework, which is of no use without facts. */
  needsFacts: boolean;
  hasParameters: boolean;
  warn(this: void, text: string): void;
}

export interface Derivation {
  entries: Map<string, EntryValue>;
  /** Absent if the entries are not those of a type that has a model. */
  facts?: Facts | undefined;
}

type Stated = ReadonlyMap<string, Buffer>;

const OPTIONAL_FACTS = ["host", "port", "username", "database", "ca.crt", "tls.crt", "tls.key", "tls-mode"];

const statesUrl = ({ steps }: RecipeSpec): boolean =>
  steps.some(({ spec }) => [fieldAt(spec, "mappings")].flat().some((each) => textAt(each, "name") === "uri"));

function factsIn(stated: Stated, recipe: RecipeSpec): Facts | undefined {
  const facts = readFacts(stated);
  if (!facts && recipe.model && statesUrl(recipe) && stated.has("uri") && !stated.has("host")) {
    parseUrl(stated.get("uri")!.toString(), "the URL");
    throw new InvalidFacts("the URL does not show the type of service", "set the parameter type");
  }
  if (!facts || !MODELLED_TYPES.includes(facts.type)) return undefined;
  if (facts.password !== undefined && facts.username === undefined && facts.type !== "redis")
    throw new InvalidFacts(
      "there is a password, but no account",
      "name it with --user, or the parameter user",
    );
  return facts;
}

/** For a type with no model, only the specification's names for a key and for certificates follow. */
function withAliases(stated: Stated): Map<string, EntryValue> {
  const entries = new Map(
    [...stated].filter(([name, value]) => value.length > 0 || !OPTIONAL_FACTS.includes(name)),
  );
  const aliases = { certificates: entries.get("ca.crt"), "private-key": entries.get("tls.key") };
  for (const [name, value] of Object.entries(aliases))
    if (value && !entries.has(name)) entries.set(name, value);
  return entries;
}

function derivation(
  stated: Stated,
  recipe: RecipeSpec,
  { directory, needsFacts }: DeriveOptions,
): Derivation {
  const facts = factsIn(stated, recipe);
  if (!facts)
    return { entries: recipe.model && !bindsSecrets(recipe) ? withAliases(stated) : new Map(stated) };
  if (!recipe.model) {
    const added = directory !== undefined || needsFacts ? entriesFor(facts, { directory }) : [];
    return { facts, entries: new Map([...added, ...stated]) };
  }
  const entries = withEntriesFor(stated, facts, { directory });
  // An application may read any entry of its Secret, but `ssl` stops one from starting.
  const kept = bindsSecrets(recipe)
    ? [...stated].filter(([name]) => name !== "ssl" || facts.type !== "redis")
    : [];
  return { facts, entries: new Map([...kept, ...entries]) };
}

/** Adds to what a recipe states all that follows from it. A recipe that does not ask for the model keeps every entry. */
export function derive(stated: Stated, recipe: RecipeSpec, options: DeriveOptions): Derivation {
  try {
    return derivation(stated, recipe, options);
  } catch (error) {
    if (!(error instanceof InvalidFacts)) throw error;
    // Nobody has claimed that these entries are facts, and an application may well understand them.
    const isUnclaimed = !recipe.model || (bindsSecrets(recipe) && !options.hasParameters);
    if (options.needsFacts || !isUnclaimed)
      throw new NotReady("InvalidFacts", { cause: error.message, fix: error.fix });
    if (options.directory !== undefined) options.warn(`no URL is made, since ${error.message}`);
    return { entries: new Map(stated) };
  }
}
