import { NotReady, type KubeObject } from "@svcbind/mapper-sdk";
import { describeRef, isRecord } from "@svcbind/mapper-sdk/internal";
import { Absence } from "./absence.js";
import type { Pass } from "./pass.js";
import type { Choice } from "./spec.js";
import { transform } from "./transform.js";

const MOST_LISTED = 20;

export interface Chosen {
  name: string;
  /** A fallback has none. */
  item?: object;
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
  return `${names.slice(0, MOST_LISTED).join(", ") || "none"}${more}`;
}

/** Finds the items that meet `where`, each with its name. */
function compileCandidates(
  choice: Choice,
  owner: string,
  { paths }: Pass,
): (object: KubeObject) => Required<Chosen>[] {
  const collectionsIn = choice.from === undefined ? () => [] : paths.query(owner, "choose.from", choice.from);
  const namesIn = choice.by === undefined ? undefined : paths.query(owner, "choose.by", choice.by);
  const conditions = (choice.where ?? []).map((text) => paths.condition(owner, "choose.where", text));
  const charge = (length: number): void => paths.charge(owner, length);

  return (object) =>
    collectionsIn(paths.visible(object))
      .flatMap(itemsOf)
      .flatMap((item) => {
        charge(Object.keys(item).length);
        const [label] = namesIn?.(item) ?? [item.name ?? item.key ?? item.value];
        const isName = typeof label === "string" || typeof label === "number";
        const name = isName ? transform(String(label), choice.transform ?? [], charge) : undefined;
        return name && conditions.every((holds) => holds(item)) ? [{ name, item }] : [];
      });
}

/** Several choices, or a parameter that names none of them, fail the mapper. No choice at all is an Absence. */
export function compileChoice(
  variable: string,
  choice: Choice,
  owner: string,
  pass: Pass,
): (object: KubeObject) => Chosen | Absence {
  const { paths, scope, service } = pass;
  const { parameter } = choice;
  const candidatesIn = compileCandidates(choice, owner, pass);
  const preferences = (choice.prefer ?? []).map((text) => paths.condition(owner, "choose.prefer", text));
  const fallbacksIn = (choice.fallbacks ?? []).map((text) => paths.template(owner, "choose.fallbacks", text));
  const subject = describeRef({ kind: service.kind, name: service.metadata.name });

  return (object) => {
    const candidates = candidatesIn(object);
    const fallbacks = fallbacksIn.flatMap((nameIn): Chosen[] => {
      const name = nameIn(service);
      return name instanceof Absence || name === "" ? [] : [{ name }];
    });
    const all = [...candidates, ...fallbacks];
    const refusal = (reason: string, cause: string): NotReady => {
      const names = listed([...new Set(all.map(({ name }) => name))]);
      pass.markPublic(`${variable} ${names}`);
      const action = parameter === undefined ? "narrow choose.where to" : `set the parameter ${parameter} to`;
      const fix = all.length > 0 ? `${action} one of: ${names}` : `leave the parameter ${parameter} out`;
      return new NotReady(reason, { cause, fix });
    };

    if (parameter !== undefined && Object.hasOwn(scope.parameters, parameter)) {
      const wanted = scope.parameters[parameter];
      const named = all.find(({ name }) => name === wanted);
      if (named) return named;
      throw refusal("ChoiceNotFound", `${subject} has no ${variable} ${JSON.stringify(wanted)} to choose`);
    }

    const best = preferences.reduce((left, holds) => {
      const preferred = left.filter(({ item }) => holds(item));
      return preferred.length > 0 ? preferred : left;
    }, candidates);
    if (best.some(({ name }) => name !== best[0]!.name)) {
      throw refusal("ChoiceAmbiguous", `${subject} has more than one ${variable} to choose from`);
    }
    const none = `${subject} has no ${variable} to choose${choice.from ? ` in ${choice.from}` : ""}`;
    return best[0] ?? fallbacks[0] ?? new Absence("ChoiceNotFound", none, "add one, or wait for it");
  };
}
