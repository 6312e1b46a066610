import type { Bytes } from "../bytes.js";
import { resolvePlain } from "../plain-scalar.js";
import { Numeral, type Value } from "../values.js";
import { documentNumber } from "./json.js";

const DECIMAL = /^([-+]?)0*(\d*)\.?(\d*)(.*)$/;

/** Unquoted text as a template's value, in which a number keeps its digits. NaN stands for `.inf` and `.nan`. */
export function plainValue(text: Bytes): Value {
  const value = resolvePlain(text);
  if (typeof value === "bigint") return new Numeral(String(value));
  if (typeof value !== "number") return value;
  if (!Number.isFinite(value)) return NaN;
  const [, sign, whole, fraction, exponent] = DECIMAL.exec(text.replaceAll("_", "")) ?? [];
  return documentNumber(`${sign === "-" ? "-" : ""}${whole || "0"}.${fraction}${exponent}`);
}
