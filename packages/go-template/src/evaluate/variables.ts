import type { Result } from "../absence.js";
import { excerpt, Fault } from "../errors.js";
import type { Budget } from "../limits.js";

export interface Variable {
  readonly name: string;
  value: Result;
  /** Whether the value comes from the template's literals alone. */
  literal: boolean;
}

/** The stack of variables. A template sees none of its caller's. */
export class Variables {
  readonly #stack: Variable[] = [];
  readonly #budget: Budget;
  /** Where the variables of the running template start. */
  base = 0;

  constructor(budget: Budget) {
    this.#budget = budget;
  }

  get height(): number {
    return this.#stack.length;
  }

  truncate(height: number): void {
    while (this.#stack.length > height) this.#stack.pop();
  }

  declare(name: string, value: Result, literal: boolean): void {
    this.#budget.spend(2);
    this.#stack.push({ name, value, literal });
  }

  /** Whether an assignment runs can depend on data, so the result is never literal. */
  assign(name: string, value: Result): void {
    const variable = this.find(name);
    variable.value = value;
    variable.literal = false;
  }

  find(name: string): Variable {
    for (let index = this.#stack.length - 1; index >= this.base; index--) {
      const variable = this.#stack[index];
      if (variable?.name !== name) continue;
      this.#budget.scan((this.#stack.length - index) * (name.length + 1));
      return variable;
    }
    throw new Fault(`undefined variable ${excerpt(name)}`);
  }
}
