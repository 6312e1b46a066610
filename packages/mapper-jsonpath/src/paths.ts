import {
  Budget,
  compilePath,
  compileQuery,
  compileTemplate,
  JsonPathError,
  printValue,
} from "@svcbind/jsonpath";
import type { Template } from "@svcbind/jsonpath";
import { NotReady, type KubeObject } from "@svcbind/mapper-sdk";
import { describeRef, isSecret, visiblePart } from "@svcbind/mapper-sdk/internal";
import { Absence } from "./absence.js";
import type { Scope } from "./scope.js";
import type { Guard } from "./spec.js";

/** Gives the text that a path prints for an object. */
export type Lookup = (object: KubeObject) => string | Absence;

const FILTER_START = "[?(";

/** The paths of one mapper resource in one pass. They share a budget, so many cost no more than one. */
export class Paths {
  readonly #budget = new Budget();
  readonly #visible = new Map<KubeObject, object>();

  constructor(private readonly scope: Scope) {}

  /** For `path`, in which `.a.b` means `{.a.b}`. */
  path(owner: string, text: string): Lookup {
    const secretHint = "a path never sees a Secret's data, so read its entries with key";
    return this.#lookup(`${owner}: path`, text, compilePath, secretHint);
  }

  /** For a field in which text with no braces is literal, such as a `key` or a source's `name`. */
  template(owner: string, field: string, text: string): Lookup {
    const secretHint = "names and keys are never computed from a Secret's data";
    return this.#lookup(`${owner}: ${field}`, text, compileTemplate, secretHint);
  }

  /** Gives the matches of one expression as values, not as text. */
  query(owner: string, field: string, text: string): (root: object) => unknown[] {
    const place = `${owner}: ${field}`;
    const query = this.#compile(place, text, compileQuery);
    return (root) =>
      explaining(place, () => query.find(this.scope.around(root), this.#budget).map(({ value }) => value));
  }

  /** A comparison as a JSONPath filter holds it, or a path that must give something but false, null and "". */
  condition(owner: string, field: string, text: string): (root: object) => boolean {
    if (!isComparison(text)) {
      const matchesIn = this.query(owner, field, text);
      return (root) => matchesIn(root).some((value) => value != null && value !== false && value !== "");
    }
    const place = `${owner}: ${field}`;
    const filter = this.#compile(place, `${FILTER_START}${text.trim()})]`, compileQuery, FILTER_START.length);
    return (root) =>
      explaining(place, () => filter.find([this.scope.around(root)], this.#budget), FILTER_START.length)
        .length > 0;
  }

  /** Whether a source, variable or mapping applies to the service. */
  guard(owner: string, { when, unless }: Guard): (service: KubeObject) => boolean {
    const needed = when === undefined ? () => true : this.condition(owner, "when", when);
    const barred = unless === undefined ? () => false : this.condition(owner, "unless", unless);
    return (service) => needed(this.visible(service)) && !barred(this.visible(service));
  }

  /** A value as a path would print it. */
  print(owner: string, value: unknown): string {
    return explaining(owner, () => printValue(value, this.#budget));
  }

  /** Counts text that was made from a path's result, which replacements could otherwise grow without bound. */
  charge(owner: string, length: number): void {
    explaining(owner, () => this.#budget.spend(1 + (length >> 3)));
  }

  visible(object: KubeObject): object {
    const visible = this.#visible.get(object) ?? visiblePart(object);
    this.#visible.set(object, visible);
    return visible;
  }

  #compile<T>(place: string, text: string, compile: (text: string) => T, offset = 0): T {
    const work = (): T => {
      // Parsing is work too, and a resource can hold a megabyte of paths.
      this.#budget.spend(text.length >> 1);
      return compile(text);
    };
    return explaining(place, work, offset);
  }

  #lookup(place: string, text: string, compile: (text: string) => Template, secretHint: string): Lookup {
    const template = this.#compile(place, text, compile);
    return (object) => {
      const root = this.scope.around(this.visible(object));
      const result = explaining(place, () => template.resolve(root, this.#budget));
      if (!result.missing) return result.text;
      const where = describeRef({ kind: object.kind, name: object.metadata.name });
      const fix = isSecret(object) ? secretHint : "wait for it to be set, correct the path, or set optional";
      return (
        this.scope.absenceBehind(result.missing.expression) ??
        new Absence("ValueNotFound", `in ${where}, ${result.missing.message}`, fix)
      );
    };
  }
}

/** Whether an operator stands outside all brackets and quotes. */
function isComparison(text: string): boolean {
  let depth = 0;
  for (const [token] of text.matchAll(/\\.|"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|[[\]!<>=]/gs)) {
    if (token === "[") depth++;
    else if (token === "]") depth--;
    else if (depth === 0 && "!<>=".includes(token)) return true;
  }
  return false;
}

/** `offset` is the length of what was put before the author's text, which positions must not count. */
function explaining<T>(place: string, work: () => T, offset = 0): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof JsonPathError)) throw error;
    const { kind, problem, position } = error;
    const { message } = new JsonPathError(kind, problem, position && Math.max(1, position - offset));
    const cause = `${place}: ${message}`;
    if (kind !== "limit") throw new NotReady("InvalidPath", cause);
    throw new NotReady("LimitExceeded", { cause, fix: "use fewer or narrower paths" });
  }
}
