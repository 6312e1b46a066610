import { Builder, type Bytes, encodeRune, runeAt, runeSize } from "../bytes.js";
import { Fault } from "../errors.js";
import { type Budget, enforce } from "../limits.js";
import { integerOf, printable, type Value } from "../values.js";
import { type Directive, plainDirective } from "./directive.js";
import { writeOperand } from "./print.js";

const FLAGS = new Map<string | undefined, "plus" | "minus" | "sharp" | "space" | "zero">([
  ["+", "plus"],
  ["-", "minus"],
  ["#", "sharp"],
  [" ", "space"],
  ["0", "zero"],
]);
const DIGITS = /\d+/y;

/** Go's `Sprintf`. Go reports a mistake in its output, as `%!d(string=a)`. That would be stored, so this fails. */
export function printf(format: Bytes, args: readonly Value[], budget: Budget): Bytes {
  return new Formatter(format, args, new Builder(budget)).run();
}

const LITERAL_PERCENT = "write %% for a percent sign";

const mistake = (flaw: string, advice?: string): Fault => new Fault(`the format of printf ${flaw}`, advice);

class Formatter {
  #position = 0;
  #nextArgument = 0;
  /** Whether the current directive has an index such as `[2]`, and whether it is unusable. */
  #reordered = false;
  #badIndex = false;

  constructor(
    private readonly format: Bytes,
    private readonly args: readonly Value[],
    private readonly out: Builder,
  ) {}

  run(): Bytes {
    const { format, out } = this;
    while (this.#position < format.length) {
      const percent = format.indexOf("%", this.#position);
      out.write(format.slice(this.#position, percent < 0 ? undefined : percent));
      if (percent < 0) break;
      this.#position = percent + 1;
      this.#directive();
    }
    if (!this.#reordered && this.#nextArgument < this.args.length)
      throw mistake("has fewer verbs than arguments");
    return out.finish();
  }

  #directive(): void {
    const { format, out } = this;
    out.budget.spend(5);
    const directive = this.#modifiers();
    if (this.#position >= format.length) throw mistake("ends in a % with no verb", LITERAL_PERCENT);
    const rune = runeAt(format, this.#position);
    this.#position += runeSize(rune);
    const verb = encodeRune(rune);

    const value = this.args[this.#nextArgument];
    if (verb === "%") return out.write("%");
    if (this.#badIndex) throw mistake("has an index that names no argument");
    if (value === undefined) throw mistake("has more verbs than arguments", LITERAL_PERCENT);
    this.#nextArgument++;
    directive.verb = verb;
    if (verb === "v" || verb === "w") {
      directive.goSyntax = directive.sharp;
      directive.sharp = directive.plus = false;
    }
    return writeOperand(out, verb === "T" ? value : printable(value), directive);
  }

  /** Reads what stands between the `%` and the verb. */
  #modifiers(): Directive {
    const directive = plainDirective();
    this.#badIndex = false;
    for (let flag; (flag = FLAGS.get(this.format[this.#position])); this.#position++) {
      this.out.budget.spend(1);
      directive[flag] = true;
    }

    let indexed = this.#index();
    if (this.#accept("*")) {
      const width = this.#starArgument();
      if (width === undefined) throw mistake("has a * for a width, and no int for it");
      directive.width = Math.abs(width);
      if (width < 0) directive.minus = true;
      indexed = false;
    } else {
      directive.width = this.#number();
      if (indexed && directive.width !== undefined) this.#badIndex = true;
    }

    if (this.#position + 1 < this.format.length && this.#accept(".")) {
      if (indexed) this.#badIndex = true;
      indexed = this.#index();
      if (this.#accept("*")) {
        const precision = this.#starArgument();
        if (precision === undefined || precision < 0)
          throw mistake("has a * for a precision, and no int of 0 or more for it");
        directive.precision = precision;
        indexed = false;
      } else {
        directive.precision = this.#number() ?? 0;
      }
    }
    if (!indexed) this.#index();
    enforce("padding", Math.max(directive.width ?? 0, directive.precision ?? 0));
    return directive;
  }

  #accept(character: string): boolean {
    const found = this.format[this.#position] === character;
    if (found) this.#position++;
    return found;
  }

  #number(): number | undefined {
    DIGITS.lastIndex = this.#position;
    const digits = DIGITS.exec(this.format)?.[0];
    if (digits === undefined) return undefined;
    this.#position += digits.length;
    return Number(digits);
  }

  #starArgument(): number | undefined {
    if (this.#nextArgument >= this.args.length) return undefined;
    const value = integerOf(this.args[this.#nextArgument++]);
    return value === undefined ? undefined : Number(value);
  }

  /** Reads an index such as `[2]`, and says whether a well-formed one was there. */
  #index(): boolean {
    if (!this.#accept("[")) return false;
    this.#reordered = true;
    const start = this.#position;
    const close = start + 1 < this.format.length ? this.format.indexOf("]", start) : -1;
    this.out.budget.scan((close < 0 ? this.format.length : close) - start);
    const index = close < 0 ? undefined : this.#number();
    const isWellFormed = index !== undefined && this.#position === close;
    if (close >= 0) this.#position = close + 1;

    if (isWellFormed && index >= 1 && index <= this.args.length) this.#nextArgument = index - 1;
    else this.#badIndex = true;
    return isWellFormed;
  }
}
