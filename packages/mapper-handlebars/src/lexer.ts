import Handlebars from "handlebars";

/** The members of Handlebars' generated parser that are used here. The test beside this file fails if they change. */
interface Parser {
  terminals_: Record<string, string | undefined>;
  lexer: {
    setInput(source: string): void;
    lex(): number | string;
    yylloc: { first_line: number; first_column: number };
  };
}

// Nothing public gives a template's depth before it is parsed, or the position of a syntax error.
const { lexer, terminals_: tokenNames } = (Handlebars as unknown as { Parser: Parser }).Parser;

/** Where the last token began, whether `tokensOf` or `Handlebars.parse` read it. */
export function lexerPosition(): hbs.AST.Position {
  return { line: lexer.yylloc.first_line, column: lexer.yylloc.first_column };
}

export function* tokensOf(source: string): Generator<string> {
  lexer.setInput(source);
  for (let name = tokenNames[lexer.lex()]; name && name !== "EOF"; name = tokenNames[lexer.lex()]) yield name;
}
