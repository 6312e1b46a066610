import { type Bytes, decode } from "../bytes.js";
import { excerpt, Fault } from "../errors.js";
import type { Budget } from "../limits.js";
import { Complex, Dict, floatOf, integerOf, isTrue, List, Numeral, typeName, type Value } from "../values.js";
import { type CallContext, fixed, picking, type TemplateFunction, variadic } from "./signature.js";

const LONGEST_MESSAGE = 300;

function incomparable(left: Value, right: Value): Fault {
  const isMixed = (typeof left === "string") !== (typeof right === "string");
  const hint = isMixed ? "; entries are strings, so quote the other side or convert with int" : "";
  return new Fault(`cannot compare ${typeName(left)} with ${typeName(right)}${hint}`);
}

/** Negative, zero or positive, for two integers, two floats or two strings. */
function order(left: Value, right: Value, budget: Budget): number {
  const a = integerOf(left) ?? floatOf(left) ?? left;
  const b = integerOf(right) ?? floatOf(right) ?? right;
  if (typeof a === "string" && typeof b === "string") {
    budget.scan(Math.min(a.length, b.length));
    return a < b ? -1 : Number(a !== b);
  }
  if (typeof a === "bigint" && typeof b === "bigint") return Number(a - b);
  if (typeof a === "number" && typeof b === "number") return a < b ? -1 : Number(a !== b);
  throw incomparable(left, right);
}

function equal(left: Value, right: Value, budget: Budget): boolean {
  if (left === null || right === null) return left === right;
  if (typeof left === "boolean" && typeof right === "boolean") return left === right;
  if (left instanceof Complex && right instanceof Complex) {
    return left.real === right.real && left.imaginary === right.imaginary;
  }
  if (left instanceof Numeral && right instanceof Numeral && left.value !== 0) {
    return order(left.digits, right.digits, budget) === 0;
  }
  if (left instanceof List || left instanceof Dict) throw incomparable(left, right);
  return order(left, right, budget) === 0;
}

function ordering(holds: (order: number) => boolean): TemplateFunction {
  return fixed(["any", "any"], ([left, right], { budget }) => holds(order(left, right, budget)));
}

function shortCircuit(stopsAt: boolean): TemplateFunction {
  const picks = (args: readonly Value[]): number =>
    args.findIndex((value, index) => isTrue(value) === stopsAt || index === args.length - 1);
  return { ...picking(["any"], picks), stopsAt };
}

function refusal(name: string, message: Bytes, { firstIsLiteral }: CallContext): Fault {
  return new Fault(
    firstIsLiteral
      ? `${name}: ${excerpt(decode(message), LONGEST_MESSAGE)}`
      : `${name}: the message is withheld, because it may hold data; write it as a literal to see it`,
  );
}

export const logicFunctions = {
  and: shortCircuit(false),
  or: shortCircuit(true),
  not: fixed(["any"], ([value]) => !isTrue(value)),
  eq: variadic(["any", "any"], ([left, ...others], { budget }) =>
    others.some((right) => equal(left, right, budget)),
  ),
  ne: fixed(["any", "any"], ([left, right], { budget }) => !equal(left, right, budget)),
  lt: ordering((order) => order < 0),
  le: ordering((order) => order <= 0),
  gt: ordering((order) => order > 0),
  ge: ordering((order) => order >= 0),
  call: variadic(["any"], ([callee]) => {
    throw new Fault(`cannot call a value of type ${typeName(callee)}`);
  }),

  default: picking(["any"], ([, given = null]) => Number(isTrue(given))),
  empty: fixed(["any"], ([value]) => !isTrue(value)),
  coalesce: picking([], (values) => values.findIndex(isTrue)),
  ternary: { ...picking(["any", "any", "bool"], ([, , condition]) => (condition ? 0 : 1)), variadic: false },
  required: fixed(["string", "any"], ([message, value], context) => {
    if (value === null || value === "") throw refusal("required", message, context);
    return value;
  }),
  fail: fixed(["string"], ([message], context) => {
    throw refusal("fail", message, context);
  }),
};
