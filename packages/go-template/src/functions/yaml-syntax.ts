import { Composer, type CST, Lexer, LineCounter, type ParsedNode, Parser } from "yaml";
import { Fault } from "../errors.js";
import { type Budget, enforce } from "../limits.js";

export { isAlias, isScalar, isSeq } from "yaml";

const STEPS_PER_TOKEN = 80;

/** Stops after the first document, as Helm does. Each token is paid for before the parser sees it. */
function* firstDocument(text: string, lines: LineCounter, budget: Budget): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    budget.spend(STEPS_PER_TOKEN);
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === "document") return;
    }
    // The stack also holds the document and a scalar.
    enforce("nesting", parser.stack.length - 2);
  }
  yield* parser.end();
}

/** The syntax tree of the first document, with every scalar as text. */
export function parseYaml(text: string, budget: Budget): ParsedNode | null {
  const lines = new LineCounter();
  const composer = new Composer({ schema: "failsafe", uniqueKeys: false, resolveKnownTags: false });
  const [document] = composer.compose(firstDocument(text, lines, budget), true, text.length);
  const [error] = document?.errors ?? [];
  if (!error) return document?.contents ?? null;
  // The library's message may quote the text.
  const cause = error.code.toLowerCase().replaceAll("_", " ");
  throw new Fault(
    `the argument of fromYaml is not valid YAML: ${cause} in its line ${lines.linePos(error.pos[0]).line}`,
  );
}
