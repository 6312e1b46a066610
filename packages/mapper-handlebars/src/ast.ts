import {
  adviceOnUnknown,
  type Bytes,
  encode,
  excerpt,
  Fault,
  functions,
  type TemplateFunction,
  type Value,
} from "@svcbind/go-template/internal";
import type { Cursor } from "./cursor.js";

interface Located {
  readonly at: hbs.AST.Position;
}

export interface Path extends Located {
  readonly type: "path";
  /** `data` is a path with `@`. A `bare` one, with no `this` or `../`, may start with a block parameter. */
  readonly base: "data" | "context" | "bare";
  readonly depth: number;
  readonly keys: readonly Bytes[];
}

export interface Call extends Located {
  readonly type: "call";
  readonly name: string;
  /** Undefined for `lookup`. */
  readonly definition: TemplateFunction | undefined;
  readonly args: readonly Expression[];
  readonly literal: boolean;
}

export type Expression = Path | Call | (Located & { readonly type: "literal"; readonly value: Value });

export interface Block extends Located {
  readonly type: "if" | "unless" | "with" | "each" | "section";
  readonly subject: Expression;
  readonly parameters: readonly Bytes[];
  readonly body: readonly Statement[];
  readonly otherwise: readonly Statement[];
}

export type Statement =
  | Block
  | (Located & { readonly type: "text"; readonly text: Bytes })
  | (Located & { readonly type: "print"; readonly expression: Expression });

/** Whether it reads no data, so that a message may show its value. */
export function isLiteral(expression: Expression | undefined): boolean {
  return expression?.type === "literal" || (expression?.type === "call" && expression.literal);
}

type Invocation = hbs.AST.MustacheStatement | hbs.AST.BlockStatement | hbs.AST.SubExpression;

const BLOCK_HELPERS = ["if", "unless", "with", "each"] as const;

/** Checks Handlebars' syntax tree, and reduces it to what is evaluated. */
export class Reducer {
  constructor(private readonly cursor: Cursor) {}

  statements(program: hbs.AST.Program | undefined): Statement[] {
    return (program?.body ?? []).flatMap((node): Statement[] => {
      const at = (this.cursor.at = node.loc.start);
      switch (node.type) {
        case "CommentStatement":
          return [];
        case "ContentStatement":
          return [{ type: "text", at, text: encode((node as hbs.AST.ContentStatement).value) }];
        case "MustacheStatement":
          return [{ type: "print", at, expression: this.#mustache(node as hbs.AST.MustacheStatement) }];
        case "BlockStatement":
          return [this.#block(node as hbs.AST.BlockStatement)];
        default:
          throw new Fault("decorators and inline partials are not supported");
      }
    });
  }

  /** A name with no arguments is always a key, so that no helper shadows an entry. */
  #mustache(node: hbs.AST.MustacheStatement): Expression {
    return this.#arguments(node).length === 0 ? this.#path(node.path) : this.#call(node);
  }

  #block(node: hbs.AST.BlockStatement): Block {
    const [argument, ...others] = this.#arguments(node);
    const name = nameOf(node.path);
    const type = argument ? BLOCK_HELPERS.find((helper) => helper === name) : "section";
    if (!type) throw new Fault(`${excerpt(name)} is not a block helper; write {{#if (helper …)}}`);
    if (others.length > 0) throw new Fault(`${type} takes one argument`);
    const program = node.program as hbs.AST.Program | undefined;
    return {
      type,
      at: node.loc.start,
      subject: argument ? this.#expression(argument) : this.#path(node.path),
      parameters: (program?.blockParams ?? []).map(encode),
      body: this.statements(program),
      otherwise: this.statements(node.inverse),
    };
  }

  #arguments(node: Invocation): hbs.AST.Expression[] {
    this.cursor.at = node.loc.start;
    if (node.hash) throw new Fault("no helper takes name=value arguments");
    return node.params;
  }

  #call(node: Invocation): Call {
    const params = this.#arguments(node);
    const name = nameOf(node.path);
    const definition = functions.get(name);
    if (!definition && name !== "lookup") {
      const advice =
        adviceOnUnknown(name, ["lookup"]) ?? "an entry is read by its name alone, with no arguments";
      throw new Fault(`unknown helper ${excerpt(name)}; ${advice}`);
    }
    const args = params.map((param) => this.#expression(param));
    return { type: "call", at: node.loc.start, name, definition, args, literal: args.every(isLiteral) };
  }

  #expression(node: hbs.AST.Expression): Expression {
    if (node.type === "SubExpression") return this.#call(node as hbs.AST.SubExpression);
    if (node.type === "PathExpression") return this.#path(node);
    this.cursor.at = node.loc.start;
    return { type: "literal", at: node.loc.start, value: literalValue(node) };
  }

  /** A literal in the place of a name, as in `{{"a b"}}`, is a key. */
  #path(node: hbs.AST.Node): Path {
    const at = node.loc.start;
    if (node.type !== "PathExpression")
      return { type: "path", at, base: "bare", depth: 0, keys: [encode(nameOf(node))] };
    const { data, depth, parts, original } = node as hbs.AST.PathExpression;
    const base = parts.length === 0 || /^(\.|this[./])/.test(original) ? "context" : "bare";
    return { type: "path", at, base: data ? "data" : base, depth, keys: parts.map(encode) };
  }
}

function nameOf(node: hbs.AST.Node): string {
  return String((node as { original?: string | number | boolean | null }).original);
}

function literalValue(node: hbs.AST.Expression): Value {
  const { value = null } = node as { value?: string | number | boolean | null };
  if (typeof value === "string") return encode(value);
  if (typeof value !== "number") return value;
  // Handlebars has rounded it by now.
  if (Math.abs(value) > Number.MAX_SAFE_INTEGER)
    throw new Fault("this number is too large; put it in quotes");
  return Number.isInteger(value) ? BigInt(value) : value;
}
