// A plugin may bring its own copy of this package, which `instanceof` alone would not recognise.
const NOT_READY = Symbol.for("svcbind.NotReady");

/** What is wrong and what to do about it, kept apart so that a report can show each by itself. */
export interface Diagnosis {
  cause: string;
  fix?: string | undefined;
}

/** A diagnosis as one sentence, for the message of a condition. */
export function describeDiagnosis({ cause, fix }: Diagnosis): string {
  return fix ? `${cause}; ${fix}` : cause;
}

/**
 * A person or another resource must act. The reason and message go into the Ready condition, so the
 * message names the object and the fix, and never a Secret's value. Any other error is retried.
 */
export class NotReady extends Error {
  override readonly name: string = "NotReady";
  /** A plain message counts as a cause with no fix. */
  readonly diagnosis: Diagnosis;

  constructor(
    readonly reason: string,
    message: string | Diagnosis,
  ) {
    const diagnosis = typeof message === "object" ? message : { cause: message };
    super(describeDiagnosis(diagnosis));
    this.diagnosis = diagnosis;
    Object.defineProperty(this, NOT_READY, { value: true });
  }

  static override [Symbol.hasInstance](value: unknown): boolean {
    if (this !== NotReady) return super[Symbol.hasInstance](value);
    return value instanceof Error && NOT_READY in value;
  }
}

/** The API server answered with a failure. */
export class ApiError extends Error {
  override readonly name: string = "ApiError";

  constructor(
    readonly status: number,
    readonly reason: string,
    message: string,
  ) {
    super(message);
  }
}

/** No whole answer came. A write may have happened all the same. */
export class ConnectionError extends Error {
  override readonly name: string = "ConnectionError";
}

/** A kind's first list has not come yet. If that is a failure, its informer logs it, once for all who wait. */
export class StillListing extends ConnectionError {}

/** The command cannot go on, and its message is all that the user needs to see. */
export class StartupError extends Error {
  override readonly name: string = "StartupError";
}

export function hasStatus(error: unknown, ...statuses: number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.status);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
