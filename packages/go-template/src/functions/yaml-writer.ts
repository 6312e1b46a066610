import { Builder, type Bytes, decode, encode, hex, repairUtf8 } from "../bytes.js";
import { display } from "../format/print.js";
import { type Budget, enforce } from "../limits.js";
import { Dict, List, type Value } from "../values.js";
import { jsonScalar } from "./json.js";
import { fixed } from "./signature.js";
import { plainValue } from "./yaml-scalars.js";

// Writes the bytes that Helm writes. The yaml package chooses other quotes, line breaks and another order of keys.

const WIDTH = 80;
const LONGEST_SIMPLE_KEY = 128;

/** What go-yaml escapes. It counts characters beyond the Basic Multilingual Plane as unprintable. */
const UNPRINTABLE = /[^\n -~\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]/;
const NOT_PLAIN = /^(---|\.\.\.|[ #,[\]{}&*!|>'"%@`]|[-?]( |$))|:( |$)| #| $/;
const SEXAGESIMAL = /^[-+]?\d[\d_]*(:[0-5]?\d)+(\.[\d_]*)?$/;
const TIMESTAMP =
  /^\d{4}-(0?[1-9]|1[0-2])-(0?[1-9]|[12]\d|3[01])([Tt]\d\d?:\d\d?:\d\d?([.,]\d+)?(Z|[-+]\d\d:\d\d)| +\d\d?:\d\d?:\d\d?([.,]\d+)?)?$/;
const SHORT_ESCAPES = new Map(
  Array.from('\0\x07\b\t\n\v\f\r\x1b"\\\x85\u2028\u2029', (character, index) => [
    character,
    '0abtnvfre"\\NLP'[index],
  ]),
);

function escape(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const [letter, digits] = code <= 0xff ? ["x", 2] : code <= 0xffff ? ["u", 4] : ["U", 8];
  return `\\${SHORT_ESCAPES.get(character) ?? letter + hex(code, digits).toUpperCase()}`;
}

function styleOf(text: string): "plain" | "single" | "double" | "literal" {
  if (UNPRINTABLE.test(text)) return "double";
  if (text.includes("\n")) return / (\n|$)/.test(text) ? "double" : "literal";
  if (typeof plainValue(text) !== "string" || SEXAGESIMAL.test(text) || TIMESTAMP.test(text)) return "double";
  return NOT_PLAIN.test(text) ? "single" : "plain";
}

/** go-yaml's order: letters come after other characters, and runs of digits compare as numbers. */
function compareKeys(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  const [x, y] = [a[at], b[at]];
  if (x === undefined || y === undefined) return a.length - b.length;
  const [xIsLetter, yIsLetter] = [/\p{L}/u.test(x), /\p{L}/u.test(y)];
  if (xIsLetter !== yIsLetter) return xIsLetter ? 1 : -1;
  if (xIsLetter) return x < y ? -1 : 1;

  let before = at - 1;
  while (a[before] === "0") before--;
  const carry = (x === "0" || y === "0") && /\d/.test(a[before] ?? "") ? "1" : "0";
  const digits = (key: string): string => carry + (/^\d*/.exec(key.slice(at))?.[0] ?? "");
  const [m, n] = [digits(a), digits(b)];
  return Number(m) - Number(n) || m.length - n.length || (x < y ? -1 : 1);
}

class Writer {
  readonly #out: Builder;
  #column = 0;

  constructor(private readonly budget: Budget) {
    this.#out = new Builder(budget);
  }

  document(value: Value): Bytes {
    this.#value(value, 0, 1);
    const text = this.#out.finish();
    return this.#column === 0 ? text.slice(0, -1) : text;
  }

  #write(text: string): void {
    this.#out.write(encode(text));
    this.#column += text.length;
  }

  #break(): void {
    this.#out.write("\n");
    this.#column = 0;
  }

  #startLine(indent: number): void {
    if (this.#column > 0) this.#break();
    this.#write(" ".repeat(indent));
  }

  #text(bytes: Bytes): string {
    this.budget.spend(10 + 2 * bytes.length);
    return decode(repairUtf8(bytes, this.budget));
  }

  /** Writes from the present column. `indent` is that of the value's further lines. */
  #value(value: Value, indent: number, depth: number): void {
    this.budget.spend(10);
    if (typeof value === "string") return this.#string(this.#text(value), Math.max(indent, 2), WIDTH);
    if (value instanceof List) return this.#list(value, indent, depth);
    if (value instanceof Dict) return this.#map(value, indent, depth);
    const isFloat =
      typeof value === "number" && !(Number.isInteger(value) && value >= -(2 ** 63) && value < 2 ** 64);
    return this.#write(isFloat ? display(value, this.budget) : jsonScalar(value));
  }

  #list({ items }: List, indent: number, depth: number): void {
    enforce("nesting", depth);
    if (items.length === 0) this.#write("[]");
    for (const [index, item] of items.entries()) {
      if (index > 0) this.#startLine(indent);
      this.#write("- ");
      this.#value(item, indent + 2, depth + 1);
    }
  }

  #map({ entries }: Dict, indent: number, depth: number): void {
    enforce("nesting", depth);
    if (entries.size === 0) this.#write("{}");
    const sorted = Array.from(entries, ([key, value]) => [this.#text(key), value] as const).sort(
      ([a], [b]) => {
        this.budget.spend(10 + (a.length + b.length) / 4);
        return compareKeys(a, b);
      },
    );
    for (const [index, [key, value]] of sorted.entries()) {
      if (index > 0) this.#startLine(indent);
      if (Buffer.byteLength(key) > LONGEST_SIMPLE_KEY || /[\r\n\x85\u2028\u2029]/.test(key)) {
        this.#write("? ");
        this.#string(key, indent + 2, WIDTH);
        this.#startLine(indent);
        this.#write(": ");
        this.#value(value, indent + 2, depth + 1);
        continue;
      }
      this.#string(key, indent + 2, Infinity);
      this.#write(":");
      const inner = value instanceof List ? indent : indent + 2;
      const isBlock =
        value instanceof List ? value.items.length > 0 : value instanceof Dict && value.entries.size > 0;
      if (isBlock) this.#startLine(inner);
      else this.#write(" ");
      this.#value(value, inner, depth + 1);
    }
  }

  #string(text: string, indent: number, width: number): void {
    const style = styleOf(text);
    if (style === "literal") return this.#literal(text, indent);
    if (style === "plain") return this.#fold(text, "", indent, width);
    if (style === "single") return this.#fold(text.replaceAll("'", "''"), "'", indent, width);
    const escaped = text.replace(
      /["\\]|[^ -~\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]/gu,
      (character) => {
        this.budget.spend(4);
        return escape(character);
      },
    );
    return this.#fold(escaped, '"', indent, width);
  }

  /** Past the width, a space between words becomes a line break. Only double quotes can break a run of spaces. */
  #fold(text: string, quote: string, indent: number, width: number): void {
    this.#write(quote);
    const words = text.split(quote === '"' ? /(?<=[^ ]) (?=.)/ : /(?<=[^ ]) (?=[^ ])/);
    for (const [index, word] of words.entries()) {
      this.budget.spend(4);
      if (index > 0 && this.#column > width) {
        this.#startLine(indent);
        if (word.startsWith(" ")) this.#write("\\");
      } else if (index > 0) {
        this.#write(" ");
      }
      this.#write(word);
    }
    this.#write(quote);
  }

  #literal(text: string, indent: number): void {
    const keeps = text === "\n" || text.endsWith("\n\n");
    this.#write(`|${/^[ \n]/.test(text) ? "2" : ""}${keeps ? "+" : text.endsWith("\n") ? "" : "-"}`);
    for (const line of text.split("\n")) {
      this.budget.spend(2);
      this.#break();
      if (line !== "") this.#write(" ".repeat(indent) + line);
    }
  }
}

export const toYaml = fixed(["any"], ([value], { budget }) => new Writer(budget).document(value));
