import { isUtf8 } from "node:buffer";
import type { ParsedNode, Scalar, YAMLMap } from "yaml";
import { type Bytes, decode, encode, repairUtf8 } from "../bytes.js";
import { Fault } from "../errors.js";
import { display } from "../format/print.js";
import { type Budget, enforce } from "../limits.js";
import { Dict, type DocumentPath, List, makeDict, makeList, type Value } from "../values.js";
import { yaml } from "./libraries.js";
import { fixed } from "./signature.js";
import { plainValue } from "./yaml-scalars.js";

const TYPED_TAG = /^tag:yaml\.org,2002:(int|float|bool|null)$/;

function refusal(cause: string): Fault {
  return new Fault(`the argument of fromYaml ${cause}`);
}

/** Turns a syntax tree into values. An alias gives a copy, so that `set` changes one place, as in Helm. */
class Reader {
  readonly #anchors = new Map<string, ParsedNode>();
  /** What each alias meant where it stood. A later anchor may take the same name. */
  readonly #targets = new Map<ParsedNode, ParsedNode>();
  readonly #anchored = new Set<ParsedNode>();

  constructor(private readonly budget: Budget) {}

  value(node: ParsedNode | null, path: DocumentPath, depth: number): Value {
    if (!node) return null;
    const { isAlias, isScalar, isSeq } = yaml.module;
    this.budget.spend(10);
    if (isAlias(node)) {
      const target = this.#targets.get(node) ?? this.#anchors.get(node.source);
      if (!target) throw refusal("has an alias with no anchor; a value that starts with * needs quotes");
      this.#targets.set(node, target);
      return this.value(target, path, depth);
    }
    if (node.anchor && !this.#anchored.has(node)) {
      this.#anchored.add(node);
      this.#anchors.set(node.anchor, node);
    }
    if (isScalar(node)) return this.#scalar(node);
    enforce("nesting", depth);
    if (!isSeq(node)) return this.#map(node, path, depth);
    const items = node.items.map((item, key) => this.value(item, { parent: path, key }, depth + 1));
    return makeList(items, this.budget);
  }

  #scalar({ source, tag, type }: Scalar.Parsed): Value {
    this.budget.spend(source.length);
    if (tag === "tag:yaml.org,2002:binary") {
      return repairUtf8(Buffer.from(source, "base64").toString("latin1"), this.budget);
    }
    const value = (tag ? TYPED_TAG.test(tag) : type === "PLAIN")
      ? plainValue(encode(source))
      : encode(source);
    if (Number.isNaN(value)) throw refusal("has .inf or .nan, which a template cannot hold");
    return value;
  }

  #map({ items }: YAMLMap.Parsed, path: DocumentPath, depth: number): Dict {
    const entries = items.flatMap(({ key: keyNode, value: node }): (readonly [Bytes, Value])[] => {
      const name = this.value(keyNode, path, depth + 1);
      if (name === null || name instanceof Dict || name instanceof List) {
        throw refusal("has a key that is null, a list or a map");
      }
      if (name === "<<" && yaml.module.isScalar(keyNode) && keyNode.type === "PLAIN") {
        return this.#merged(this.value(node, path, depth + 1));
      }
      const key = display(name, this.budget);
      return [[key, this.value(node, { parent: path, key }, depth + 1)]];
    });
    return makeDict(entries, this.budget, "interface {}", path);
  }

  /** Of several maps, the first wins. */
  #merged(value: Value): [Bytes, Value][] {
    return (value instanceof List ? value.items.toReversed() : [value]).flatMap((map) => {
      if (!(map instanceof Dict)) throw refusal("merges something that is not a map with <<");
      return [...map.entries];
    });
  }
}

/** For bad input, Helm gives a map with the key `Error`, and the template goes on. This fails. */
export const fromYaml = fixed(["string"], ([text], { budget }) => {
  budget.spend(500 + 4 * text.length);
  if (!isUtf8(Buffer.from(text, "latin1"))) throw refusal("is not UTF-8 text");
  const value = new Reader(budget).value(yaml.module.parseYaml(decode(text), budget), "YAML", 1);
  if (value === null) return makeDict([], budget, "interface {}", "YAML");
  if (value instanceof Dict) return value;
  throw refusal("is not a YAML map");
});
