import { isUtf8 } from "node:buffer";
import { isRecord } from "@svcbind/kube";
import { isAlias, isMap, isScalar, type ParsedNode, type Scalar, type YAMLMap } from "yaml";
import { InputError, located, type FieldPath, type Place, type Warn } from "../diagnostics.js";
import { decodeBase64 } from "./base64.js";
import { LIMITS, MEBIBYTE, TOO_DEEP } from "./limits.js";
import { asStored, keyText, resolvePlain, type ScalarValue } from "./scalars.js";
import type { Tree } from "./syntax.js";

const STANDARD_TAG = "tag:yaml.org,2002:";

const TAGGED_TYPES = new Map<string, (value: ScalarValue) => boolean>([
  ["null", (value) => value === null],
  ["bool", (value) => typeof value === "boolean"],
  ["int", (value) => typeof value === "bigint"],
  ["float", (value) => typeof value === "bigint" || typeof value === "number"],
]);

/** A password that lacks its quotes, or the space before it, is read as keys. A path stops short of those. */
function safePart(path: FieldPath): FieldPath {
  const end = path.findIndex(
    (step, index) =>
      /[^-./\w]/.test(String(step)) || ["data", "stringData"].includes(path[index - 2] as string),
  );
  return end < 0 ? path : path.slice(0, end);
}

/** Turns the documents of one file into the JSON that kubectl would send, and remembers each field's line. */
export class ValueReader {
  readonly #lines = new WeakMap<object, Map<string | number, number>>();
  readonly #aliased = { values: 0, characters: 0 };
  readonly #anchors = new Map<string, ParsedNode>();
  /** What each alias meant where it stands, since a name can be given again. */
  readonly #targets = new WeakMap<ParsedNode, ParsedNode>();
  readonly #open = new Set<ParsedNode>();
  #aliasDepth = 0;
  #lineAt: Tree["lineAt"] = () => 1;

  constructor(
    private readonly file: string,
    private readonly warn: Warn,
  ) {}

  read({ document, lineAt }: Tree): unknown {
    this.#anchors.clear();
    this.#lineAt = lineAt;
    return this.#value(document.contents, []);
  }

  /** The line of a field, or of the nearest one above it that exists. */
  lineOf(root: unknown, path: FieldPath): number | undefined {
    let line: number | undefined;
    let current = root;
    for (const step of path) {
      const found = this.#lines.get(current as object)?.get(step);
      if (found === undefined) break;
      line = found;
      current = (current as Record<string | number, unknown>)[step];
    }
    return line;
  }

  #place(node: ParsedNode, path: FieldPath): Place {
    return { file: this.file, line: this.#lineAt(node.range[0]), path: safePart(path) };
  }

  #fail(node: ParsedNode, path: FieldPath, message: string): never {
    throw new InputError(this.#place(node, path), message);
  }

  #remark(node: ParsedNode, path: FieldPath, message: string): void {
    if (this.#aliasDepth === 0) this.warn(located(this.#place(node, path), message));
  }

