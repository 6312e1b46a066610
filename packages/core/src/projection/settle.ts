import { isDeepStrictEqual } from "node:util";
import { Buckets, isRecord, textAt, type KubeObject } from "@svcbind/kube";
import { itemsAt, valueAt, type Item } from "./draft.js";
import { isAsWritten } from "./items.js";
import type { Projected } from "./project.js";

const REFERENCE = /\$\(([^$()]+)\)/g;

function isEquivalent(current: Item[], desired: Item[], added: Item[]): boolean {
  const missing = new Set(added);
  const byName = new Buckets<Item>();
  for (const item of added) byName.add(String(item.name), item);
  const referenced = new Set<unknown>();
  const rest: Item[] = [];
  for (const found of current) {
    const namesakes = [...(byName.get(String(found.name)) ?? [])];
    const ours = namesakes.find((item) => missing.has(item) && isAsWritten(found, item));
    // A variable can use $(NAME) only of those before it.
    if (ours && referenced.has(ours.name)) return false;
    if (ours) missing.delete(ours);
    else rest.push(found);
    for (const [, name] of textAt(found, "value")?.matchAll(REFERENCE) ?? []) referenced.add(name);
  }
  const isAdded = new Set(added);
  return (
    missing.size === 0 &&
    isDeepStrictEqual(
      rest,
      desired.filter((item) => !isAdded.has(item)),
    )
  );
}

/**
 * Puts back each list that differs from the projected one only by defaults, or by an order that does not matter.
 * An owner's apply moves our items about, and moving them back would roll the workload out a second time.
 */
export function settle({ workload, additions }: Projected, current: KubeObject): void {
  for (const { location, items } of additions) {
    const existing = valueAt(current, location);
    const desired = itemsAt(workload, location);
    if (!Array.isArray(existing) || existing.length !== desired.length || !existing.every(isRecord)) continue;
    if (isEquivalent(existing, desired, items)) existing.forEach((item, index) => (desired[index] = item));
  }
}
