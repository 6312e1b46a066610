import {
  Builder,
  type Bytes,
  encodeRune,
  INVALID_RUNE,
  type Rewriter,
  runeAt,
  runeRewriter,
  runeSize,
} from "../bytes.js";
import { Fault } from "../errors.js";
import { display, print } from "../format/print.js";
import { printf } from "../format/printf.js";
import { quote } from "../format/quote.js";
import type { Budget } from "../limits.js";
import { makeDict, makeList, printable } from "../values.js";
import { joinValues } from "./collections.js";
import { pieces } from "./search.js";
import { fixed, variadic } from "./signature.js";

/** Unicode's White_Space, which Go trims. JavaScript's `trim` has another set. */
function isSpace(rune: number): boolean {
  if (rune < 0x80) return rune === 0x20 || (rune >= 0x09 && rune <= 0x0d);
  return /\p{White_Space}/u.test(String.fromCodePoint(rune));
}

export function trimSpace(text: Bytes): Bytes {
  let start = 0;
  while (start < text.length && isSpace(runeAt(text, start))) start += runeSize(runeAt(text, start));
  let end = text.length;
  while (end > start) {
    let last = end - 1;
    while (last > start && end - last < 3 && (text.charCodeAt(last) & 0xc0) === 0x80) last--;
    const rune = runeAt(text, last);
    if (!isSpace(rune) || last + runeSize(rune) !== end) break;
    end = last;
  }
  return text.slice(start, end);
}

/** Go maps one rune to one rune. Where JavaScript gives several, `single` gives Go's answer. */
function caseMapper(convert: (text: string) => string, single: (rune: number) => number): Rewriter {
  return runeRewriter((rune) => {
    if (rune === INVALID_RUNE) return encodeRune(rune);
    const converted = convert(String.fromCodePoint(rune));
    const first = converted.codePointAt(0) ?? rune;
    const mapped = converted.length === (first > 0xffff ? 2 : 1) ? first : single(rune);
    return mapped === rune ? undefined : encodeRune(mapped);
  });
}

/** Greek letters with a subscript iota have a capital of their own; `ß` and ligatures have none. */
function singleCapital(rune: number): number {
  if (rune >= 0x1f80 && rune <= 0x1faf) return rune | 8;
  return [0x1fb3, 0x1fc3, 0x1ff3].includes(rune) ? rune + 9 : rune;
}

const upper = caseMapper((text) => text.toUpperCase(), singleCapital);
const lower = caseMapper(
  (text) => text.toLowerCase(),
  (rune) => (rune === 0x130 ? 0x69 : rune),
);

function replace(text: Bytes, old: Bytes, replacement: Bytes, budget: Budget): Bytes {
  const out = new Builder(budget);
  // The empty string also matches at both ends.
  let before = old === "" ? replacement : "";
  for (const piece of pieces(text, old, budget)) {
    out.write(before);
    out.write(piece);
    before = replacement;
  }
  if (old === "") out.write(replacement);
  return out.finish();
}

function indent(spaces: bigint, text: Bytes, budget: Budget): Bytes {
  if (spaces < 0n) throw new Fault("cannot indent by a negative number");
  budget.allocate(Number(spaces));
  const margin = " ".repeat(Number(spaces));
  return margin + replace(text, "\n", `\n${margin}`, budget);
}

/** As in Helm, a negative start means 0, and an end that is negative or too large means the end of the text. */
function substring(start: number, end: number, text: Bytes): Bytes {
  const last = start >= 0 && (end < 0 || end > text.length) ? text.length : end;
  if (last < Math.max(start, 0) || last > text.length)
    throw new Fault("the indexes of substr are out of range");
  return text.slice(Math.max(start, 0), last);
}

export const stringFunctions = {
  print: variadic([], (values, { budget }) => print(values.map(printable), budget)),
  println: variadic([], (values, { budget }) => `${joinValues(values.map(printable), " ", budget)}\n`),
  printf: variadic(["string"], ([format, ...args], { budget }) => printf(format, args, budget)),

  toString: fixed(["any"], ([value], { budget }) => display(printable(value), budget)),
  quote: variadic([], (values, { budget }) => joinValues(values, " ", budget, (text) => quote(text, budget))),
  squote: variadic([], (values, { budget }) => joinValues(values, " ", budget, (text) => `'${text}'`)),
  upper: fixed(["string"], ([text], { budget }) => upper(text, budget)),
  lower: fixed(["string"], ([text], { budget }) => lower(text, budget)),
  trim: fixed(["string"], ([text], { budget }) => {
    const trimmed = trimSpace(text);
    budget.spend(text.length - trimmed.length);
    return trimmed;
  }),
  trimPrefix: fixed(["string", "string"], ([prefix, text]) =>
    text.startsWith(prefix) ? text.slice(prefix.length) : text,
  ),
  trimSuffix: fixed(["string", "string"], ([suffix, text]) =>
    text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text,
  ),
  hasPrefix: fixed(["string", "string"], ([prefix, text]) => text.startsWith(prefix)),
  hasSuffix: fixed(["string", "string"], ([suffix, text]) => text.endsWith(suffix)),
  contains: fixed(
    ["string", "string"],
    ([part, text], { budget }) =>
      part === "" || pieces(text, part, budget).next().value?.length !== text.length,
  ),
  replace: fixed(["string", "string", "string"], ([old, replacement, text], { budget }) =>
    replace(text, old, replacement, budget),
  ),
  indent: fixed(["int", "string"], ([spaces, text], { budget }) => indent(spaces, text, budget)),
  nindent: fixed(["int", "string"], ([spaces, text], { budget }) => `\n${indent(spaces, text, budget)}`),
  trunc: fixed(["int", "string"], ([count, text]) =>
    count < 0n ? text.slice(Number(count)) : text.slice(0, Number(count)),
  ),
  substr: fixed(["int", "int", "string"], ([start, end, text]) =>
    substring(Number(start), Number(end), text),
  ),
  split: fixed(["string", "string"], ([separator, text], { budget }) => {
    const entries = Array.from(pieces(text, separator, budget), (piece, index) => {
      budget.spend(30);
      return [`_${index}`, piece] as const;
    });
    return makeDict(entries, budget, "string");
  }),
  splitList: fixed(["string", "string"], ([separator, text], { budget }) =>
    makeList([...pieces(text, separator, budget)], budget, "string"),
  ),
};
