import { type Result, valueOf } from "../absence.js";
import { Builder, type Bytes } from "../bytes.js";
import { Fault } from "../errors.js";
import { display } from "../format/print.js";
import type { Budget } from "../limits.js";
import { lookUp } from "../lookup.js";
import {
  Byte,
  Dict,
  integerOf,
  List,
  makeDict,
  makeList,
  printable,
  typeName,
  type Value,
} from "../values.js";
import { fixed, type TemplateFunction, variadic } from "./signature.js";

function unsuitable(action: string, value: Value): Fault {
  return new Fault(`cannot ${action} a value of type ${typeName(value)}`);
}

function lengthOf(value: Value): number {
  if (typeof value === "string") return value.length;
  if (value instanceof List) return value.items.length;
  if (value instanceof Dict) return value.entries.size;
  throw unsuitable("take the length of", value);
}

/** The fault gives neither the index nor the length: both may come from data. */
function position(index: Value, highest: number): number {
  const integer = integerOf(index);
  if (integer === undefined) throw new Fault(`an index must be an int, not ${typeName(index)}`);
  if (integer < 0 || integer > highest) throw new Fault("index out of range");
  return Number(integer);
}

function element(holder: Value, key: Value, budget: Budget): Result {
  if (typeof holder === "string")
    return new Byte(BigInt(holder.charCodeAt(position(key, holder.length - 1))));
  if (holder instanceof List) return holder.items[position(key, holder.items.length - 1)] ?? null;
  if (!(holder instanceof Dict)) throw unsuitable("index", holder);
  if (typeof key !== "string") throw new Fault(`a map's key must be a string, not ${typeName(key)}`);
  budget.scan(key.length);
  return lookUp(holder, key, holder.elementType === "string" ? "" : null);
}

function slice(whole: Value, indexes: readonly Value[], budget: Budget): Value {
  const isString = typeof whole === "string";
  if (!isString && !(whole instanceof List)) throw unsuitable("slice", whole);
  if (indexes.length > (isString ? 2 : 3)) throw new Fault("too many indexes for slice");
  const length = lengthOf(whole);
  const [start = 0, end = length, capacity = length] = indexes.map((index) => position(index, length));
  if (start > end || end > capacity) throw new Fault("the indexes of slice are out of order");
  return isString
    ? whole.slice(start, end)
    : makeList(whole.items.slice(start, end), budget, whole.elementType);
}

function listEnd(name: string, index: number): TemplateFunction {
  return fixed(["any"], ([list]) => {
    if (!(list instanceof List)) throw unsuitable(`take the ${name} item of`, list);
    return list.items.at(index) ?? null;
  });
}

/** Joins the values that are not nil. */
export function joinValues(
  values: readonly Value[],
  separator: Bytes,
  budget: Budget,
  wrap = (text: Bytes): Bytes => text,
): Bytes {
  const out = new Builder(budget);
  budget.spend(values.length);
  let before = "";
  for (const value of values) {
    if (value === null) continue;
    out.write(before);
    out.write(wrap(display(value, budget)));
    before = separator;
  }
  return out.finish();
}

function keysOf(map: Value, budget: Budget): Bytes[] {
  if (map === null) return [];
  if (!(map instanceof Dict)) throw unsuitable("take the keys of", map);
  budget.spend(4 + 2 * map.entries.size);
  return [...map.entries.keys()];
}

function sortAlpha(list: Value, budget: Budget): List {
  const items = list instanceof List ? list.items : [printable(list)];
  const comparisons = Math.ceil(Math.log2(items.length + 1));
  budget.spend(items.length * comparisons);
  const texts = items.filter((item) => item !== null).map((item) => display(item, budget));
  for (const text of texts) budget.scan(text.length * comparisons);
  return makeList(texts.sort(), budget, "string");
}

export const collectionFunctions = {
  len: fixed(["any"], ([value]) => BigInt(lengthOf(value))),
  index: variadic(["any"], ([holder, ...keys], { budget }) => {
    if (holder === null) throw unsuitable("index", holder);
    return keys.reduce<Result>((value, key) => element(valueOf(value), key, budget), holder);
  }),
  slice: variadic(["any"], ([whole, ...indexes], { budget }) => slice(whole, indexes, budget)),

  list: variadic([], (items, { budget }) => makeList(items, budget)),
  first: listEnd("first", 0),
  last: listEnd("last", -1),
  join: fixed(["string", "any"], ([separator, list], { budget }) =>
    joinValues(list instanceof List ? list.items : [list], separator, budget),
  ),
  dict: variadic([], (args, { budget }) => {
    const entries: [Bytes, Value][] = [];
    for (let index = 0; index < args.length; index += 2) {
      const [key = null, value = ""] = args.slice(index, index + 2);
      entries.push([display(key, budget), value]);
    }
    return makeDict(entries, budget);
  }),
  hasKey: fixed(["map", "string"], ([map, key]) =>
    map?.origin === "URL" && map.unlisted.get(key) ? true : (map?.entries.has(key) ?? false),
  ),
  get: fixed(["map", "string"], ([map, key]) => lookUp(map ?? new Dict([], "string"), key, "")),
  set: {
    ...fixed(["map", "string", "any"], ([map, key, value], { budget }) => {
      if (!map) throw unsuitable("set a key of", map);
      map.set(key, value, budget);
      return map;
    }),
    stores: true,
  },
  keys: variadic([], (maps, { budget }) =>
    makeList(
      maps.flatMap((map) => keysOf(map, budget)),
      budget,
      "string",
    ),
  ),
  sortAlpha: fixed(["any"], ([list], { budget }) => sortAlpha(list, budget)),
};
