import { enforce, excerpt, Fault } from "@svcbind/go-template/internal";
import Handlebars from "handlebars";
import type { Cursor } from "./cursor.js";
import { lexerPosition, tokensOf } from "./lexer.js";

const OPENERS = new Set(["OPEN_BLOCK", "OPEN_INVERSE", "OPEN_SEXPR"]);
const CLOSERS = new Set(["OPEN_ENDBLOCK", "CLOSE_SEXPR"]);
const STEPS_PER_TOKEN = 250;
const STEPS_PER_CHARACTER = 8;

/** Gives the cost of parsing, in steps. It comes first, since the parser takes quadratic time on deep nesting. */
function survey(source: string, cursor: Cursor): number {
  let steps = STEPS_PER_CHARACTER * source.length;
  let depth = 0;
  const outerDepths: number[] = [];
  for (const token of tokensOf(source)) {
    cursor.at = lexerPosition();
    if (token.startsWith("OPEN_PARTIAL")) throw new Fault("partials are not supported");
    if (OPENERS.has(token)) outerDepths.push(depth++);
    if (token === "OPEN_INVERSE_CHAIN") depth++;
    if (CLOSERS.has(token)) depth = outerDepths.pop() ?? 0;
    steps += STEPS_PER_TOKEN;
    enforce("nesting", depth);
    enforce("steps", steps);
  }
  return steps;
}

export function parse(source: string, cursor: Cursor): { program: hbs.AST.Program; steps: number } {
  enforce("sourceBytes", Buffer.byteLength(source));
  try {
    const steps = survey(source, cursor);
    return { program: Handlebars.parse(source), steps };
  } catch (error) {
    if (error instanceof Fault || !(error instanceof Error)) throw error;
    const { lineNumber, column } = error as { lineNumber?: number; column?: number };
    cursor.at = lineNumber === undefined ? lexerPosition() : { line: lineNumber, column: column ?? 0 };
    throw new Fault(`not valid Handlebars: ${excerpt(summary(error.message), 200)}`);
  }
}

/** Drops the lines that repeat the template, and the position, which is reported apart. */
function summary(message: string): string {
  if (message.startsWith("Lexical error")) return "an unclosed comment or raw block, or a NUL character";
  return (message.split("\n").at(-1) ?? "").replace(/ - \d+:\d+$/, "");
}
