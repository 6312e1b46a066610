import fc from "fast-check";
import { expect, test } from "vitest";
import { matchesSelector } from "../selectors.js";
import { Buckets } from "./label-index.js";
import { Store } from "./store.js";

const key = fc.constantFrom("a", "b", "c");
const value = fc.constantFrom("1", "2", "");
const labels = fc.dictionary(key, value);
const selector = fc.record({
  matchLabels: fc.dictionary(key, value, { maxKeys: 2 }),
  matchExpressions: fc.array(
    fc.record({
      key,
      operator: fc.constantFrom("In", "NotIn", "Exists", "DoesNotExist"),
      values: fc.array(value),
    }),
    { maxLength: 2 },
  ),
});
const change = fc.tuple(fc.constantFrom("x", "y", "z"), fc.option(labels, { nil: undefined }));

test("an indexed store selects and notifies exactly as a scan would", () => {
  const property = fc.property(fc.array(selector), fc.array(change), (selectors, changes) => {
    const store = new Store(false);
    const notified = new Set<number>();
    selectors.forEach((target, index) =>
      store.add({ namespace: "n", target, notify: () => notified.add(index) }),
    );
    const present = new Map<string, Record<string, string>>();

    for (const [version, [name, after]] of changes.entries()) {
      const sides = [present.get(name), after].filter((side) => side !== undefined);
      const metadata = { namespace: "n", name, labels: after, resourceVersion: String(version) };
      notified.clear();
      if (after) {
        store.offer({ apiVersion: "v1", kind: "Pod", metadata });
        present.set(name, after);
      } else {
        store.remove(metadata);
        present.delete(name);
      }
      for (const [index, each] of selectors.entries()) {
        expect(notified.has(index)).toBe(sides.some((side) => matchesSelector(each, side)));
        const matches = [...present].filter(([, own]) => matchesSelector(each, own)).map(([match]) => match);
        expect(store.select("n", each).sort()).toEqual(matches.sort());
      }
    }
  });
  fc.assert(property, { seed: 1 });
});

test("buckets hold what a map of sets would, in the same order", () => {
  const step = fc.tuple(fc.constantFrom("add", "delete"), key, fc.constantFrom(1, 2, 3, undefined));
  const property = fc.property(fc.array(step, { size: "medium" }), (steps) => {
    const buckets = new Buckets();
    const model = new Map(["a", "b", "c"].map((name) => [name, new Set()]));
    for (const [action, name, item] of steps) {
      buckets[action](name, item);
      model.get(name)![action](item);
      for (const [each, items] of model)
        expect(buckets.get(each) && [...buckets.get(each)!]).toEqual(items.size > 0 ? [...items] : undefined);
      const count = [...model.values()].reduce((sum, items) => sum + items.size, 0);
      expect([...buckets.items()]).toHaveLength(count);
      expect(buckets.isEmpty).toBe(count === 0);
    }
  });
  fc.assert(property, { seed: 1 });
});
