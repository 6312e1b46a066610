/** Lines and columns count from 1. A column counts characters. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

/** A failure that does not know its place in the template yet. Its message must hold no data. */
export class Fault extends Error {
  constructor(
    problem: string,
    /** What to do about it. The message ends with it, after a semicolon. */
    readonly advice?: string,
  ) {
    super(advice ? `${problem}; ${advice}` : problem);
  }
}

/** A fault of passing one of the limits. */
export class LimitFault extends Fault {}

/** A template that cannot be parsed or rendered. The message never holds data, or text computed from it. */
export class TemplateError extends Error {
  override readonly name = "TemplateError";
  readonly line: number;
  readonly column: number;
  readonly limitExceeded: boolean;
  /** What to do about it, if that is known. The message ends with it, after a semicolon. */
  readonly advice?: string | undefined;

  constructor(fault: Fault, { line, column }: Position) {
    super(`line ${line}, column ${column}: ${fault.message}`);
    this.advice = fault.advice;
    this.line = line;
    this.column = column;
    this.limitExceeded = fault instanceof LimitFault;
  }
}

/** Runs `work`, and places a fault at the offset that `cursor` has reached by then. */
export function locating<T>(source: string, cursor: { readonly offset: number }, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    const lines = source.slice(0, cursor.offset).split("\n");
    const column = Array.from(lines.at(-1) ?? "").length + 1;
    throw new TemplateError(error, { line: lines.length, column });
  }
}

/** A piece of the template's own text, made short and printable for a message. */
export function excerpt(text: string, length = 80): string {
  return JSON.stringify(text.length > length ? `${text.slice(0, length)}…` : text);
}
