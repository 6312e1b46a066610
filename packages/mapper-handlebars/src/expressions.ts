import type { Budget } from "@svcbind/go-template";
import {
  adviceOnKey,
  type Bytes,
  checkArity,
  decode,
  Dict,
  display,
  excerpt,
  Fault,
  fieldOf,
  invoke,
  isTrue,
  List,
  missingFromDocument,
  present,
  type Result,
  type Value,
  valueOf,
} from "@svcbind/go-template/internal";
import { type Call, type Expression, isLiteral, type Path } from "./ast.js";
import type { Cursor } from "./cursor.js";

/** A stack that blocks share without copying. */
export interface Chain<T> {
  readonly top: T;
  readonly outer?: Chain<T> | undefined;
}

export interface Scope {
  readonly contexts: Chain<Value>;
  /** What `@` reads: `root`, and in a loop `key`, `index`, `first` and `last`. */
  readonly data: Chain<ReadonlyMap<Bytes, Value>>;
  readonly parameters?: Chain<readonly [Bytes, Value]> | undefined;
}

function up<T>(chain: Chain<T>, depth: number): T {
  let link: Chain<T> | undefined = chain;
  for (let level = 0; level < depth; level++) link = link?.outer;
  if (!link) throw new Fault("../ leads out of the outermost context");
  return link.top;
}

function child(holder: Value, key: Bytes): Result | undefined {
  if (holder instanceof Dict) return fieldOf(holder, key);
  if (!(holder instanceof List)) return undefined;
  if (key === "length") return BigInt(holder.items.length);
  return /^\d{1,9}$/.test(key) ? holder.items[Number(key)] : undefined;
}

export class Expressions {
  constructor(
    private readonly source: string,
    private readonly cursor: Cursor,
    private readonly budget: Budget,
  ) {}

  evaluate(expression: Expression, scope: Scope): Result {
    this.cursor.at = expression.at;
    this.budget.spend(2);
    if (expression.type === "literal") return expression.value;
    return expression.type === "path" ? this.#path(expression, scope) : this.#call(expression, scope);
  }

  #path({ base, depth, keys }: Path, scope: Scope): Result {
    const [head = "", ...tail] = keys;
    this.budget.spend(depth + keys.length);
    if (base === "data") {
      const value = up(scope.data, depth).get(head);
      if (value === undefined) throw new Fault(`${excerpt(`@${decode(head)}`)} is not defined here`);
      return this.#descend(value, tail);
    }
    for (let link = base === "bare" ? scope.parameters : undefined; link; link = link.outer) {
      this.budget.scan(head.length);
      if (link.top[0] === head) return this.#descend(link.top[1], tail);
    }
    return this.#descend(up(scope.contexts, depth), keys);
  }

  #descend(start: Value, keys: readonly Bytes[]): Result {
    return keys.reduce<Result>((found, key) => {
      const holder = valueOf(found);
      this.budget.scan(key.length);
      const value = child(holder, key);
      if (value !== undefined) return value;
      const name = excerpt(decode(key));
      const dotted = keys.join(".");
      let fix =
        holder instanceof Dict
          ? adviceOnKey(holder, key, `write (default "VALUE" (index this ${name}))`)
          : "this is not a map; inside a block, entries are under @root";
      if (child(start, dotted) !== undefined) {
        fix = `write a key with a dot as ${excerpt(`[${decode(dotted)}]`)}`;
      } else if (
        holder instanceof Dict &&
        holder.origin &&
        holder.origin !== "entries" &&
        holder.origin !== "URL"
      ) {
        throw missingFromDocument(holder.origin, key, this.source);
      }
      throw new Fault(`no key ${name}`, fix);
    }, start);
  }

  #call(call: Call, scope: Scope): Result {
    const { name, definition, args, at } = call;
    if (!definition) return this.#lookup(call, scope);
    checkArity(name, definition, args.length);
    const values: Result[] = [];
    for (const arg of args) {
      const value = this.evaluate(arg, scope);
      if (definition.stopsAt === isTrue(valueOf(value))) return value;
      values.push(value);
    }
    this.cursor.at = at;
    const { budget, source } = this;
    return invoke(name, definition, values, { budget, source, firstIsLiteral: isLiteral(args[0]) });
  }

  #lookup({ args, at }: Call, scope: Scope): Result {
    if (args.length !== 2) throw new Fault(`lookup takes 2 arguments, and got ${args.length}`);
    const [holder = null, key = null] = args.map((arg) => present(this.evaluate(arg, scope), this.source));
    this.cursor.at = at;
    const text = display(key, this.budget);
    this.budget.scan(text.length);
    const value = child(holder, text);
    if (value !== undefined) return value;
    const name = isLiteral(args[1]) ? `key ${excerpt(decode(text))}` : "such key";
    throw new Fault(`lookup found no ${name}`, "if it is optional, use index with default");
  }
}
