import type { Matcher, RE2JS } from "re2js";
import { type Bytes, decode } from "../bytes.js";
import { Fault } from "../errors.js";
import { type Budget, enforce } from "../limits.js";
import { re2js } from "./libraries.js";

/** RE2 refuses counted repetitions that multiply to more. */
const MOST_REPETITIONS = 1000;
const STEPS_PER_INSTRUCTION = 40;
const STEPS_PER_UNICODE_CLASS = 30_000;
const STEPS_PER_FOLDED_RANGE = 500_000;

/** A pattern is paid for once in each budget, so that a loop can use it. */
const compiled = new WeakMap<Budget, Map<Bytes, RE2JS>>();

/**
 * The most that compiling can cost. The library cannot be interrupted, and a few bytes can be dear: `{1000}` copies
 * what it follows, `\pL` is hundreds of ranges, and `(?i)` visits every character of a range.
 */
function compilationSteps(pattern: Bytes): number {
  let size = pattern.length;
  let copies = 1;
  for (const [, afterGroup, least, most] of pattern.matchAll(/(?<=([)E])?)\{(\d+)(?:,(\d*))?\}/g)) {
    const count = Math.min(Math.max(Number(least), Number(most ?? 0)) + 1, MOST_REPETITIONS);
    if (afterGroup) copies = Math.min(copies * count, MOST_REPETITIONS);
    else size += 2 * count;
  }
  const unicodeClasses = pattern.match(/\\p/gi)?.length ?? 0;
  const wideRanges = /\(\?[a-zA-Z]*i/.test(pattern)
    ? (pattern.match(/-(\\x\{|[\x80-\xff])/g)?.length ?? 0)
    : 0;
  const instructions = size * copies;
  return (
    200 +
    instructions * STEPS_PER_INSTRUCTION +
    unicodeClasses * STEPS_PER_UNICODE_CLASS +
    wideRanges * STEPS_PER_FOLDED_RANGE
  );
}

function compile(pattern: Bytes, budget: Budget): RE2JS {
  const { RE2JS, RE2JSSyntaxException } = re2js.module;
  const known = compiled.get(budget) ?? new Map<Bytes, RE2JS>();
  compiled.set(budget, known);
  const earlier = known.get(pattern);
  if (earlier) return earlier;

  enforce("patternBytes", pattern.length);
  budget.spend(compilationSteps(pattern));
  try {
    const regex = RE2JS.compile(decode(pattern));
    known.set(pattern, regex);
    return regex;
  } catch (error) {
    if (!(error instanceof RE2JSSyntaxException)) throw error;
    // The description is one of the library's fixed phrases. The whole message quotes the pattern, which may be data.
    throw new Fault(`the regular expression is not valid RE2: ${error.getDescription()}`);
  }
}

/**
 * Searches one text for one pattern. A search takes linear time, but may read far beyond the match that it finds,
 * so many searches can take quadratic time together. The library therefore reads the text through a meter.
 */
export class Search {
  readonly #matcher: Matcher;
  readonly #budget: Budget;
  readonly #stepsPerByte: number;
  /** How far the running search has read. */
  #reached = 0;

  constructor(pattern: Bytes, text: Bytes, budget: Budget) {
    const regex = compile(pattern, budget);
    this.#budget = budget;
    // At each byte, every instruction may run, and may copy the positions of all groups.
    this.#stepsPerByte = (regex.programSize() / 3) * (1 + regex.groupCount() / 16);
    budget.spend(30 + text.length);
    const meter: ProxyHandler<number[]> = {
      get: (bytes, key) => {
        if (typeof key === "string") this.#read(Number(key));
        return bytes[key as keyof number[]];
      },
    };
    this.#matcher = regex.matcher(new Proxy([...Buffer.from(text, "latin1")], meter));
  }

  /** The first match at or after a position. It holds until the next call. */
  next(from: number): Matcher | undefined {
    this.#reached = from;
    this.#budget.spend(50 + 4 * this.#stepsPerByte);
    return this.#matcher.find(from) ? this.#matcher : undefined;
  }

  #read(position: number): void {
    this.#budget.spend(3);
    if (!(position > this.#reached)) return;
    this.#budget.spend((position - this.#reached) * this.#stepsPerByte);
    this.#reached = position;
  }
}
