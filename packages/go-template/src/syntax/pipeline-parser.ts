import { encode } from "../bytes.js";
import { excerpt } from "../errors.js";
import { functions } from "../functions/index.js";
import { adviceOnUnknown } from "../functions/unknown.js";
import { enforce } from "../limits.js";
import type { Command, Operand, Pipeline } from "./ast.js";
import type { Lexer, Token } from "./lexer.js";
import { parseNumber } from "./numbers.js";
import { parseCharacter, parseString } from "./strings.js";

const NAMED_CONSTANTS = new Map([
  ["true", true],
  ["false", false],
  ["nil", null],
]);

/** Parses what stands inside an action. */
export class PipelineParser {
  /** The variables in scope, each with the number of its declarations. */
  #declared = new Map([["$", 1]]);
  #declarations: string[] = [];
  readonly #lexer: Lexer;

  constructor(lexer: Lexer) {
    this.#lexer = lexer;
  }

  /** Variables that `parse` declares end with it. */
  scoped<T>(parse: () => T): T {
    const mark = this.#declarations.length;
    const result = parse();
    for (const name of this.#declarations.splice(mark)) this.#count(name, -1);
    return result;
  }

  parse(context: string, end: "}}" | ")", depth: number): Pipeline {
    const lexer = this.#lexer;
    enforce("nesting", depth);
    const { offset } = lexer.peek();
    const { variables, assigns } = this.#declaration(context);
    const commands: Command[] = [];
    while (lexer.peek().type !== end) {
      const command = this.#command(context, end, depth);
      const { type, offset: at } = command.head;
      if (commands.length > 0 && (type === "constant" || type === "dot")) {
        lexer.fail("only a function can follow |", at);
      }
      commands.push(command);
      if (lexer.peek().type === "|") lexer.next();
    }
    lexer.next();
    if (commands.length === 0) lexer.fail(`missing value in ${context}`, offset);
    return { type: "pipeline", offset, variables, assigns, commands };
  }

  #count(name: string, change: number): void {
    this.#declared.set(name, (this.#declared.get(name) ?? 0) + change);
  }

  #declaration(context: string): Pick<Pipeline, "variables" | "assigns"> {
    const lexer = this.#lexer;
    const variables: string[] = [];
    while (lexer.peek().type === "variable" && [",", ":=", "="].includes(lexer.peek(1).type)) {
      const name = lexer.next().text;
      variables.push(name);
      this.#declarations.push(name);
      this.#count(name, 1);
      const operator = lexer.next();
      if (operator.type !== ",") return { variables, assigns: operator.type === "=" };
      if (context !== "range" || variables.length > 1) {
        lexer.fail(`too many variables in ${context}`, operator.offset);
      }
      if (lexer.peek().type !== "variable") lexer.unexpected(lexer.peek(), "the variables of range");
    }
    return { variables, assigns: false };
  }

  #command(context: string, end: Token["type"], depth: number): Command {
    const lexer = this.#lexer;
    const head = this.#operand(context, depth);
    const args: Operand[] = [];
    for (let token = lexer.peek(); token.type !== end && token.type !== "|"; token = lexer.peek()) {
      if (!token.spaced) lexer.unexpected(token, context);
      args.push(this.#operand(context, depth));
    }
    return { head, args };
  }

  #operand(context: string, depth: number): Operand {
    const lexer = this.#lexer;
    const first = lexer.next();
    const { offset } = first;
    const receiver = this.#term(first, context, depth);
    const fields = first.type === "field" ? [first] : [];
    while (lexer.peek().type === "field" && !lexer.peek().spaced) fields.push(lexer.next());
    if (!fields[0]) return receiver;
    if (first.type === "." || receiver.type === "constant") lexer.unexpected(fields[0], context);
    return { type: "fields", offset, receiver, keys: fields.map(({ text }) => encode(text.slice(1))) };
  }

  #term(token: Token, context: string, depth: number): Operand {
    const { offset, text } = token;
    switch (token.type) {
      case ".":
      case "field":
        return { type: "dot", offset };
      case "variable":
        if (!this.#declared.get(text)) this.#lexer.fail(`undefined variable ${excerpt(text)}`, offset);
        return { type: "variable", offset, name: text };
      case "string":
        return { type: "constant", offset, value: parseString(text) };
      case "character":
        return { type: "constant", offset, value: parseCharacter(text) };
      case "number":
        return { type: "constant", offset, ...parseNumber(text) };
      case "(":
        return this.parse("parentheses", ")", depth + 1);
      case "identifier":
        return this.#identifier(token);
      default:
        return this.#lexer.unexpected(token, context);
    }
  }

  #identifier({ text, offset }: Token): Operand {
    const value = NAMED_CONSTANTS.get(text);
    if (value !== undefined) return { type: "constant", offset, value };
    const definition = functions.get(text);
    if (definition) return { type: "function", offset, name: text, definition };
    return this.#lexer.fail(
      `unknown function ${excerpt(text)}; ${adviceOnUnknown(text) ?? "to read an entry, start with a dot"}`,
      offset,
    );
  }
}
