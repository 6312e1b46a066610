import Handlebars from "handlebars";
import { expect, test } from "vitest";
import { lexerPosition, tokensOf } from "./lexer.js";

test.each([
  ["{{#if (a)}}x{{/if}}", "OPEN_BLOCK ID OPEN_SEXPR ID CLOSE_SEXPR CLOSE CONTENT OPEN_ENDBLOCK ID CLOSE"],
  ["{{^a}}{{else b}}", "OPEN_INVERSE ID CLOSE OPEN_INVERSE_CHAIN ID CLOSE"],
  ["{{> a}}{{#> b}}", "OPEN_PARTIAL ID CLOSE OPEN_PARTIAL_BLOCK ID CLOSE"],
])("the library still names the tokens of %s as the parser expects", (source, names) => {
  expect([...tokensOf(source)].join(" ")).toBe(names);
});

test("the library's own parser moves the position", () => {
  expect(() => Handlebars.parse("a\nb {{c )}}")).toThrow("Parse error");
  expect(lexerPosition()).toEqual({ line: 2, column: 6 });
});
