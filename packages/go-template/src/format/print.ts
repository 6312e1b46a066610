import { Builder, type Bytes } from "../bytes.js";
import { Fault } from "../errors.js";
import { type Budget, enforce } from "../limits.js";
import { parseDecimal } from "../syntax/numbers.js";
import { Byte, Complex, Dict, finite, List, Numeral, typeName, type Value } from "../values.js";
import { type Directive, pad, plainDirective, signOf } from "./directive.js";
import { formatFloat } from "./float.js";
import { formatInteger } from "./integer.js";
import { formatString } from "./string.js";

type Scalar = Exclude<Value, List | Dict | null>;

const PLAIN = plainDirective();

/** The value as `%v` prints it. */
export function display(value: Value, budget: Budget): Bytes {
  return typeof value === "string" ? value : print([value], budget);
}

/** Go's `Sprint`: a space goes between two operands when neither is a string. */
export function print(values: readonly Value[], budget: Budget): Bytes {
  const out = new Builder(budget);
  for (const [index, value] of values.entries()) {
    if (index > 0 && typeof value !== "string" && typeof values[index - 1] !== "string") out.write(" ");
    writeOperand(out, value, PLAIN);
  }
  return out.finish();
}

/** Entries are all text, so `%d` takes one that holds a number. And `%s` takes a number or a bool. */
function asMeant(value: Scalar, verb: string, budget: Budget): Scalar {
  if (verb === "s") return display(value, budget);
  const text = value instanceof Numeral ? value.digits : value;
  if (verb !== "d" || typeof text !== "string") return value;
  budget.scan(text.length);
  return parseDecimal(text) ?? value;
}

export function writeOperand(out: Builder, value: Value, directive: Directive): void {
  const { verb } = directive;
  if (verb === "T") writeValue(out, typeName(value), { ...directive, verb: "s" });
  else if (value === null) out.write(pad("<nil>", directive));
  // Go prints the address of a list or map for %p. An address is random, so here it is a bad verb too.
  else if (verb === "p" || verb === "w") throw badVerb(value);
  else writeValue(out, value, directive);
}

/** The verb is not named, since the format may have been made from data. */
function badVerb(value: Value): Fault {
  return new Fault(`a verb of printf does not fit its argument, of type ${typeName(value)}`, "%v fits any");
}

function writeValue(out: Builder, value: Value, directive: Directive, depth = 1): void {
  out.budget.spend(3);
  if (value === null) return out.write(directive.goSyntax ? "interface {}(nil)" : "<nil>");
  if (value instanceof List || value instanceof Dict) return writeCollection(out, value, directive, depth);
  const text = formatScalar(asMeant(value, directive.verb, out.budget), directive, out.budget);
  if (text === undefined) throw badVerb(value);
  out.write(text);
}

function formatScalar(value: Scalar, directive: Directive, budget: Budget): Bytes | undefined {
  // A precision can cost work that leaves no output, as in %.999999g.
  budget.scan(directive.precision ?? 0);
  if (typeof value === "string") return formatString(value, directive, budget);
  if (typeof value === "bigint") return formatInteger(value, directive, budget);
  if (typeof value === "number") return formatFloat(value, directive, budget);
  if (value instanceof Numeral) return formatNumeral(value, directive, budget);
  if (value instanceof Byte) {
    const inHex = directive.goSyntax && directive.verb === "v";
    return formatInteger(value.value, inHex ? { ...directive, verb: "x", sharp: true } : directive, budget);
  }
  if (value instanceof Complex) {
    const real = formatFloat(value.real, directive, budget);
    return real && `(${real}${formatFloat(value.imaginary, { ...directive, plus: true }, budget)}i)`;
  }
  return directive.verb === "t" || directive.verb === "v" ? pad(String(value), directive) : undefined;
}

function formatNumeral({ digits, value }: Numeral, directive: Directive, budget: Budget): Bytes | undefined {
  const { verb, precision, width = 0, zero, minus } = directive;
  if (verb !== "v" || precision !== undefined) return formatFloat(finite(value), directive, budget);
  const sign = signOf(digits.startsWith("-"), directive);
  const magnitude = digits.replace("-", "");
  return zero && !minus
    ? sign + magnitude.padStart(width - sign.length, "0")
    : pad(sign + magnitude, directive);
}

function writeCollection(out: Builder, value: List | Dict, directive: Directive, depth: number): void {
  enforce("nesting", depth);
  const { goSyntax } = directive;
  const isList = value instanceof List;
  if (goSyntax) out.write(`${typeName(value)}{`);
  else out.write(isList ? "[" : "map[");

  let separator = "";
  for (const [key, item] of isList ? value.items.entries() : value.entries) {
    out.write(separator);
    separator = goSyntax ? ", " : " ";
    if (!isList) {
      writeValue(out, key, directive);
      out.write(":");
    }
    writeValue(out, item, directive, depth + 1);
  }
  out.write(goSyntax ? "}" : "]");
}
