import { Absent, present, type Result, valueOf } from "../absence.js";
import type { Bytes } from "../bytes.js";
import { Fault } from "../errors.js";
import { type Budget, enforce } from "../limits.js";
import { Dict, typeName, type Value } from "../values.js";

export interface ParameterTypes {
  any: Value;
  string: Bytes;
  int: bigint;
  bool: boolean;
  map: Dict | null;
}

type Parameter = keyof ParameterTypes;

export interface CallContext {
  readonly budget: Budget;
  /** Whether the first argument is made of the template's literals alone, so that a message may show it. */
  readonly firstIsLiteral: boolean;
  /** The template's text. */
  readonly source: string;
}

export interface TemplateFunction {
  readonly parameters: readonly Parameter[];
  /** Whether any number of further arguments, of any type, may follow. */
  readonly variadic: boolean;
  /** For `and` and `or`: the first argument of this truth is the result, and the rest is not evaluated. */
  readonly stopsAt?: boolean;
  /** For a function that gives one of its arguments as it is: which one. */
  readonly picks?: (args: readonly Value[]) => number;
  /** It keeps an argument, so one that is absent could be printed later. */
  readonly stores?: boolean;
  readonly run: (args: readonly Value[], context: CallContext) => Result;
}

type Arguments<P extends readonly Parameter[]> = { [I in keyof P]: ParameterTypes[P[I]] };

export function fixed<const P extends readonly Parameter[]>(
  parameters: P,
  run: (args: Arguments<P>, context: CallContext) => Result,
): TemplateFunction {
  return { parameters, variadic: false, run: run as TemplateFunction["run"] };
}

export function variadic<const P extends readonly Parameter[]>(
  parameters: P,
  run: (args: readonly [...Arguments<P>, ...Value[]], context: CallContext) => Result,
): TemplateFunction {
  return { parameters, variadic: true, run: run as TemplateFunction["run"] };
}

/** A function that gives the argument at the position that `picks` returns, or nil if there is none. */
export function picking(
  parameters: readonly Parameter[],
  picks: (args: readonly Value[]) => number,
): TemplateFunction {
  return { parameters, variadic: true, picks, run: (args) => args[picks(args)] ?? null };
}

export function parameterAt({ parameters }: TemplateFunction, index: number): Parameter {
  return parameters[index] ?? "any";
}

export function checkArity(name: string, { parameters, variadic }: TemplateFunction, count: number): void {
  const { length } = parameters;
  if (variadic ? count >= length : count === length) return;
  const wanted = `${variadic ? "at least " : ""}${length} argument${length === 1 ? "" : "s"}`;
  throw new Fault(`${name} takes ${wanted}, and got ${count}`);
}

function accepts(parameter: Parameter, value: Value): boolean {
  if (parameter === "map") return value === null || value instanceof Dict;
  return parameter === "any" || parameter === typeName(value);
}

/** Checks the types of the arguments, and pays for one pass over each `string` parameter. */
export function invoke(
  name: string,
  definition: TemplateFunction,
  given: readonly Result[],
  context: CallContext,
): Result {
  const args = given.map((arg) => (definition.stores ? present(arg, context.source) : valueOf(arg)));
  context.budget.spend(4);
  for (const [index, parameter] of definition.parameters.entries()) {
    const value = args[index] ?? null;
    if (!accepts(parameter, value)) {
      throw new Fault(
        `argument ${index + 1} of ${name} must be of type ${parameter}, not ${typeName(value)}`,
      );
    }
    if (parameter === "string" && typeof value === "string") context.budget.scan(value.length);
  }
  const result = definition.run(args, context);
  if (typeof result === "string") enforce("valueBytes", result.length);
  if (definition.picks) return given[definition.picks(args)] ?? result;
  // To ask about an absent value is to handle it. Anything else that is made from one is absent too.
  const absent = given.find((arg) => arg instanceof Absent);
  return absent && typeof result !== "boolean" ? new Absent(valueOf(result), absent.fault) : result;
}
