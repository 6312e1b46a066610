import { LimitFault } from "./errors.js";

export const limits = Object.freeze({
  /** Bytes in one template. */
  sourceBytes: 256 * 1024,
  /** Depth of blocks and parentheses in a template, and of lists and maps in a value. */
  nesting: 100,
  /** Template calls and blocks that are open at once while rendering. */
  recursion: 10_000,
  /** Work, for all that shares one budget. A step is one simple operation, or eight bytes read or written. */
  steps: 4_000_000,
  /** Size of one intermediate string, list or map. */
  valueBytes: 4 * 1024 * 1024,
  /** A width or precision in `printf`. Go's own bound. */
  padding: 1_000_000,
  /** Bytes in one regular expression. */
  patternBytes: 4096,
  /** Output, for all that shares one budget. A Secret holds no more. */
  outputBytes: 1024 * 1024,
});

type Limit = keyof typeof limits;

const BYTES_PER_STEP = 8;

const refusals: Record<Limit, (most: string) => string> = {
  sourceBytes: (most) => `the template is larger than the source size limit of ${most} bytes`,
  nesting: (most) => `this is nested deeper than the nesting limit of ${most} levels`,
  recursion: (most) => `template calls and blocks go deeper than the recursion limit of ${most} levels`,
  steps: (most) => `the templates need more work than the step limit of ${most} steps`,
  valueBytes: (most) => `a value is larger than the value size limit of ${most} bytes`,
  padding: (most) => `a width or precision is larger than the padding limit of ${most}`,
  patternBytes: (most) => `a regular expression is larger than the pattern size limit of ${most} bytes`,
  outputBytes: (most) => `the output is larger than the output size limit of ${most} bytes`,
};

/** The refusal leaves `amount` out, because it may be computed from data. */
export function enforce(limit: Limit, amount: number): void {
  if (amount > limits[limit]) throw new LimitFault(refusals[limit](String(limits[limit])));
}

/** The work and output that are left. Renders that share a budget are bounded together. */
export class Budget {
  #steps = 0;
  #output = 0;

  spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > limits.steps) enforce("steps", this.#steps);
  }

  /** Pays for one pass over so many bytes. */
  scan(bytes: number): void {
    this.spend(1 + Math.floor(bytes / BYTES_PER_STEP));
  }

  /** Pays for a value of this size, before it is built. */
  allocate(bytes: number): void {
    enforce("valueBytes", bytes);
    this.scan(bytes);
  }

  /** Pays for output. */
  emit(bytes: number): void {
    this.#output += bytes;
    enforce("outputBytes", this.#output);
    this.scan(bytes);
  }
}
