import type { Failure, Stage } from "../report.js";

/** Ends a check. Its words are ours, so they hold no value. */
export class StageFailed extends Error {
  readonly failure: Failure;

  constructor(stage: Stage, cause: string, fix: string, rejected = false) {
    super(cause);
    this.failure = { stage, cause, fix, rejected };
  }
}

/** `code` is the server's own name for the refusal. */
export function loginRejected(code: string | number): StageFailed {
  const fix = "correct the account or password in the source Secret, or set that password on the server";
  return new StageFailed("login", `the server rejects the account or its password (${code})`, fix, true);
}

/** `noun` is what this type calls a database. `atLogin` is for a server that refuses the login itself over it. */
export function databaseRefused(noun: string, code: string | number, atLogin = false): StageFailed {
  const cause = `the ${noun} does not exist, or the account may not use it (${code})`;
  return new StageFailed("database", cause, `create the ${noun} and grant it, or correct its name`, atLogin);
}

export function tlsRequired(): StageFailed {
  const fix = "turn TLS on in the binding, and give it the server's authority as ca.crt";
  return new StageFailed("tls", "the server requires TLS, and the binding does not use it", fix);
}

export function wrongProtocol(stage: Stage): StageFailed {
  return new StageFailed(stage, "what answers is not a server of this type", "correct the port, or the type");
}

/** The code that Node or a driver gave an error, or the error that caused it. */
export function codeOf(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  const { code } = error as { code?: string | number };
  return code === undefined ? codeOf(error.cause) : String(code);
}
