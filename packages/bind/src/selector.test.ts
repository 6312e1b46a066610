import { formatSelector } from "@svcbind/kube";
import { expect, test } from "vitest";
import { parseSelector } from "./selector.js";

test.each([
  ["a=b", "a=b"],
  [" example.com/a == b , c!=d", "example.com/a=b,c!=d"],
  ["a in (b, c),d notin(e,f),g,!h", "a in (b,c),d notin (e,f),g,!h"],
  ["a=b,a=c", "a=b,a=c"],
  ["a=", "a="],
])("%j means %j", (text, meaning) => {
  expect(formatSelector(parseSelector(text))).toBe(meaning);
});

test.each(["", "a=b,", "a=b=c", "a in b", "a=b c", "a=/"])("%j is refused", (text) => {
  expect(() => parseSelector(text)).toThrow("selector:");
});
