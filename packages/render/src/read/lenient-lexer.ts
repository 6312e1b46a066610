import { Lexer } from "yaml";

/** The private members of the library's lexer that are used here. The test beside this file fails if they change. */
interface LexerInternals {
  /** The least indentation that the next line may have. */
  indentNext: number;
  parseQuotedScalar(): Generator<string>;
  parseFlowCollection(): Generator<string>;
}

/**
 * A lexer that lets lines inside quotes and brackets have any indentation. The YAML standard forbids that and
 * the library has no option for it, but kubectl accepts it, so manifests that are in use rely on it.
 */
export function lenientLexer(): Lexer {
  const lexer = new Lexer();
  const inner = lexer as unknown as LexerInternals;
  for (const name of ["parseQuotedScalar", "parseFlowCollection"] as const) {
    const step = inner[name].bind(lexer);
    inner[name] = function* (): Generator<string, unknown> {
      const { indentNext } = inner;
      inner.indentNext = 0;
      const next: unknown = yield* step();
      inner.indentNext = indentNext;
      return next;
    };
  }
  return lexer;
}
