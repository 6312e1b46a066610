import { type Result, valueOf } from "../absence.js";
import { type Bytes, decode } from "../bytes.js";
import { excerpt, Fault, locating } from "../errors.js";
import { display } from "../format/print.js";
import { type Budget, enforce } from "../limits.js";
import type { Conditional, Program, Range, Statement, TemplateCall } from "../syntax/ast.js";
import { Byte, Dict, integerOf, isTrue, List, printable, typeName, type Value } from "../values.js";
import { Expressions } from "./expressions.js";

type Item = readonly [key: Value, element: Value];

/** A body that is being run. Frames are kept in an array, so recursion never meets JavaScript's stack limit. */
interface Frame {
  readonly body: readonly Statement[];
  next: number;
  dot: Result;
  /** The variables as they were before the block. */
  readonly height: number;
  readonly base: number;
  /** Set in both bodies of a range: in Go, a `break` in the `else` ends that same range. */
  breakable: boolean;
  /** Moves a loop to its next item, if it has one. */
  advance: (() => boolean) | undefined;
}

export function execute(source: string, program: Program, data: Value, budget: Budget): Bytes {
  const expressions = new Expressions(source, budget);
  return locating(source, expressions, () => new Execution(program, expressions, budget).run(data));
}

function* items(value: Value, variables: number): Generator<Item, undefined> {
  const count = integerOf(value);
  if (value instanceof Dict) {
    yield* value.entries;
  } else if (value instanceof List) {
    for (const [index, item] of value.items.entries()) yield [BigInt(index), item];
  } else if (count !== undefined) {
    if (variables > 1) throw new Fault("a range over an integer takes one variable");
    for (let index = 0n; index < count; index++)
      yield [null, value instanceof Byte ? new Byte(index) : index];
  } else if (value !== null) {
    throw new Fault(`cannot range over a value of type ${typeName(value)}`);
  }
}

class Execution {
  readonly #frames: Frame[] = [];
  readonly #output: Bytes[] = [];

  constructor(
    private readonly program: Program,
    private readonly expressions: Expressions,
    private readonly budget: Budget,
  ) {}

  run(data: Value): Bytes {
    this.#enterTemplate(this.program.body, data);
    for (let frame = this.#frames.at(-1); frame; frame = this.#frames.at(-1)) {
      const statement = frame.body[frame.next++];
      if (statement) this.#run(statement, frame.dot);
      else if (!frame.advance?.()) this.#leave();
    }
    return this.#output.join("");
  }

  #enter(body: readonly Statement[], dot: Result, height: number): Frame {
    this.budget.spend(2);
    const { base } = this.expressions.variables;
    const frame = { body, next: 0, dot, height, base, breakable: false, advance: undefined };
    enforce("recursion", this.#frames.push(frame));
    return frame;
  }

  #enterTemplate(body: readonly Statement[], dot: Result): void {
    const { variables } = this.expressions;
    this.#enter(body, dot, variables.height);
    variables.base = variables.height;
    variables.declare("$", dot, false);
  }

  #leave(): Frame | undefined {
    const frame = this.#frames.pop();
    if (frame) {
      this.expressions.variables.truncate(frame.height);
      this.expressions.variables.base = frame.base;
    }
    return frame;
  }

  #write(bytes: Bytes): void {
    this.budget.emit(bytes.length);
    if (bytes !== "") this.#output.push(bytes);
  }

  #run(statement: Statement, dot: Result): void {
    this.expressions.offset = statement.offset;
    this.budget.spend(1);
    switch (statement.type) {
      case "text":
        return this.#write(statement.text);
      case "pipeline": {
        const value = this.expressions.pipeline(statement, dot);
        if (statement.variables.length === 0)
          this.#write(display(printable(this.expressions.present(value)), this.budget));
        return;
      }
      case "if":
      case "with":
        return this.#conditional(statement, dot);
      case "range":
        return this.#range(statement, dot);
      case "template":
        return this.#call(statement, dot);
      case "break":
        while (this.#leave()?.breakable === false);
        return;
      case "continue":
        return this.#continue();
    }
  }

  #continue(): void {
    for (let frame = this.#frames.at(-1); frame; frame = this.#frames.at(-1)) {
      if (frame.advance) {
        frame.next = frame.body.length;
        return;
      }
      this.#leave();
    }
  }

  #conditional({ type, branches, otherwise }: Conditional, dot: Result): void {
    const { height } = this.expressions.variables;
    for (const { pipeline, body } of branches) {
      const value = this.expressions.pipeline(pipeline, dot);
      if (isTrue(valueOf(value))) {
        this.#enter(body, type === "with" ? value : dot, height);
        return;
      }
    }
    this.#enter(otherwise, dot, height);
  }

  #range({ pipeline, body, otherwise, offset }: Range, dot: Result): void {
    const { variables } = this.expressions;
    const { height } = variables;
    const names = pipeline.variables;
    this.budget.spend(10);
    const subject = this.expressions.pipeline(pipeline, dot);
    // To loop over nothing is to handle its absence.
    const isEmpty = !isTrue(valueOf(subject));
    const remaining = items(isEmpty ? valueOf(subject) : this.expressions.present(subject), names.length);
    const loopHeight = variables.height;

    const frame = this.#enter(body, dot, height);
    frame.breakable = true;
    frame.advance = (): boolean => {
      this.expressions.offset = offset;
      this.budget.spend(3);
      const item = remaining.next().value;
      if (!item) return false;
      variables.truncate(pipeline.assigns ? loopHeight : loopHeight - names.length);
      for (const [index, name] of names.entries()) {
        const value = index === names.length - 1 ? item[1] : item[0];
        if (pipeline.assigns) variables.assign(name, value);
        else variables.declare(name, value, false);
      }
      frame.dot = item[1];
      frame.next = 0;
      return true;
    };
    if (frame.advance()) return;
    this.#frames.pop();
    this.#enter(otherwise, dot, height).breakable = true;
  }

  #call({ name, pipeline, offset }: TemplateCall, dot: Result): void {
    this.budget.scan(name.length);
    const body = this.program.templates.get(name);
    if (!body) throw new Fault(`template ${excerpt(decode(name))} is not defined`);
    const argument = pipeline ? this.expressions.pipeline(pipeline, dot) : null;
    this.expressions.offset = offset;
    this.#enterTemplate(body, argument);
  }
}
