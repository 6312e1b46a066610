import {
  type Bytes,
  encodeRune,
  hex,
  INVALID_RUNE,
  REPLACEMENT_RUNE,
  type Rewriter,
  runeRewriter,
} from "../bytes.js";
import { print } from "../format/print.js";
import { isPrintable } from "../format/quote.js";
import { printable } from "../values.js";
import { type TemplateFunction, variadic } from "./signature.js";

const HTML = new Map([
  ["\0", encodeRune(REPLACEMENT_RUNE)],
  ['"', "&#34;"],
  ["'", "&#39;"],
  ["&", "&amp;"],
  ["<", "&lt;"],
  [">", "&gt;"],
]);

export const PERCENT = Array.from({ length: 256 }, (_, byte) => `%${hex(byte, 2).toUpperCase()}`);

/** Leaves only the unreserved characters of RFC 3986. */
function percentEncode(rune: number, original: Bytes): Bytes | undefined {
  if (rune !== INVALID_RUNE && rune < 0x80 && /[\w.~-]/.test(original)) return undefined;
  let encoded = "";
  for (let index = 0; index < original.length; index++) encoded += PERCENT[original.charCodeAt(index)];
  return encoded;
}

function escapeJavaScript(rune: number, original: Bytes): Bytes | undefined {
  if (rune === INVALID_RUNE) return undefined;
  if (`\\'"`.includes(original)) return `\\${original}`;
  const isSafe = rune < 0x80 ? rune >= 0x20 && !"<>&=".includes(original) : isPrintable(rune);
  return isSafe ? undefined : `\\u${hex(rune, 4).toUpperCase()}`;
}

/** Escapes its arguments as `print` would join them. */
function escaper(rewrite: Rewriter): TemplateFunction {
  return variadic([], (values, { budget }) => rewrite(print(values.map(printable), budget), budget));
}

export const escapingFunctions = {
  html: escaper(runeRewriter((_, original) => HTML.get(original))),
  js: escaper(runeRewriter(escapeJavaScript)),
  urlquery: escaper(runeRewriter((rune, original) => (rune === 0x20 ? "+" : percentEncode(rune, original)))),
  uriescape: escaper(runeRewriter(percentEncode)),
};
