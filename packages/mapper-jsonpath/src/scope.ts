import { Absence } from "./absence.js";
import { remembering } from "./remembering.js";

const VARIABLE = /(?:\.variables\.|\$)(\w+)/g;
const variablesIn = remembering((text) => [...text.matchAll(VARIABLE)].map(([, name]) => name!));

/**
 * The variables and parameters of one run. Paths read them as fields, so they are never parsed as a path.
 * A variable that comes from a Secret's data is private: only a path that names it sees it, and no name,
 * key or message does.
 */
export class Scope {
  readonly #all: Record<string, unknown> = {};
  readonly #public: Record<string, unknown> = {};
  readonly #privateNames = new Set<string>();
  readonly #absences = new Map<string, Absence>();
  readonly #publicViews = new Map<object, object>();
  readonly #privateViews = new Map<object, object>();

  constructor(
    private readonly hasVariables: boolean,
    readonly parameters: Readonly<Record<string, string>>,
  ) {}

  /** The object as a path sees it. Its own fields of these names stay visible to a mapper that uses neither. */
  around(object: object, withPrivate: boolean): object {
    const hasParameters = Object.keys(this.parameters).length > 0;
    if (!this.hasVariables && !hasParameters) return object;
    const views = withPrivate ? this.#privateViews : this.#publicViews;
    const view = views.get(object) ?? {
      ...object,
      ...(this.hasVariables && { variables: withPrivate ? this.#all : this.#public }),
      ...(hasParameters && { parameters: this.parameters }),
    };
    views.set(object, view);
    return view;
  }

  namesPrivate(text: string): boolean {
    return this.#privateNames.size > 0 && variablesIn(text).some((name) => this.#privateNames.has(name));
  }

  has(name: string): boolean {
    return Object.hasOwn(this.#all, name);
  }

  /** Gives the variable its value, or remembers why it has none. */
  set(name: string, value: unknown, isPrivate: boolean): void {
    if (value instanceof Absence) {
      // An entry that is missing says more than the absence of whatever was tried after it.
      if (this.#absences.get(name)?.reason !== "EntryNotFound") this.#absences.set(name, value);
      return;
    }
    this.#all[name] = value;
    if (isPrivate) this.#privateNames.add(name);
    else this.#public[name] = value;
  }

  /** Why an expression is missing, if that is for want of a variable's value. */
  absenceBehind(expression: string, withPrivate: boolean): Absence | undefined {
    const name = /^[$@]?\.variables\.(\w+)/.exec(expression)?.[1];
    if (name === undefined) return undefined;
    if (!this.has(name)) return this.#absences.get(name);
    if (withPrivate || !this.#privateNames.has(name)) return undefined;
    const cause = `the variable ${name} comes from a Secret's data`;
    return new Absence("ValueNotFound", cause, "use it in entries only, and not in a name, key or message");
  }
}
