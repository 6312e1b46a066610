import { Absent, adviceOnKey, present, type Result, valueOf } from "../absence.js";
import { type Bytes, decode } from "../bytes.js";
import { missingFromDocument } from "../document-path.js";
import { excerpt, Fault } from "../errors.js";
import { checkArity, invoke, parameterAt } from "../functions/signature.js";
import type { Budget } from "../limits.js";
import { fieldOf } from "../lookup.js";
import type { Command, Fields, FunctionName, Operand, Pipeline } from "../syntax/ast.js";
import { Dict, isTrue, List, typeName, type Value } from "../values.js";
import { Variables } from "./variables.js";

/** The result of the commands before a `|`. */
interface Piped {
  readonly value: Result;
  readonly literal: boolean;
}

/** Evaluates pipelines. */
export class Expressions {
  /** The place in the source that is being evaluated. */
  offset = 0;
  readonly variables: Variables;
  readonly #source: string;
  readonly #budget: Budget;
  /** Counts reads of data. An expression that leaves it unchanged is made of literals alone. */
  #dataReads = 0;

  constructor(source: string, budget: Budget) {
    this.#source = source;
    this.#budget = budget;
    this.variables = new Variables(budget);
  }

  /** `conditional` is for a pipeline in parentheses, which `and` and `or` may skip depending on data. */
  pipeline(pipeline: Pipeline, dot: Result, conditional = false): Result {
    const reads = this.#dataReads;
    let piped: Piped | undefined;
    for (const command of pipeline.commands) {
      const value = this.#command(command, dot, piped);
      piped = { value, literal: reads === this.#dataReads };
    }
    const value = piped?.value ?? null;
    this.offset = pipeline.offset;
    // `set` can put data into a map later, wherever that map is held.
    const canChange = value instanceof Dict || value instanceof List || value instanceof Absent;
    const literal = !conditional && !canChange && reads === this.#dataReads;
    for (const name of pipeline.variables) {
      if (pipeline.assigns) this.variables.assign(name, value);
      else this.variables.declare(name, value, literal);
    }
    return value;
  }

  /** The value, for a use that an absent one does not allow. */
  present(result: Result): Value {
    return present(result, this.#source);
  }

  #command({ head, args }: Command, dot: Result, piped: Piped | undefined): Result {
    if (head.type === "function") return this.#call(head, args, dot, piped);
    this.offset = head.offset;
    if (args.length > 0 || piped) throw new Fault("this is not a function, so it takes no arguments");
    if (head.type === "constant" && head.value === null) throw new Fault("nil is not a command");
    return this.#operand(head, dot);
  }

  #operand(operand: Operand, dot: Result): Result {
    this.offset = operand.offset;
    this.#budget.spend(1);
    switch (operand.type) {
      case "constant":
        if (operand.value === undefined) throw new Fault("this number overflows int");
        return operand.value;
      case "dot":
        this.#dataReads++;
        return dot;
      case "variable": {
        const { value, literal } = this.variables.find(operand.name);
        if (!literal) this.#dataReads++;
        return value;
      }
      case "fields":
        return this.#fields(operand, dot);
      case "function":
        return this.#call(operand, [], dot, undefined);
      case "pipeline":
        return this.pipeline(operand, dot, true);
    }
  }

  #fields({ receiver, keys, offset }: Fields, dot: Result): Result {
    const given = this.#operand(receiver, dot);
    const start = valueOf(given);
    this.offset = offset;
    let result: Result = start;
    for (const key of keys) {
      this.#budget.scan(key.length);
      const value = valueOf(result);
      const found = value instanceof Dict ? fieldOf(value, key) : undefined;
      if (found === undefined) throw missingKey(key, value, keys, start, this.#source);
      result = found;
    }
    return given instanceof Absent ? new Absent(valueOf(result), given.fault) : result;
  }

  #call(callee: FunctionName, operands: readonly Operand[], dot: Result, piped: Piped | undefined): Result {
    const { name, definition, offset } = callee;
    this.offset = offset;
    checkArity(name, definition, operands.length + (piped ? 1 : 0));

    const args: Result[] = [];
    let firstIsLiteral = piped?.literal ?? false;
    for (const operand of operands) {
      const reads = this.#dataReads;
      const wantsInt = operand.type === "constant" && parameterAt(definition, args.length) === "int";
      const value = (wantsInt ? operand.integer : undefined) ?? this.#operand(operand, dot);
      if (definition.stopsAt !== undefined && isTrue(valueOf(value)) === definition.stopsAt) return value;
      if (args.length === 0) firstIsLiteral = reads === this.#dataReads;
      args.push(value);
    }
    if (piped) args.push(piped.value);
    this.offset = offset;
    return invoke(name, definition, args, { budget: this.#budget, firstIsLiteral, source: this.#source });
  }
}

/** Names only keys that are written in the template. */
function missingKey(key: Bytes, holder: Value, path: readonly Bytes[], start: Value, source: string): Fault {
  const name = excerpt(decode(key));
  const dotted = path.join(".");
  if (start instanceof Dict && start.entries.has(dotted)) {
    const map = start.origin === "entries" ? "." : "MAP";
    return new Fault(`no key ${name}`, `read a key with a dot as index ${map} ${excerpt(decode(dotted))}`);
  }
  if (!(holder instanceof Dict))
    return new Fault(`cannot read key ${name} of a value of type ${typeName(holder)}`);
  if (holder.origin && holder.origin !== "entries" && holder.origin !== "URL")
    return missingFromDocument(holder.origin, key, source);
  return holder.origin === "entries"
    ? new Fault(`no key ${name}`, adviceOnKey(holder, key, `write index . ${name} | default "VALUE"`))
    : new Fault(`no key ${name} in this map`, "if it is optional, read it with get and give it a default");
}
