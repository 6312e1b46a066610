import { excerpt, Fault } from "../errors.js";
import { Complex } from "../values.js";
import type { Constant } from "./ast.js";

const INTEGER = /^([-+]?)(0x(?:_?[\da-f])+|0b(?:_?[01])+|0o(?:_?[0-7])+|0(?:_?[0-7])*|[1-9](?:_?\d)*)$/i;
const DIGITS = String.raw`\d(?:_?\d)*`;
const HEX_DIGITS = String.raw`[\da-f](?:_?[\da-f])*`;
const DECIMAL_FLOAT = new RegExp(
  String.raw`^[-+]?(?:${DIGITS}(?:\.(?:${DIGITS})?)?|\.${DIGITS})(?:e[-+]?${DIGITS})?$`,
  "i",
);
const HEX_FLOAT = new RegExp(
  String.raw`^([-+]?)0x(?=[_.]?[\da-f])(?:_?(${HEX_DIGITS}))?(?:\.(${HEX_DIGITS})?)?p([-+]?${DIGITS})$`,
  "i",
);
/** No number that Go can hold needs more. Longer text is not matched, which keeps the cost small. */
const LONGEST = 2000;

export function fitsInt(value: bigint): boolean {
  return BigInt.asIntN(64, value) === value;
}

/** An integer in Go's syntax: with a sign, a base prefix and underscores. */
export function parseInteger(text: string): bigint | undefined {
  const [, sign, digits] = (text.length <= LONGEST && INTEGER.exec(text)) || [];
  if (digits === undefined) return undefined;
  const magnitude = BigInt(digits.replaceAll("_", "").replace(/^0(?=\d)/, "0o"));
  return sign === "-" ? -magnitude : magnitude;
}

/** A decimal integer as an entry holds one, perhaps with a final line break. */
export function parseDecimal(text: string): bigint | undefined {
  return text.length <= LONGEST && /^[ \t\r\n]*[-+]?\d+[ \t\r\n]*$/.test(text) ? BigInt(text) : undefined;
}

function parseHexFloat(text: string): number {
  const [, sign, whole = "", fraction = "", exponent] = HEX_FLOAT.exec(text) ?? [];
  if (exponent === undefined) return NaN;
  const [head = "", tail = "", power = ""] = [whole, fraction, exponent].map((part) =>
    part.replaceAll("_", ""),
  );
  const mantissa = BigInt(`0x${head}${tail}`);
  const scale = Number(power) - 4 * tail.length;
  return (sign === "-" ? -1 : 1) * toFloat64(mantissa, scale);
}

/** `mantissa` × 2^`scale`, rounded once, to even. */
function toFloat64(mantissa: bigint, scale: number): number {
  const bits = mantissa.toString(2).length;
  const dropped = Math.max(bits - 53, -1074 - scale, 0);
  if (mantissa === 0n || dropped > bits) return 0;
  const unit = 1n << BigInt(dropped);
  const [kept, rest] = [mantissa / unit, mantissa % unit];
  const roundsUp = 2n * rest > unit || (2n * rest === unit && kept % 2n === 1n);
  return Number(roundsUp ? kept + 1n : kept) * 2 ** (scale + dropped);
}

function parseFloat64(text: string, literal: string): number {
  const value = DECIMAL_FLOAT.test(text) ? Number(text.replaceAll("_", "")) : parseHexFloat(text);
  if (!Number.isFinite(value)) throw malformed(literal);
  return value;
}

function malformed(text: string): Fault {
  return new Fault(`${excerpt(text)} is not a number that Go can hold`);
}

function wholeValue(value: number): bigint | undefined {
  return Number.isInteger(value) && fitsInt(BigInt(value)) ? BigInt(value) : undefined;
}

export function parseNumber(text: string): Pick<Constant, "value" | "integer"> {
  if (text.length > LONGEST) throw malformed(text);
  if (text.endsWith("i")) {
    const [, real = "0", imaginary = ""] = /^(.*[^eEpP](?=[-+]))?(.*)i$/.exec(text) ?? [];
    const value = new Complex(parseFloat64(real, text), parseFloat64(imaginary, text));
    return { value, integer: value.imaginary === 0 ? wholeValue(value.real) : undefined };
  }

  const integer = parseInteger(text);
  if (integer === undefined) {
    if (!/[.ep]/i.test(text)) throw malformed(text);
    const value = parseFloat64(text, text);
    return { value, integer: wholeValue(value) };
  }
  // Go takes the digit E of a signed hexadecimal integer for an exponent, and so makes it a float.
  if (fitsInt(integer)) return { value: /^[-+].*e/i.test(text) ? Number(integer) : integer, integer };
  if (/^\d/.test(text) && integer < 2n ** 64n) return { value: undefined };
  throw malformed(text);
}