  #value(node: ParsedNode | null, path: FieldPath): unknown {
    const value = this.#node(node, path);
    if (!node || (typeof value !== "number" && typeof value !== "bigint")) return value;
    if (Number.isFinite(Number(value))) return asStored(value);
    return this.#fail(node, path, "is a number that JSON cannot hold; if it is text, put it in quotes");
  }

  #node(node: ParsedNode | null, path: FieldPath): unknown {
    if (!node) return null;
    if (isAlias(node)) return this.#alias(node, node.source, path);
    if (this.#aliasDepth > 0) this.#countAliased(node);
    else if (node.anchor) this.#anchors.set(node.anchor, node);
    if (isScalar(node)) return this.#scalar(node, path);

    if (this.#open.size >= LIMITS.depth) this.#fail(node, [], TOO_DEEP);
    this.#open.add(node);
    const lines = new Map<string | number, number>();
    const collection = isMap(node)
      ? this.#map(node, path, lines)
      : node.items.map((item, index) => {
          lines.set(index, this.#lineAt(item.range[0]));
          return this.#value(item, [...path, index]);
        });
    this.#open.delete(node);
    this.#lines.set(collection, lines);
    return collection;
  }

  #alias(alias: ParsedNode, name: string, path: FieldPath): unknown {
    const target = this.#targets.get(alias) ?? this.#anchors.get(name);
    if (!target) {
      const fix = "if it is text, put it in quotes";
      this.#fail(alias, path, `begins with *, but no anchor above it in this document has that name; ${fix}`);
    }
    if (this.#open.has(target)) this.#fail(alias, path, "is an alias inside its own anchor");
    this.#targets.set(alias, target);
    this.#aliasDepth++;
    const value = this.#node(target, path);
    this.#aliasDepth--;
    return value;
  }

  #countAliased(node: ParsedNode): void {
    const { aliasedValues, aliasedMebibytes } = LIMITS;
    if (isScalar(node)) this.#aliased.characters += node.source.length;
    if (++this.#aliased.values > aliasedValues || this.#aliased.characters > aliasedMebibytes * MEBIBYTE) {
      const limit = `${aliasedValues} values or ${aliasedMebibytes} MiB`;
      this.#fail(node, [], `the file's aliases expand past the limit of ${limit}`);
    }
  }

  #scalar(node: Scalar.Parsed, path: FieldPath): ScalarValue {
    const { tag, source } = node;
    // Go replaces half a surrogate pair, which an escape can spell.
    const text = /\p{Surrogate}/u.test(source) ? Buffer.from(source).toString() : source;
    if (!tag) return node.type === "PLAIN" ? resolvePlain(text) : text;
    if (!tag.startsWith(STANDARD_TAG)) {
      this.#remark(
        node,
        path,
        "begins with !, so its first word is dropped as a tag; if it is text, put it in quotes",
      );
      return text;
    }

    const type = tag.slice(STANDARD_TAG.length);
    if (type === "binary") {
      const bytes = decodeBase64(text) ?? this.#fail(node, path, "is tagged !!binary, but is not base64");
      if (isUtf8(bytes)) return bytes.toString();
      this.#fail(
        node,
        path,
        "kubectl would damage these bytes, which are not UTF-8; drop !!binary, and use a Secret's data",
      );
    }
    const fits = TAGGED_TYPES.get(type);
    if (!fits) return text;
    const value = resolvePlain(text);
    if (!fits(value)) this.#fail(node, path, `does not fit its tag !!${type}`);
    return type === "float" ? Number(value) : value;
  }

  /** Whatever comes later wins, a merge too. Among the maps of one merge, the first wins. */
  #map(node: YAMLMap.Parsed, path: FieldPath, lines: Map<string | number, number>): object {
    const fields = new Map<string, unknown>();
    const spelled = new Set<string>();
    for (const { key, value } of node.items) {
      if (isScalar(key) && key.source === "<<" && (key.tag?.endsWith(":merge") ?? key.type === "PLAIN")) {
        for (const merged of [this.#value(value, path)].flat().reverse()) {
          if (!isRecord(merged)) this.#fail(key, path, "<< takes a map, or a list of maps");
          for (const [name, field] of Object.entries(merged)) {
            if (spelled.has(name)) this.#remark(key, [...path, name], "is overridden by the << below it");
            fields.set(name, field);
            lines.set(name, this.lineOf(merged, [name]) ?? this.#lineAt(key.range[0]));
          }
        }
        continue;
      }

      const read = this.#node(key, path);
      if (typeof read === "object") {
        const fix = read ? "if this is a template, render it first, or put it in quotes" : "put it in quotes";
        this.#fail(key, path, `has a key that is ${read ? "a map or a list" : "null"}; ${fix}`);
      }
      const name = keyText(read as Exclude<ScalarValue, null>);
      if (spelled.has(name)) {
        const hint = path.length === 0 ? "; is a --- missing?" : "";
        this.#remark(key, [...path, name], `is also set on line ${lines.get(name)}, which is ignored${hint}`);
      }
      spelled.add(name);
      lines.set(name, this.#lineAt(key.range[0]));
      fields.set(name, this.#value(value, [...path, name]));
    }
    return Object.fromEntries(fields);
  }
}
