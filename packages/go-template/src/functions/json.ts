import {
  Builder,
  type Bytes,
  decode,
  encode,
  hex,
  INVALID_RUNE,
  repairUtf8,
  type Rewriter,
  runeRewriter,
} from "../bytes.js";
import { Fault } from "../errors.js";
import { type Budget, enforce } from "../limits.js";
import {
  Byte,
  Complex,
  Dict,
  type DocumentPath,
  finite,
  List,
  makeDict,
  makeList,
  Numeral,
  type Value,
} from "../values.js";
import { fixed, type TemplateFunction } from "./signature.js";

type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?/gs;

/** Go also escapes the line separators of JavaScript, and `special`. */
function escaper(special: string): Rewriter {
  return runeRewriter((rune, original) => {
    if (rune === INVALID_RUNE) return "\\ufffd";
    if (rune === 0x2028 || rune === 0x2029 || special.includes(original)) return `\\u${hex(rune, 4)}`;
    return rune < 0x20 || `"\\`.includes(original) ? JSON.stringify(original).slice(1, -1) : undefined;
  });
}

export function jsonScalar(value: Exclude<Value, Bytes | List | Dict>): Bytes {
  if (value instanceof Complex) throw new Fault("JSON and YAML cannot hold a complex number");
  if (value instanceof Numeral) return value.digits;
  if (value instanceof Byte) return String(value.value);
  return Object.is(value, -0) ? "-0" : String(value);
}

function jsonWriter(escape: Rewriter): TemplateFunction {
  function write(out: Builder, value: Value, depth: number): void {
    out.budget.spend(6);
    if (typeof value === "string") return out.write(`"${escape(value, out.budget)}"`);
    if (!(value instanceof List || value instanceof Dict)) return out.write(jsonScalar(value));

    enforce("nesting", depth);
    const isList = value instanceof List;
    out.write(isList ? "[" : "{");
    let separator = "";
    for (const [key, item] of isList ? value.items.entries() : value.entries) {
      out.write(separator);
      separator = ",";
      if (!isList) {
        write(out, key, depth);
        out.write(":");
      }
      write(out, item, depth + 1);
    }
    return out.write(isList ? "]" : "}");
  }

  return fixed(["any"], ([value], { budget }) => {
    const out = new Builder(budget);
    write(out, value, 1);
    return out.finish();
  });
}

/** The value of a number in JSON's syntax. One that has no exponent keeps its digits, but for zeros that end a fraction. */
export function documentNumber(text: string): number | Numeral {
  if (/e/i.test(text)) return finite(Number(text));
  let end = text.length;
  if (text.includes(".")) while (text[end - 1] === "0") end--;
  return new Numeral(text.slice(0, text[end - 1] === "." ? end - 1 : end));
}

/** Undefined if the text is not JSON. */
function parseJson(text: Bytes, budget: Budget): Value | undefined {
  budget.spend(30 + 2 * text.length);
  // `JSON.parse` would round the numbers, so each is set aside, and its index stands in its place.
  const numbers: string[] = [];
  const indexed = decode(repairUtf8(text, budget)).replace(STRING_OR_NUMBER, (token) => {
    if (token.startsWith('"')) return token;
    budget.spend(4);
    return ` ${numbers.push(token) - 1} `;
  });

  function convert(json: Json, path: DocumentPath, depth: number): Value {
    budget.spend(4);
    if (typeof json === "string") return encode(json);
    if (typeof json === "number") return documentNumber(numbers[json] ?? "");
    if (typeof json !== "object" || json === null) return json;
    enforce("nesting", depth);
    const child = (item: Json, key: Bytes | number): Value => convert(item, { parent: path, key }, depth + 1);
    if (Array.isArray(json)) return makeList(json.map(child), budget);
    const entries = Object.entries(json).map(
      ([key, item]) => [encode(key), child(item, encode(key))] as const,
    );
    return makeDict(entries, budget, "interface {}", path);
  }

  try {
    return convert(JSON.parse(indexed) as Json, "JSON", 1);
  } catch (error) {
    // The parser's own message quotes the text.
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

// For bad input, Helm gives a map or a list that holds the error, and the template goes on. These fail.
export const jsonFunctions = {
  toJson: jsonWriter(escaper("<>&")),
  toRawJson: jsonWriter(escaper("")),
  fromJson: fixed(["string"], ([text], { budget }) => {
    const value = parseJson(text, budget);
    if (value === null) return makeDict([], budget, "interface {}", "JSON");
    if (value instanceof Dict) return value;
    const fix = value instanceof List ? "; read an array with fromJsonArray" : "";
    throw new Fault(`the argument of fromJson is not a JSON object${fix}`);
  }),
  fromJsonArray: fixed(["string"], ([text], { budget }) => {
    const value = parseJson(text, budget);
    if (value === null) return makeList([], budget);
    if (value instanceof List) return value;
    const fix = value instanceof Dict ? "; read an object with fromJson" : "";
    throw new Fault(`the argument of fromJsonArray is not a JSON array${fix}`);
  }),
};
