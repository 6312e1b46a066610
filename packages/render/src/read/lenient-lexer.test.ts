import { expect, test } from "vitest";
import { Composer, Lexer, Parser } from "yaml";
import { lenientLexer } from "./lenient-lexer.js";

function parse(text: string, lexer: Lexer): unknown {
  const parser = new Parser();
  const tokens = [...lexer.lex(text)].flatMap((lexeme) => [...parser.next(lexeme)]);
  const [document] = new Composer().compose([...tokens, ...parser.end()]);
  return document!.errors.length > 0 ? "refused" : document!.toJS();
}

test.each([
  ["double quotes", 'a:\n  b: "one\ntwo"\n  c: 1\n', "one two"],
  ["single quotes", "a:\n  b: 'one\ntwo'\n  c: 1\n", "one two"],
  ["a list in brackets", "a:\n  b: [\n1,\n2\n]\n  c: 1\n", [1, 2]],
  ["a map in braces", "a:\n  b: {\nk: v\n}\n  c: 1\n", { k: "v" }],
])("reads lines at the margin inside %s, which the library alone refuses", (_, text, b) => {
  expect(parse(text, lenientLexer())).toEqual({ a: { b, c: 1 } });
  // If the library comes to accept these, the adapter can go.
  expect(parse(text, new Lexer())).toBe("refused");
});

test("still ends a block at a line that is indented less", () => {
  expect(parse('a:\n  b: "x"\n  c: |\n    text\nd: 1\n', lenientLexer())).toEqual({
    a: { b: "x", c: "text\n" },
    d: 1,
  });
});
