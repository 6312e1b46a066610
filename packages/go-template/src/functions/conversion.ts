import { createHash } from "node:crypto";
import type { Bytes } from "../bytes.js";
import { Fault } from "../errors.js";
import { fitsInt, parseInteger } from "../syntax/numbers.js";
import { integerOf, Numeral, type Value } from "../values.js";
import { fixed } from "./signature.js";

const LOWEST_INT = -(2n ** 63n);
const HIGHEST_INT = 2n ** 63n - 1n;

/** Helm returns the text of the error as the result. That would end up as someone's password, so this fails. */
function decodeBase64(text: Bytes): Bytes {
  const compact = text.replace(/[\r\n]+/g, "");
  const digits = compact.replace(/==?$/, "");
  if (compact.length % 4 !== 0 || /[^A-Za-z\d+/]/.test(digits)) {
    throw new Fault("the argument of b64dec is not standard, padded base64");
  }
  return Buffer.from(compact, "base64").toString("latin1");
}

/** As in Helm, what is not a number gives 0. */
function toInt(value: Value): bigint {
  if (typeof value === "boolean") return BigInt(value);
  if (typeof value === "number" || value instanceof Numeral) {
    // No int has 21 digits, so the rest need not be read.
    const whole = BigInt(
      value instanceof Numeral ? value.digits.slice(0, 21).replace(/\..*/, "") : Math.trunc(value),
    );
    return fitsInt(whole) ? whole : LOWEST_INT;
  }
  const integer = typeof value === "string" ? parseInteger(value.replace(/\.0+$/, "")) : integerOf(value);
  return integer !== undefined && fitsInt(integer) ? integer : 0n;
}

/** Decimal only. As in Helm, other text gives 0, and a number out of range gives the nearest `int`. */
function atoi(text: Bytes): bigint {
  if (!/^[-+]?\d+$/.test(text)) return 0n;
  const magnitude = BigInt(text.replace(/^[-+]?0*/, "").slice(0, 20));
  const value = text.startsWith("-") ? -magnitude : magnitude;
  if (fitsInt(value)) return value;
  return value < 0n ? LOWEST_INT : HIGHEST_INT;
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
