import { Budget, type Template } from "@svcbind/go-template";
import {
  type Bytes,
  Dict,
  display,
  Fault,
  isTrue,
  List,
  present,
  typeName,
  type Value,
  valueOf,
} from "@svcbind/go-template/internal";
import { type Block, Reducer, type Statement } from "./ast.js";
import { Cursor } from "./cursor.js";
import { Expressions, type Scope } from "./expressions.js";
import { parse } from "./parse.js";

/**
 * Handlebars parses the template, and the tree is evaluated here. Its own compiler generates JavaScript
 * that cannot be metered, adds adjacent numbers, and lets missing helper arguments through.
 */
export function compile(source: string): Template {
  const cursor = new Cursor();
  const { program, steps } = cursor.locating(() => parse(source, cursor));
  const body = cursor.locating(() => new Reducer(cursor).statements(program));
  return {
    render: (data, budget = new Budget()) => new Rendering(source, data.copy(), budget).run(body, steps),
  };
}

class Rendering {
  readonly #cursor = new Cursor();
  readonly #output: Bytes[] = [];
  readonly #expressions: Expressions;

  constructor(
    private readonly source: string,
    private readonly root: Value,
    private readonly budget: Budget,
  ) {
    this.#expressions = new Expressions(source, this.#cursor, budget);
  }

  run(body: readonly Statement[], parseSteps: number): Uint8Array {
    this.#cursor.locating(() => {
      this.budget.spend(parseSteps);
      this.#statements(body, { contexts: { top: this.root }, data: { top: new Map([["root", this.root]]) } });
    });
    return Buffer.from(this.#output.join(""), "latin1");
  }

  #statements(body: readonly Statement[], scope: Scope): void {
    for (const statement of body) {
      this.#cursor.at = statement.at;
      if (statement.type === "text") this.#print(statement.text);
      else if (statement.type === "print")
        this.#print(present(this.#expressions.evaluate(statement.expression, scope), this.source));
      else this.#block(statement, scope);
    }
  }

  #print(value: Value): void {
    if (value === null || value instanceof List || value instanceof Dict) {
      throw new Fault(`cannot print a value of type ${typeName(value)}; use default, join or toJson`);
    }
    // A number prints as in Handlebars: 12345678, where Go has 1.2345678e+07.
    const text = typeof value === "number" ? String(value) : display(value, this.budget);
    this.budget.emit(text.length);
    if (text !== "") this.#output.push(text);
  }

  #block(block: Block, scope: Scope): void {
    const { type, body, otherwise } = block;
    const subject = this.#expressions.evaluate(block.subject, scope);
    const value = valueOf(subject);
    if (type === "if" || type === "unless") {
      const holds = value instanceof Dict || isTrue(value);
      return this.#statements(holds === (type === "if") ? body : otherwise, scope);
    }
    const isEmpty = value === null || value === false || (value instanceof List && !isTrue(value));
    if (isEmpty || (value === "" && type !== "section")) return this.#statements(otherwise, scope);
    present(subject, this.source);
    if (type === "each" || (type === "section" && value instanceof List))
      return this.#each(block, value, scope);
    if (type === "section" && value === true) return this.#statements(body, scope);
    return this.#enter(block, [value], scope);
  }

  #each(block: Block, value: Value, scope: Scope): void {
    if (!(value instanceof List || value instanceof Dict)) {
      throw new Fault(`cannot loop over a value of type ${typeName(value)}`);
    }
    const count = value instanceof List ? value.items.length : value.entries.size;
    if (count === 0) this.#statements(block.otherwise, scope);
    let index = 0;
    for (const [name, item] of value instanceof List ? value.items.entries() : value.entries) {
      const key = typeof name === "number" ? BigInt(name) : name;
      const top = new Map<Bytes, Value>()
        .set("root", this.root)
        .set("key", key)
        .set("index", BigInt(index))
        .set("first", index === 0)
        .set("last", ++index === count);
      this.#enter(block, [item, key], { ...scope, data: { top, outer: scope.data } });
    }
  }

  /** Runs the body with the first value as its context, and the values as its block parameters. */
  #enter({ body, parameters: names, at }: Block, values: readonly Value[], scope: Scope): void {
    const [context = null] = values;
    this.#cursor.at = at;
    this.budget.spend(15 + names.length);
    let { contexts, parameters } = scope;
    if (typeof context === "string" && typeof contexts.top === "string") {
      this.budget.scan(Math.min(context.length, contexts.top.length));
    }
    // As in Handlebars, ../ skips a block that leaves the context as it was.
    if (context !== contexts.top) contexts = { top: context, outer: contexts };
    for (const [index, name] of names.entries())
      parameters = { top: [name, values[index] ?? null], outer: parameters };
    this.#statements(body, { contexts, parameters, data: scope.data });
  }
}
