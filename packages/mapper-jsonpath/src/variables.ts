import { NotReady, type KubeObject } from "@svcbind/mapper-sdk";
import { isRecord } from "@svcbind/mapper-sdk/internal";
import { Absence } from "./absence.js";
import { compileChoice, UnmetChoice } from "./choice.js";
import { parseText } from "./formats.js";
import { compileKey } from "./keys.js";
import type { JsonPathRun } from "./run.js";
import type { Variable } from "./spec.js";
import { compileTransform } from "./transform.js";

/** Parsing a character costs about as much as one step of a path. */
const PARSING_WEIGHT = 8;

/** Gives any JSON value, or an Absence. It may be asynchronous. */
type Reading = (object: KubeObject, offeredBefore: readonly string[]) => unknown;

/** The result defines the variables in order. Of those with one name, the first that has a value counts. */
export function compileVariables(variables: readonly Variable[], run: JsonPathRun): () => Promise<void> {
  const definitions = variables.map((variable) => ({
    name: variable.name ?? "",
    choose: variable.choose,
    define: compileVariable(variable, run),
  }));
  return async () => {
    let unmet: { name: string; choice: UnmetChoice } | undefined;
    for (const { name, choose, define } of definitions) {
      // The name may still turn up in the variable's next list, but nothing else may take its place.
      if (unmet && !(choose?.parameter && name === unmet.name)) break;
      const value = await define(unmet?.choice.offered ?? []);
      if (value instanceof UnmetChoice) unmet = { name, choice: value };
      else if (run.scope.has(name)) unmet = undefined;
    }
    if (unmet) throw new NotReady(unmet.choice.reason, { cause: unmet.choice.cause, fix: unmet.choice.fix });
  };
}

function compileVariable(
  variable: Variable,
  run: JsonPathRun,
): (offeredBefore: readonly string[]) => Promise<unknown> {
  const { service, scope, paths, sources } = run;
  const { name = "", path, choose, transform: edits = [] } = variable;
  const owner = name === "" ? "fail" : `variable ${JSON.stringify(name)}`;
  sources.check(owner, variable.source);
  const applies = paths.guard(owner, variable);
  const readFrom = compileReading(variable, owner, run);
  const refine = compileRefinement(variable, owner, run);
  const defaultIn = variable.default === undefined ? undefined : paths.default(owner, variable.default);
  const replacements = [...edits, ...(choose?.transform ?? [])].map(({ withPath }) => withPath);
  const inputs = [path, variable.default, choose?.from, choose?.inner, choose?.by, ...replacements].join(" ");

  return async (offeredBefore) => {
    if (scope.has(name) || !applies(service)) return undefined;
    const object = await sources.get(variable.source);
    const found = object instanceof Absence ? object : await readFrom(object, offeredBefore);
    let value = found instanceof Absence ? found : await refine(found);
    // Operators written in Go often store an empty string for a field that is not set.
    if (value == null || value === "") {
      value = new Absence("ValueNotFound", `${owner} is empty`, "wait for it to be set");
    }
    if (value instanceof Absence && !(value instanceof UnmetChoice)) {
      const standIn = defaultIn?.(service);
      if (standIn && typeof standIn === "string") value = standIn;
    }
    const isSecretEntry =
      variable.key !== undefined && !(object instanceof Absence) && object.kind !== "ConfigMap";
    scope.set(name, value, isSecretEntry || scope.namesPrivate(inputs));
    return value;
  };
}

/** Applies `field`, `transform` and `parse`, in that order. */
function compileRefinement(
  { field, transform: edits, parse: format, path, key }: Variable,
  owner: string,
  run: JsonPathRun,
): (value: unknown) => Promise<unknown> {
  const { service, paths } = run;
  const fieldIn = field === undefined ? undefined : paths.template(owner, "field", field);
  const transform = edits && compileTransform(edits, owner, run);
  return async (found) => {
    let value = found;
    if (fieldIn) {
      const name = fieldIn(service);
      if (name instanceof Absence) return name;
      value = isRecord(value) && Object.hasOwn(value, name) ? value[name] : undefined;
    }
    if (transform && value != null) value = transform(paths.print(owner, value));
    if (!format || value == null || value === "") return value;
    const text = paths.print(owner, value);
    paths.charge(owner, text.length * PARSING_WEIGHT);
    return parseText(format, text, `${owner}, from ${path ?? key ?? "its value"},`);
  };
}

function compileReading(variable: Variable, owner: string, run: JsonPathRun): Reading {
  const { name = "", path, key, value, choose, fail } = variable;
  const { service, paths } = run;
  if (choose) return compileChoice(name, choose, owner, run);
  if (key !== undefined) {
    const bytesIn = compileKey(key, variable.source, owner, run);
    return async (object) => {
      const bytes = await bytesIn(object);
      return bytes instanceof Absence ? bytes : bytes.toString();
    };
  }
  if (fail !== undefined) {
    const messageIn = paths.template(owner, "fail", fail);
    return () => {
      const message = messageIn(service);
      if (message instanceof Absence) throw message.toError(owner);
      run.markPublic(message);
      throw new NotReady("ServiceUnsupported", message);
    };
  }
  if (path === undefined) return () => value;

  const textIn = paths.path(owner, path);
  if (path.includes("{")) return textIn;
  const matchesIn = paths.query(owner, "path", path);
  return (object) => {
    const [match, ...more] = matchesIn(paths.visible(object));
    return match == null || more.length > 0 ? textIn(object) : match;
  };
}
