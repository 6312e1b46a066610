import { createHash } from "node:crypto";
import { Absent, type Result } from "../absence.js";
import type { Bytes } from "../bytes.js";
import { Fault } from "../errors.js";
import { fitsInt, parseDecimal, parseInteger } from "../syntax/numbers.js";
import { integerOf, Numeral, type Value } from "../values.js";
import { fixed } from "./signature.js";
import { trimSpace } from "./strings.js";

/** Helm returns the text of the error as the result. That would end up as someone's password, so this fails. */
function decodeBase64(text: Bytes): Bytes {
  const compact = text.replace(/[\r\n]+/g, "");
  const digits = compact.replace(/==?$/, "");
  if (compact.length % 4 !== 0 || /[^A-Za-z\d+/]/.test(digits)) {
    throw new Fault("the argument of b64dec is not standard, padded base64");
  }
  return Buffer.from(compact, "base64").toString("latin1");
}

const EMPTY = new Absent(0n, () => new Fault("an empty value is not a number", "give it a default"));

function checked(name: string, integer: bigint | undefined): bigint {
  if (integer === undefined) throw new Fault(`the argument of ${name} is not a whole number`);
  if (!fitsInt(integer)) throw new Fault(`the argument of ${name} is too large for an int`);
  return integer;
}

/** Helm gives 0 for what is not a number. That would end up as someone's port, so this fails. */
function toInt(value: Value): Result {
  if (typeof value === "boolean") return BigInt(value);
  if (typeof value === "number") return checked("int", BigInt(Math.trunc(value)));
  // No int has 21 digits, so the rest need not be read.
  if (value instanceof Numeral) return checked("int", BigInt(value.digits.slice(0, 21).replace(/\..*/, "")));
  const text = typeof value === "string" ? trimSpace(value) : undefined;
  if (value === null || text === "") return EMPTY;
  if (text === undefined) return checked("int", integerOf(value));
  if (/^[-+]?0+(?:[89]|[1-7]\d)/.test(text))
    throw new Fault("the argument of int starts with 0, which may mean octal", "use atoi for decimal");
  return checked("int", parseInteger(text.replace(/\.0+$/, "")));
}

function atoi(text: Bytes): Result {
  return trimSpace(text) === "" ? EMPTY : checked("atoi", parseDecimal(text));
}

export const conversionFunctions = {
  b64enc: fixed(["string"], ([text], { budget }) => {
    budget.spend(20);
    budget.allocate(4 * Math.ceil(text.length / 3));
    return Buffer.from(text, "latin1").toString("base64");
  }),
  b64dec: fixed(["string"], ([text], { budget }) => {
    budget.spend(20 + text.length / 2);
    return decodeBase64(text);
  }),
  sha256sum: fixed(["string"], ([text], { budget }) => {
    budget.spend(80);
    return createHash("sha256").update(text, "latin1").digest("hex");
  }),
  int: fixed(["any"], ([value], { budget }) => {
    budget.spend(15 + (typeof value === "string" ? value.length : 0));
    return toInt(value);
  }),
  atoi: fixed(["string"], ([text], { budget }) => {
    budget.spend(10);
    return atoi(text);
  }),
};
