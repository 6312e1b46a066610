import fc from "fast-check";
import { expect, test } from "vitest";
import { awkwardText } from "../test/awkward-text.js";
import { object, read } from "../test/support.js";
import { printList } from "./index.js";

test.each(["yaml", "json"] as const)("any text survives %s, as a key or a value", (format) => {
  const property = fc.property(awkwardText, awkwardText, (key, value) => {
    const item = object("a.example/v1", "X", "x", { v: { [key]: [value, { value }], big: 2n ** 63n - 1n } });
    expect(read(printList([item], format))).toEqual([item]);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
