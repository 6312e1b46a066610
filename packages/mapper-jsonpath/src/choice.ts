import { NotReady, type KubeObject } from "@svcbind/mapper-sdk";
import { describeRef, isRecord } from "@svcbind/mapper-sdk/internal";
import { Absence } from "./absence.js";
import type { JsonPathRun } from "./run.js";
import type { Choice } from "./spec.js";
import { compileTransform } from "./transform.js";

const MOST_LISTED = 20;

interface Candidate {
  name: string;
  /** A fallback has none. */
  item?: object;
}

/** The name that was asked for, or chosen before, is not among the candidates. No default excuses that. */
export class UnmetChoice extends Absence {
  constructor(
    reason: string,
    cause: string,
    fix: string,
    /** What this list and those before it have to offer. */
    readonly offered: readonly string[],
  ) {
    super(reason, cause, fix);
  }
}

/** A map's entries become `{key, value}`, and a list's plain items `{value}`, so that paths can name them. */
function itemsOf(collection: unknown): Record<string, unknown>[] {
  if (Array.isArray(collection))
    return collection.map((value: unknown) => (isRecord(value) ? value : { value }));
  if (!isRecord(collection)) return [];
  return Object.keys(collection)
    .sort()
    .map((key) => ({ key, value: collection[key] }));
}

function listed(names: readonly string[]): string {
  const more = names.length > MOST_LISTED ? ` and ${names.length - MOST_LISTED} more` : "";
  return `${names.slice(0, MOST_LISTED).join(", ")}${more}`;
}

/** How `svcbind bind` takes a parameter. */
const flagFor = (parameter: string): string =>
  ["user", "database"].includes(parameter) ? `--${parameter}` : `--param ${parameter}=NAME`;

/** Finds the items that meet `where`, each with its name. */
function compileCandidates(
  choice: Choice,
  owner: string,
  run: JsonPathRun,
): (object: KubeObject) => Required<Candidate>[] {
  const { paths } = run;
  const collectionsIn = choice.from === undefined ? () => [] : paths.query(owner, "choose.from", choice.from);
  const innerIn = choice.inner === undefined ? undefined : paths.query(owner, "choose.inner", choice.inner);
  const labelOf = choice.by === undefined ? undefined : paths.label(owner, "choose.by", choice.by);
  const conditions = (choice.where ?? []).map((text) => paths.condition(owner, "choose.where", text));
  const transform = compileTransform(choice.transform, owner, run);
  const within = (parent: Record<string, unknown>): Record<string, unknown>[] =>
    innerIn?.(parent)
      .flatMap(itemsOf)
      .map((item) => ({ ...item, parent })) ?? [parent];

  return (object) =>
    collectionsIn(paths.visible(object))
      .flatMap(itemsOf)
      .flatMap(within)
      .flatMap((item) => {
        paths.charge(owner, Object.keys(item).length);
        const label = labelOf ? labelOf(item) : (item.name ?? item.key ?? item.value);
        const isName = typeof label === "string" || typeof label === "number";
        const name = isName ? transform(String(label)) : undefined;
        return name && conditions.every((holds) => holds(item)) ? [{ name, item }] : [];
      });
}

/**
 * Gives the name that the parameter asks for, or else the one chosen before, or else the only candidate that is
 * left. Several fail the mapper. No candidate at all is an Absence.
 */
