import { Absence } from "./absence.js";

/** The variables and parameters of one pass. Paths read them as fields, so they are never parsed as a path. */
export class Scope {
  readonly #variables: Record<string, unknown> = {};
  readonly #absences = new Map<string, Absence>();
  readonly #fields: object;

  constructor(
    hasVariables: boolean,
    readonly parameters: Readonly<Record<string, string>>,
  ) {
    // An object's own fields of these names stay visible to a mapper that uses neither.
    this.#fields = {
      ...(hasVariables && { variables: this.#variables }),
      ...(Object.keys(parameters).length > 0 && { parameters }),
    };
  }

  /** The object as a path sees it. */
  around(object: object): object {
    return { ...object, ...this.#fields };
  }

  has(name: string): boolean {
    return Object.hasOwn(this.#variables, name);
  }

  /** Gives the variable its value, or remembers why it has none. */
  set(name: string, value: unknown): void {
    if (value instanceof Absence) this.#absences.set(name, value);
    else this.#variables[name] = value;
  }

  /** Why an expression is missing, if that is for want of a variable's value. */
  absenceBehind(expression: string): Absence | undefined {
    const name = /^[$@]?\.variables\.(\w+)/.exec(expression)?.[1];
    return name === undefined || this.has(name) ? undefined : this.#absences.get(name);
  }
}
