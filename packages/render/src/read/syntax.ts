import { Composer, CST, Lexer, LineCounter, Parser, type Document, type ErrorCode } from "yaml";
import { unicodeEscape } from "@svcbind/conventions";
import { InputError } from "../diagnostics.js";
import { lineCount, type Passage } from "./documents.js";
import { lenientLexer } from "./lenient-lexer.js";
import { LIMITS, TOO_DEEP } from "./limits.js";

export interface Tree {
  /** Its scalars are all text. */
  document: Document.Parsed;
  lineAt(this: void, offset: number): number;
}

const QUOTE_IT = "put the value in quotes";

// The library's own messages may quote the source, and so a password.
const CAUSES: Partial<Record<ErrorCode, string>> = {
  ALIAS_PROPS: "an alias cannot have an anchor or a tag",
  BAD_ALIAS: `* or & lacks a name; if it is text, ${QUOTE_IT}`,
  BAD_DQ_ESCAPE: "a backslash in double quotes begins no escape; double it, or use single quotes",
  BAD_INDENT: "the indentation does not fit the lines above, or a bracket is not closed",
  BAD_SCALAR_START: `a value begins with a character that YAML reserves; ${QUOTE_IT}`,
  BLOCK_AS_IMPLICIT_KEY: `check the indentation here and on the next line; if a value holds ": ", ${QUOTE_IT}`,
  BLOCK_IN_FLOW: "a comma or a closing bracket is missing",
  KEY_OVER_1024_CHARS: "a key is longer than 1024 characters",
  MISSING_CHAR: "a closing quote or bracket, a comma, a dash, or a colon and its space is missing",
  MULTILINE_IMPLICIT_KEY: "a key lacks its colon and space, or the indentation is wrong",
  TAB_AS_INDENT: "a tab indents this line; use spaces",
  TAG_RESOLVE_FAILED: `a value that begins with ! is a tag; if it is text, ${QUOTE_IT}`,
};
/** What the faulty line shows more surely than the parser's code does. */
const TELLTALES: [RegExp, string][] = [
  [/^```/, "this is a Markdown fence; remove it, and the one that closes it"],
  [/^\s*\/[/*]/, "neither has // or /* comments; remove this one, or begin it with #"],
  [/^ *\u00a0|[:-]\u00a0/, "this line has a no-break space, as text from a web page does; type a plain one"],
  [/\{\{/, "if this is a template, render it first"],
];
const UNEXPECTED = `something unexpected stands here; check the indentation, or ${QUOTE_IT}`;

const FORBIDDEN_CHARACTER = /[^\P{Control}\t\n\x85]|[\uFFFE\uFFFF]/u;
const VALUE_STARTS = new Set<string | null>([
  "scalar",
  "single-quoted-scalar",
  "double-quoted-scalar",
  "alias",
  "flow-map-start",
  "flow-seq-start",
  "seq-item-ind",
  "explicit-key-ind",
]);

/** The composer makes an Error for every fault, and their stack traces would take most of the time. */
function composeDocuments(tokens: CST.Token[], length: number): (Document.Parsed | undefined)[] {
  const composer = new Composer({ schema: "failsafe", uniqueKeys: false, resolveKnownTags: false });
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    const [first, second] = composer.compose(tokens, true, length);
    return [first, second];
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

const LONG_DOCUMENT_TOKENS = 50_000;

/** Counts the rest of a long document ahead of its tree, which takes ten times as long to build. */
function checkSize({ file, text, firstLine }: Passage, lexer: Lexer): void {
  const tooMany = (limit: number, what: string): InputError =>
    new InputError({ file, line: firstLine }, `the document is past the limit of ${limit} ${what}; split it`);
  let values = 0;
  let lexemes = 0;
  for (const lexeme of lexer.lex(text)) {
    if (VALUE_STARTS.has(CST.tokenType(lexeme))) values++;
    if (++lexemes > LIMITS.documentTokens) throw tooMany(LIMITS.documentTokens, "tokens");
    if (values > LIMITS.documentValues) throw tooMany(LIMITS.documentValues, "keys and values");
  }
}

function compose(passage: Passage, newLexer: () => Lexer): Tree | InputError {
  const { file, text, firstLine } = passage;
  const lines = new LineCounter();
  lines.addNewLine(0);
  const lineAt = (offset: number): number =>
    firstLine + lines.linePos(Math.min(offset, text.length - 1)).line - 1;
  const at = (offset: number, message: string): InputError =>
    new InputError({ file, line: lineAt(offset) }, message);

  const parser = new Parser(lines.addNewLine);
  const tokens: CST.Token[] = [];
  let lexemes = 0;
  for (const lexeme of newLexer().lex(text)) {
    if (++lexemes === LONG_DOCUMENT_TOKENS) checkSize(passage, newLexer());
    tokens.push(...parser.next(lexeme));
    if (tokens.at(-1)?.type === "error") break;
    if (tokens.at(-1)?.type === "directive")
      return at(parser.offset, "kubectl refuses a % directive; remove this line");
    // The stack also holds the document and a scalar.
    if (parser.stack.length > LIMITS.depth + 2) throw at(parser.offset, TOO_DEEP);
  }
  tokens.push(...parser.end());

  const [document, second] = composeDocuments(tokens, text.length);
  if (!document) throw new Error("the YAML composer gave no document");
  // Unlike the standard, kubectl needs no space before a comment.
  const error = document.errors.find(({ message }) => !message.startsWith("Comments must be separated"));
  if (error) {
    const [offset] = error.pos;
    const line = text.slice(text.lastIndexOf("\n", offset - 1) + 1).split("\n", 1)[0] ?? "";
    const cause = TELLTALES.find(([pattern]) => pattern.test(line))?.[1] ?? CAUSES[error.code];
    return at(offset, `is not valid YAML or JSON: ${cause ?? UNEXPECTED}`);
  }
  if (second) return at(second.range[0], "kubectl would skip what follows the ... line; put --- there");
  return { document, lineAt };
}

export function parseSyntax(passage: Passage): Tree {
  const { file, text, firstLine, isJson } = passage;
  const forbidden = !isJson && FORBIDDEN_CHARACTER.exec(text);
  if (forbidden) {
    const line = firstLine + lineCount(text.slice(0, forbidden.index)) - 1;
    const escape = unicodeEscape(forbidden[0]);
    const fix = `save the file as UTF-8 text, or write ${escape} inside double quotes`;
    throw new InputError({ file, line }, `holds a control character; ${fix}`);
  }

  const strict = compose(passage, () => new Lexer());
  if (!(strict instanceof InputError)) return strict;
  const lenient = compose(passage, lenientLexer);
  // The strict reading stops nearer to a quote or bracket that was left open.
  if (lenient instanceof InputError) throw strict;
  return lenient;
}
