import { execute } from "./evaluate/execute.js";
import { locating } from "./errors.js";
import { Budget } from "./limits.js";
import { parse } from "./syntax/parser.js";
import type { Dict } from "./values.js";

const PARSE_STEPS_PER_CHARACTER = 12;

/** What `templateData` gives. */
export type TemplateData = Dict;

export interface Template {
  /** Throws `TemplateError`. Renders that are given the same budget are bounded together. */
  render(data: TemplateData, budget?: Budget): Uint8Array;
}

/** Throws `TemplateError`. */
export function compile(source: string): Template {
  const program = parse(source);
  return {
    render(data, budget = new Budget()) {
      // Each render pays for the parse, so that a cache cannot change whether a limit is reached.
      locating(source, { offset: 0 }, () => budget.spend(PARSE_STEPS_PER_CHARACTER * source.length));
      return Buffer.from(execute(source, program, data.copy(), budget), "latin1");
    },
  };
}
