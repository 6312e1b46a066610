import { Builder, type Bytes, encodeRune, runeAt, runeSize } from "../bytes.js";
import { type Budget, enforce } from "../limits.js";
import { integerOf, printable, typeName, type Value } from "../values.js";
import { type Directive, plainDirective } from "./directive.js";
import { display, writeOperand } from "./print.js";

const FLAGS = new Map<string | undefined, "plus" | "minus" | "sharp" | "space" | "zero">([
  ["+", "plus"],
  ["-", "minus"],
  ["#", "sharp"],
  [" ", "space"],
  ["0", "zero"],
]);
const DIGITS = /\d+/y;

/** Go's `Sprintf`. As there, a mistake in the format is reported in the output, such as `%!d(string=a)`. */
export function printf(format: Bytes, args: readonly Value[], budget: Budget): Bytes {
  return new Formatter(format, args, new Builder(budget)).run();
}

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
    if (!this.#reordered && this.#nextArgument < this.args.length) this.#extraArguments();
    return out.finish();
  }

  #extraArguments(): void {
    let separator = "%!(EXTRA ";
    for (const value of this.args.slice(this.#nextArgument)) {
      this.out.write(separator + (value === null ? "" : `${typeName(value)}=`));
      this.out.write(display(value, this.out.budget));
      separator = ", ";
    }
    this.out.write(")");
  }

  #directive(): void {
    const { format, out } = this;
    out.budget.spend(5);
    const directive = this.#modifiers();
    if (this.#position >= format.length) return out.write("%!(NOVERB)");
    const rune = runeAt(format, this.#position);
    this.#position += runeSize(rune);
    const verb = encodeRune(rune);

    const value = this.args[this.#nextArgument];
    if (verb === "%") return out.write("%");
    if (this.#badIndex) return out.write(`%!${verb}(BADINDEX)`);
    if (value === undefined) return out.write(`%!${verb}(MISSING)`);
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
      if (width === undefined) this.out.write("%!(BADWIDTH)");
      else directive.width = Math.abs(width);
      if (width !== undefined && width < 0) directive.minus = true;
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
        if (precision === undefined || precision < 0) this.out.write("%!(BADPREC)");
        else directive.precision = precision;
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
