import { limits, printValue, type Budget } from "@svcbind/jsonpath";
import { NotReady } from "@svcbind/mapper-sdk";
import { fieldAt, isRecord } from "@svcbind/mapper-sdk/internal";
import { pastLimit } from "./limits.js";
import { VALUE_NOT_FOUND } from "./path.js";
import { checkName, quote, type Extraction } from "./rule.js";

const LONGEST_NAME = 253;

export type Entry = readonly [name: string, value: string | Buffer];

export function wrongShape(problem: string): NotReady {
  return new NotReady("UnexpectedValue", problem);
}

export function onlyValue(values: readonly unknown[]): unknown {
  if (values.length === 1) return values[0];
  throw wrongShape(`the path matches ${values.length} values; narrow it, or set elementType=sliceOfStrings`);
}

/** Turns what a path matched into entries, under the names that Service Binding Operator gives them. */
export class Elements {
  constructor(
    private readonly rule: Exclude<Extraction, { type: "object" }>,
    private readonly budget: Budget,
  ) {}

  *entries(values: readonly unknown[]): Generator<Entry> {
    const { rule } = this;
    if (rule.type === "sliceOfStrings") yield* this.#sliceOfStrings(values, rule.valueField);
    else if (rule.type === "sliceOfMaps") yield* this.#sliceOfMaps(values, rule.keyField, rule.valueField);
    else if (rule.type === "string" || isRecord(onlyValue(values)))
      yield* this.#spread(rule.name, onlyValue(values), 0);
    else throw wrongShape("elementType=map needs an object, but the path gives something else");
  }

  *#sliceOfStrings(values: readonly unknown[], field: string | undefined): Generator<Entry> {
    let index = 0;
    for (const item of this.#items(values, 0)) {
      if (field === undefined && isRecord(item)) {
        throw wrongShape(`item ${index} is an object; name one of its fields with sourceValue`);
      }
      const value = field === undefined ? item : fieldAt(item, field);
      if (value != null) yield this.#entry(`${this.rule.name}_${index}`, value);
      else this.#lacks(`item ${index} has no ${field === undefined ? "value" : `field ${quote(field)}`}`);
      index++;
    }
  }

  *#sliceOfMaps(values: readonly unknown[], keyField: string, valueField: string): Generator<Entry> {
    let index = 0;
    for (const item of this.#items(values, 0)) {
      const absent = [keyField, valueField].find((field) => fieldAt(item, field) == null);
      if (absent === undefined) {
        const key = printValue(fieldAt(item, keyField), this.budget);
        yield* this.#spread(join(this.rule.name, key), fieldAt(item, valueField), 0);
      } else this.#lacks(`item ${index} has no field ${quote(absent)}`);
      index++;
    }
  }

  /** An object gives an entry for each field, at any depth, and a list one for each item. */
  *#spread(name: string, value: unknown, depth: number): Generator<Entry> {
    this.#visit(depth);
    if (name.length > LONGEST_NAME) checkName(name, "InvalidEntry");
    if (value == null) this.#lacks(`the value for ${quote(name)} is null`);
    else if (Array.isArray(value)) {
      for (const [index, item] of value.entries()) {
        this.#visit(depth);
        if (item != null) yield this.#entry(`${name}_${index}`, item);
        else this.#lacks(`item ${index} of ${quote(name)} is null`);
      }
    } else if (isRecord(value)) {
      const fields = Object.keys(value);
      this.budget.spendOnSorting(fields);
      for (const field of fields.sort()) yield* this.#spread(join(name, field), value[field], depth + 1);
    } else yield this.#entry(name, value);
  }

  /** The items of lists, and of lists within them. */
  *#items(value: unknown, depth: number): Generator {
    this.#visit(depth);
    if (!Array.isArray(value)) yield value;
    else for (const item of value) yield* this.#items(item, depth + 1);
  }

  #entry(name: string, value: unknown): Entry {
    checkName(name, "InvalidEntry");
    return [name, printValue(value, this.budget)];
  }

  #lacks(problem: string): void {
    if (!this.rule.optional) throw new NotReady(VALUE_NOT_FOUND, problem);
  }

  #visit(depth: number): void {
    if (depth > limits.depth) throw pastLimit(limits.depth, "levels of depth in an object");
    this.budget.spend(1);
  }
}

function join(prefix: string, name: string): string {
  return prefix === "" ? name : `${prefix}_${name}`;
}
