import { expect, test } from "vitest";
import { selectKeys, selectSlice, selectWhere } from "./select.js";

// These fail if jsonpath-plus changes what select.ts relies on.

test("a filter is told the index of each child, through the library's _$_property", () => {
  const asked: number[] = [];
  expect(selectWhere(["a", "b", "c"], (index) => asked.push(index) !== 2)).toEqual([0, 2]);
  expect(asked).toEqual([0, 1, 2]);
});

test("keys and slices come in order", () => {
  expect(selectKeys({ b: 1, a: 2 })).toEqual(["b", "a"]);
  expect(selectSlice([0, 1, 2, 3, 4], 1, 5, 2)).toEqual([1, 3]);
});
