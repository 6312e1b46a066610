import type { ScalarValue } from "@svcbind/go-template/plain-scalar";

export { resolvePlain, type ScalarValue } from "@svcbind/go-template/plain-scalar";

/** A number as the API server would give it back: exact within 64 bits, and rounded beyond. */
export function asStored(value: number | bigint): number | bigint {
  const rounded = Number(value);
  if (Number.isSafeInteger(rounded)) return rounded || 0;
  if (typeof value === "bigint" && value < 2n ** 63n) return value;
  return /^-?\d+$/.test(String(rounded)) ? BigInt(String(rounded)) : rounded;
}

/** kubectl writes a fractional key as Go's `%g` writes a 32-bit float. */
export function keyText(value: Exclude<ScalarValue, null>): string {
  if (typeof value !== "number") return String(value);
  const single = Math.fround(value);
  if (!Number.isFinite(single)) return Number.isNaN(single) ? ".nan" : single > 0 ? ".inf" : "-.inf";
  let precision = 0;
  while (Math.fround(Number(single.toExponential(precision))) !== single) precision++;
  const shortest = single.toExponential(precision);
  const exponent = Number(shortest.split("e")[1]);
  if (exponent >= -4 && exponent < 6) return String(Number(shortest));
  return shortest.replace(/(?<=e[-+])\d$/, "0$&");
}
