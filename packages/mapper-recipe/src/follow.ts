import { NotReady, type Entries, type MapContext } from "@svcbind/mapper-sdk";
import { fieldAt, textAt } from "@svcbind/mapper-sdk/internal";
import type { Recipe } from "./library.js";
import { hasPins, parameterOf, pinsIn, STATED_DATABASE, type Choices, type Request } from "./pins.js";
import { isShown } from "./shown-names.js";
import { prepareStep, type PreparedStep } from "./steps.js";

type Context = Pick<MapContext<object>, "mappers" | "runStep" | "memo" | "previous" | "service">;

export interface Stated {
  entries: Map<string, Buffer>;
  choices: Choices;
}

/** Puts the place before the cause of a failure. */
export async function within<T>(place: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof NotReady)) throw error;
    const { cause, fix } = error.diagnosis ?? { cause: error.message };
    throw new NotReady(error.reason, { cause: `${place}: ${cause}`, fix });
  }
}

export const titleOf = ({ name }: Recipe): string => `recipe ${JSON.stringify(name)}`;

/** The entries that a step may leave out without its being a mistake to ask for them. */
function mappingNames(spec: unknown): string[] {
  return [fieldAt(spec, "mappings")].flat().flatMap((mapping) => textAt(mapping, "name") ?? []);
}

async function runSteps(
  recipe: Recipe,
  { parameters }: Request,
  kept: Choices,
  context: Context,
): Promise<Stated> {
  // All steps are checked first, so that a mistake shows at once, even while an input is absent.
  const steps: (PreparedStep & { place: string })[] = [];
  for (const [index, step] of recipe.spec.steps.entries()) {
    const place = `${titleOf(recipe)}, step ${index + 1} (${step.kind})`;
    steps.push({ place, ...(await within(place, () => prepareStep(step, recipe.spec, context.mappers))) });
  }

  const made: Record<string, string> = {};
  const choices = { kept, keep: (parameter: string, name: string): void => void (made[parameter] = name) };
  let declared = [...(recipe.spec.omit ?? []), ...(recipe.spec.omitIfEmpty ?? [])];
  let entries: Entries | undefined;
  for (const { place, mapper, spec } of steps) {
    const step = { spec, entries, parameters, choices, declared };
    entries = await within(place, () => context.runStep(mapper, step));
    declared = [...declared, ...mappingNames(spec)];
  }
  return { entries: new Map(entries), choices: made };
}

function choiceGone(recipe: Recipe, parameter: "user" | "database"): NotReady {
  return new NotReady("ChoiceGone", {
    cause: `${titleOf(recipe)}: the service no longer offers the ${parameter} that this Recipe chose`,
    fix: `name the ${parameter} with --${parameter}, or in spec.parameters.${parameter}`,
  });
}

const textIn = (entries: Iterable<[string, Buffer]>, name: string): string | undefined =>
  [...entries].find(([each]) => each === name)?.[1].toString() || undefined;

/** A database that the service names is a choice as well, even where it names only one. */
function withDatabase(stated: Stated, recipe: Recipe, kept: Choices, { service }: Context): Stated {
  const isOffered = recipe.spec.parameters?.some(({ name }) => name === "database");
  if (!isOffered) return stated;
  const database = textIn(stated.entries, "database");
  const isChosen = "database" in stated.choices;
  const pinned = kept[STATED_DATABASE] ?? (isChosen ? undefined : kept.database);
  if (pinned !== undefined && pinned !== database) throw choiceGone(recipe, "database");
  if (isChosen || database === undefined) return stated;
  if (pinned === undefined && !isShown(database, service, recipe.spec)) return stated;
  return { ...stated, choices: { ...stated.choices, [STATED_DATABASE]: database } };
}

/** An output with no pins beside it shows what was chosen. */
function choicesIn(
  entries: Iterable<[string, Buffer]>,
  { parameters }: Pick<Request, "parameters">,
): Choices {
  const shown = {
    user: textIn(entries, "username") ?? textIn(entries, "access-key-id"),
    database: textIn(entries, "database") ?? textIn(entries, "keyspace-name"),
  };
  return Object.fromEntries(
    Object.entries(shown).filter(
      (choice): choice is [string, string] =>
        choice[1] !== undefined && !Object.hasOwn(parameters, choice[0]),
    ),
  );
}

/** The earlier choices that this run has made otherwise. */
function departures({ entries, choices }: Stated, earlier: Choices): Choices {
  const now = choicesIn(entries, { parameters: {} });
  return Object.fromEntries(
    Object.keys(choices).flatMap((key) => {
      const before = earlier[parameterOf(key)];
      return before === undefined || before === now[parameterOf(key)] ? [] : [[key, before]];
    }),
  );
}

/** An output with another host is of another service, whose choices say nothing. */
const isSameHost = (previous: Entries, { entries }: Stated): boolean =>
  textIn(previous, "host") === textIn(entries, "host");

/** Runs the recipe's steps, and holds them to what they chose before. */
export async function follow(recipe: Recipe, request: Request, context: Context): Promise<Stated> {
  const run = async (kept: Choices): Promise<Stated> =>
    withDatabase(await runSteps(recipe, request, kept, context), recipe, kept, context);

  const { memo, previous } = context;
  if (hasPins(memo) || !previous) return run(pinsIn(memo, request));

  const stated = await run({}).catch(async (error: unknown) => {
    if (!(error instanceof NotReady) || error.reason !== "ChoiceAmbiguous") throw error;
    const settled = await run(choicesIn(previous, request)).catch(() => undefined);
    if (settled && isSameHost(previous, settled)) return settled;
    throw error;
  });
  const earlier = isSameHost(previous, stated) ? departures(stated, choicesIn(previous, request)) : {};
  if (Object.keys(earlier).length === 0) return stated;
  return run(earlier).catch((error: unknown) => {
    // The step's own message would show a name that came from a Secret.
    if (!(error instanceof NotReady) || error.reason !== "ChoiceGone") throw error;
    throw choiceGone(
      recipe,
      Object.keys(earlier).some((key) => parameterOf(key) !== "database") ? "user" : "database",
    );
  });
}
