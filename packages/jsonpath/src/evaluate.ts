import { compare, compareText, isMap, typeName } from "./compare.js";
import { excerpt, JsonPathError, locating } from "./error.js";
import { type Budget, enforce } from "./limits.js";
import { selectKeys, selectSlice, selectWhere } from "./select.js";
import type { Expression, Filter, Selector, Slice } from "./syntax.js";

/** A value, and the way to it. */
export interface Found {
  value: unknown;
  depth: number;
  from?: { parent: Found; key: string | number };
}

export interface Evaluation {
  found: Found[];
  /** The first step that did not fit the object. kubectl fails there; the other steps' matches are still found. */
  misfit?: { problem: string; position: number };
}

interface Context {
  budget: Budget;
  misfit: (problem: string) => void;
}

export function evaluate(expression: Expression, current: unknown, budget: Budget): Evaluation {
  return locating(expression.position, () => {
    budget.spend(1);
    if (expression.kind === "literal") return { found: [{ value: expression.value, depth: 0 }] };

    const evaluation: Evaluation = { found: [{ value: current, depth: 0 }] };
    for (const { selector, position } of expression.steps) {
      if (evaluation.found.length === 0) break;
      const misfit = (problem: string): void => void (evaluation.misfit ??= { problem, position });
      evaluation.found = apply(selector, evaluation.found, { budget, misfit });
    }
    enforce("matches", evaluation.found.length);
    return evaluation;
  });
}

function apply(selector: Selector, inputs: Found[], context: Context): Found[] {
  const { budget } = context;
  budget.spend(inputs.length);
  switch (selector.kind) {
    case "field":
      return field(selector.name, inputs, context);
    case "wildcard":
      return wildcard(selector.bracketed, inputs, context);
    case "descend":
      return descend(inputs, budget);
    case "union":
      return selector.members.flatMap((member) => apply(member, inputs, context));
    case "index":
      return eachList(inputs, context, (list) => index(selector.index, list, context));
    case "slice":
      return eachList(inputs, context, (list) => slice(selector, list, context));
    case "filter":
      return filter(selector, inputs, context);
  }
}

function childOf(parent: Found, key: string | number, value: unknown): Found {
  enforce("depth", parent.depth + 1);
  return { value, depth: parent.depth + 1, from: { parent, key } };
}

function field(name: string, inputs: Found[], { budget, misfit }: Context): Found[] {
  const found: Found[] = [];
  for (const input of inputs) {
    budget.spendOnText(name);
    if (!isMap(input.value) || !Object.hasOwn(input.value, name)) continue;
    found.push(childOf(input, name, input.value[name]));
  }
  if (found.length === 0) misfit(`there is no field "${excerpt(name)}"`);
  return found;
}

function wildcard(bracketed: boolean, inputs: Found[], { budget, misfit }: Context): Found[] {
  return inputs.flatMap((input) => {
    // kubectl minds a scalar under "[*]", but not under ".*".
    if (bracketed && typeof input.value !== "object") misfit(notAList(input.value));
    return children(input, budget);
  });
}

/** Fields come in the order of their names, so that the same object always gives the same text. */
function children(parent: Found, budget: Budget): Found[] {
  const { value } = parent;
  if (typeof value !== "object" || value === null) return [];
  if (Array.isArray(value)) {
    budget.spend(value.length);
    return selectKeys(value).map((key) => childOf(parent, key, value[key as number]));
  }
  budget.spendOnSorting(Object.keys(value));
  const keys = (selectKeys(value) as string[]).sort(compareText);
  return keys.map((key) => childOf(parent, key, (value as Record<string, unknown>)[key]));
}

/** Parents before their children. Like kubectl, it yields only what has content: strings too, but no numbers. */
function descend(inputs: Found[], budget: Budget): Found[] {
  const found: Found[] = [];
  const visit = (parent: Found): void => {
    const below = children(parent, budget);
    if (below.length > 0 || (typeof parent.value === "string" && parent.value !== "")) found.push(parent);
    below.forEach(visit);
  };
  inputs.forEach(visit);
  return found;
}

function eachList(inputs: Found[], { misfit }: Context, pick: (list: unknown[]) => number[]): Found[] {
  return inputs.flatMap((input) => {
    const { value } = input;
    if (Array.isArray(value)) return pick(value).map((at) => childOf(input, at, value[at]));
    if (value != null) misfit(notAList(value));
    return [];
  });
}

function notAList(value: unknown): string {
  return `${typeName(value)} stands where a list is expected`;
}

function index(wanted: number, list: unknown[], { misfit }: Context): number[] {
  const at = wanted < 0 ? wanted + list.length : wanted;
  if (at >= 0 && at < list.length) return selectSlice(list, at, at + 1, 1);
  misfit(`the list has no item ${wanted}`);
  return [];
}

function slice({ start = 0, end, stride }: Slice, list: unknown[], { budget, misfit }: Context): number[] {
  const fromStart = (bound: number): number => (bound < 0 ? bound + list.length : bound);
  const [first, last] = [fromStart(start), fromStart(end ?? list.length)];
  if (first === last) return [];
  if (first < 0 || first > last || last > list.length) misfit("the slice does not lie within the list");

  const [low, high] = [Math.max(first, 0), Math.min(last, list.length)];
  budget.spend(Math.max(0, Math.ceil((high - low) / stride)));
  return selectSlice(list, low, high, stride);
}

/** An item that lacks the field, or has another type there, does not fail the filter, unless no item fits. */
function filter({ left, comparison }: Filter, inputs: Found[], context: Context): Found[] {
  const { budget } = context;
  let anyCompared = false;
  let mismatch: string | undefined;

  const keep = (item: unknown): boolean => {
    if (!comparison) return evaluate(left, item, budget).found.length > 0;
    const [one, other] = [operand(left, item, budget), operand(comparison.right, item, budget)];
    if (one == null || other == null) return false;

    const result = compare(one, comparison.operator, other);
    if (result !== undefined) anyCompared = true;
    else mismatch ??= `"${comparison.operator}" cannot compare ${typeName(one)} with ${typeName(other)}`;
    return result ?? (comparison.operator === "!=" && typeName(one) !== typeName(other));
  };

  if (inputs.every(({ value }) => value == null)) context.misfit(notAList(null));
  const found = eachList(inputs, context, (list) => selectWhere(list, (at) => keep(list[at])));
  if (mismatch !== undefined && !anyCompared) context.misfit(mismatch);
  return found;
}

function operand(expression: Expression, item: unknown, budget: Budget): unknown {
  const { found } = evaluate(expression, item, budget);
  if (found.length > 1) {
    const problem = `${excerpt(expression.source)} matches several values, and a filter compares only one`;
    throw new JsonPathError("evaluation", problem, expression.position);
  }
  const value = found[0]?.value;
  if (typeof value === "string") budget.spendOnText(value);
  return value;
}
