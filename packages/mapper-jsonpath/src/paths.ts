import {
  Budget,
  compilePath,
  compileQuery,
  compileTemplate,
  JsonPathError,
  printValue,
} from "@svcbind/jsonpath";
import { NotReady, type KubeObject } from "@svcbind/mapper-sdk";
import { describeRef, isSecret, visiblePart } from "@svcbind/mapper-sdk/internal";
import { Absence } from "./absence.js";
import type { Advice } from "./advice.js";
import { isLike, parseCondition, type Clause } from "./conditions.js";
import { remembering } from "./remembering.js";
import type { Scope } from "./scope.js";
import { expandExpression, expandPath, expandTemplate } from "./shorthand.js";
import type { Guard } from "./spec.js";

/** Gives the text that a path prints for an object. */
export type Lookup = (object: KubeObject) => string | Absence;

/** A compiled path holds no state, and each run pays for it even if it was remembered. */
const COMPILERS = {
  path: remembering(compilePath),
  template: remembering(compileTemplate),
  query: remembering(compileQuery),
};
type Compiled<Syntax extends keyof typeof COMPILERS> = ReturnType<(typeof COMPILERS)[Syntax]>;

const alternativesIn = remembering((text) => parseCondition(expandExpression(text)));

const FILTER_START = "[?(";
const SECRET_HINTS = {
  value: "a path never sees a Secret's data, so read its entries with key",
  name: "names and keys are never computed from a Secret's data",
};

/** The paths of one mapper resource in one run. They share a budget, so many cost no more than one. */
export class Paths {
  readonly #budget = new Budget();
  readonly #visible = new Map<KubeObject, object>();

  constructor(
    private readonly scope: Scope,
    private readonly advice: Advice,
  ) {}

  /** For `path`, in which `.a.b` means `{.a.b}`. */
  path(owner: string, text: string): Lookup {
    return this.#lookup(`${owner}: path`, expandPath(text), "path", "value");
  }

  /** For `default`, in which text with no braces is literal. */
  default(owner: string, text: string): Lookup {
    return this.#lookup(`${owner}: default`, expandTemplate(text), "template", "value");
  }

  /** For a name, a key or a message, none of which sees a Secret's data. Text with no braces is literal. */
  template(owner: string, field: string, text: string): Lookup {
    return this.#lookup(`${owner}: ${field}`, expandTemplate(text), "template", "name");
  }

  /** Gives the matches of one expression as values, not as text. */
  query(owner: string, field: string, text: string): (root: object) => unknown[] {
    const place = `${owner}: ${field}`;
    const query = this.#compile(place, expandPath(text), "query");
    return (root) =>
      explaining(place, () => query.find(this.#around(root, text), this.#budget).map(({ value }) => value));
  }

  /** For the name of an item: the first match of an expression, or the text of a template. */
  label(owner: string, field: string, text: string): (item: object) => unknown {
    if (!text.includes("{")) {
      const matchesIn = this.query(owner, field, text);
      return (item) => matchesIn(item)[0];
    }
    const place = `${owner}: ${field}`;
    const template = this.#compile(place, expandTemplate(text), "template");
    return (item) => {
      const result = explaining(place, () => template.resolve(this.#around(item, text), this.#budget));
      return result.missing ? undefined : result.text;
    };
  }

  condition(owner: string, field: string, text: string): (root: object) => boolean {
    const alternatives = alternativesIn(text).map((clauses) =>
      clauses.map((clause) => ({ isNegated: clause.isNegated, test: this.#clause(owner, field, clause) })),
    );
    return (root) =>
      alternatives.some((clauses) => clauses.every(({ isNegated, test }) => test(root) !== isNegated));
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

  /** A comparison as a JSONPath filter holds it, a pattern, or a path that must give something but false, null and "". */
  #clause(owner: string, field: string, clause: Clause): (root: object) => boolean {
    const { text } = clause;
    if (clause.kind === "comparison") {
      const place = `${owner}: ${field}`;
      const offset = FILTER_START.length - clause.offset;
      const filter = this.#compile(place, `${FILTER_START}${text})]`, "query", offset);
      return (root) =>
        explaining(place, () => filter.find([this.#around(root, text)], this.#budget), offset).length > 0;
    }
    const matchesIn = this.query(owner, field, text);
    if (clause.kind !== "like") {
      return (root) => matchesIn(root).some((value) => value != null && value !== false && value !== "");
    }
    return (root) =>
      matchesIn(root).some((value) => {
        if (typeof value !== "string") return false;
        this.charge(owner, (value.length * clause.pattern.length) >> 3);
        return isLike(value, clause.pattern);
      });
  }

  #around(root: object, text: string): object {
    return this.scope.around(root, this.scope.namesPrivate(text));
  }

  #compile<Syntax extends keyof typeof COMPILERS>(
    place: string,
    text: string,
    syntax: Syntax,
    offset = 0,
  ): Compiled<Syntax> {
    const work = (): Compiled<Syntax> => {
      // Parsing is work too, and a resource can hold a megabyte of paths.
      this.#budget.spend(text.length >> 1);
      return COMPILERS[syntax](text) as Compiled<Syntax>;
    };
    return explaining(place, work, offset);
  }

  #lookup(place: string, text: string, syntax: "path" | "template", use: keyof typeof SECRET_HINTS): Lookup {
    const template = this.#compile(place, text, syntax);
    return (object) => {
      const withPrivate = use === "value" && this.scope.namesPrivate(text);
      const root = this.scope.around(this.visible(object), withPrivate);
      const result = explaining(place, () => template.resolve(root, this.#budget));
      if (!result.missing) return result.text;
      const where = describeRef({ kind: object.kind, name: object.metadata.name });
      const fix = isSecret(object) ? SECRET_HINTS[use] : this.advice.value;
      return (
        this.scope.absenceBehind(result.missing.expression, withPrivate) ??
        new Absence("ValueNotFound", `in ${where}, ${result.missing.message}`, fix)
      );
    };
  }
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