export function compileChoice(
  variable: string,
  choice: Choice,
  owner: string,
  run: JsonPathRun,
): (object: KubeObject, offeredBefore: readonly string[]) => string | Absence {
  const { paths, scope, service, choices } = run;
  const { parameter } = choice;
  const candidatesIn = compileCandidates(choice, owner, run);
  const preferences = (choice.prefer ?? []).map((text) => paths.condition(owner, "choose.prefer", text));
  const fallbacksIn = (choice.fallbacks ?? []).map((text) => paths.template(owner, "choose.fallbacks", text));
  const subject = describeRef({ kind: service.kind, name: service.metadata.name });
  const what = parameter ?? variable;
  const doubtIn = paths.template(owner, "choose.doubt", choice.doubt ?? "");
  const preferredOf = (candidates: Required<Candidate>[]): Required<Candidate>[] =>
    preferences.reduce((left, holds) => {
      const preferred = left.filter(({ item }) => holds(item));
      return preferred.length > 0 ? preferred : left;
    }, candidates);

  return (object, offeredBefore) => {
    const isPrivate = scope.namesPrivate(`${choice.from} ${choice.inner} ${choice.by}`);
    const candidates = candidatesIn(object);
    const fallbacks = fallbacksIn.flatMap((nameIn): Candidate[] => {
      const name = nameIn(service);
      return name instanceof Absence || name === "" ? [] : [{ name }];
    });
    const named = (wanted: string | undefined): Candidate | undefined =>
      preferredOf(candidates.filter(({ name }) => name === wanted))[0] ??
      fallbacks.find(({ name }) => name === wanted);
    const names = isPrivate ? [] : [...candidates, ...fallbacks].map(({ name }) => name);
    const offered = [...new Set([...offeredBefore, ...names])];
    const advice = (ifNone: string): string => {
      const action = parameter === undefined ? "narrow choose.where to" : `set the parameter ${parameter} to`;
      if (isPrivate) return `${action} one of those in the Secret`;
      run.markPublic(`${what} ${listed(offered)}`);
      return offered.length > 0 ? `${action} one of: ${listed(offered)}` : ifNone;
    };
    // A name from a Secret's data is kept apart, so that the Recipe's status leaves it out.
    const keptAs = parameter !== undefined && isPrivate ? `secret:${parameter}` : parameter;
    const take = ({ name, item }: Candidate): string => {
      if (keptAs !== undefined) choices?.keep(keptAs, name);
      if (choice.item !== undefined && item) scope.set(choice.item, item, isPrivate);
      return name;
    };

    if (parameter !== undefined && Object.hasOwn(scope.parameters, parameter)) {
      const wanted = scope.parameters[parameter];
      const found = named(wanted);
      if (found) return take(found);
      const cause = `${subject} has no ${what} ${JSON.stringify(wanted)} to choose`;
      return new UnmetChoice(
        "ChoiceNotFound",
        cause,
        advice(`leave the parameter ${parameter} out`),
        offered,
      );
    }

    if (keptAs !== undefined && choices && Object.hasOwn(choices.kept, keptAs)) {
      const kept = choices.kept[keptAs]!;
      const found = named(kept);
      if (found) return take(found);
      if (!isPrivate) run.markPublic(kept);
      const others = advice("");
      const cause = `the ${what} ${isPrivate ? "" : `${JSON.stringify(kept)} `}that was chosen is gone from ${subject}`;
      return new UnmetChoice(
        "ChoiceGone",
        cause,
        `bring it back, or name another with ${flagFor(what)}${others && `; in the Recipe, ${others}`}`,
        offered,
      );
    }

    const best = preferredOf(candidates);
    if (best.every(({ name }) => name === best[0]!.name)) {
      const only = best[0] ?? fallbacks[0];
      const none = `${subject} has no ${what} to choose${choice.from ? ` in ${choice.from}` : ""}`;
      return only ? take(only) : new Absence("ChoiceNotFound", none, "add one, or wait for it");
    }

    // An output that is stored with no record of its choices still shows what its consumers use.
    const inUse = parameter === undefined ? undefined : named(run.previousEntry(parameter));
    if (inUse) return take(inUse);
    const doubt = doubtIn(service);
    const cause =
      (typeof doubt === "string" && doubt) || `${subject} has more than one ${what} to choose from`;
    run.markPublic(cause);
    if (choice.optional) return new Absence("ChoiceAmbiguous", cause, advice(""));
    throw new NotReady("ChoiceAmbiguous", { cause, fix: advice("") });
  };
}
