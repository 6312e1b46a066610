import type { Bytes } from "../bytes.js";
import { Numeral, type Value } from "../values.js";
import { documentNumber } from "./json.js";

// Helm reads YAML with go-yaml 2, whose rules for unquoted text are neither those of YAML 1.1 nor of 1.2.

const NULL = /^(|~|null|Null|NULL)$/;
const TRUE = /^(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const NOT_FINITE = /^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/;
const PREFIXED_INTEGER = /^([-+]?)0(x[\da-f]{1,64}|b[01]{1,64}|o?[0-7]{1,64})$/i;
const DECIMAL = /^([-+]?)(?=\.?\d)(\d*)(?:\.(\d*))?(e[-+]?\d+)?$/i;

function prefixedInteger(text: Bytes): Numeral | undefined {
  const [, sign, digits] = PREFIXED_INTEGER.exec(text) ?? [];
  if (digits === undefined) return undefined;
  const magnitude = BigInt(/^\d/.test(digits) ? `0o${digits}` : `0${digits}`);
  const value = sign === "-" ? -magnitude : magnitude;
  return value >= -(2n ** 63n) && value < 2n ** (sign ? 63n : 64n) ? new Numeral(String(value)) : undefined;
}

function decimal(text: Bytes): Value | undefined {
  const [, sign, whole, fraction, exponent = ""] = DECIMAL.exec(text) ?? [];
  if (whole === undefined || (exponent && !Number.isFinite(Number(text)))) return undefined;
  return documentNumber(
    `${sign === "-" ? "-" : ""}${whole.replace(/^0+/, "") || "0"}.${fraction ?? ""}${exponent}`,
  );
}

/** What unquoted text means. NaN stands for `.inf` and `.nan`, which Helm cannot hold. */
export function resolvePlain(text: Bytes): Value {
  if (NULL.test(text)) return null;
  if (TRUE.test(text)) return true;
  if (FALSE.test(text)) return false;
  if (NOT_FINITE.test(text)) return NaN;
  if (!/^[-+.\d]/.test(text)) return text;
  const compact = text.startsWith(".") ? text.replace(/(?<=\d)_(?=\d)/g, "") : text.replaceAll("_", "");
  return prefixedInteger(compact) ?? decimal(compact) ?? text;
}
