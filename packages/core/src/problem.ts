import { describeDiagnosis, NotReady, type Diagnosis } from "@svcbind/kube";

/** What a NotReady says, without the weight of an error. */
export interface Problem {
  reason: string;
  message: string;
  /** The message in its parts, for `svcbind explain`. */
  diagnosis?: Diagnosis | undefined;
}

export function problemOf(reason: string, cause: string, fix?: string): Problem {
  const diagnosis = { cause, fix };
  return { reason, message: describeDiagnosis(diagnosis), diagnosis };
}

/** For `catch`: a NotReady becomes a value, and any other error goes on to be retried. */
export function asProblem(error: unknown): Problem {
  if (!(error instanceof NotReady)) throw error;
  return { reason: error.reason, message: error.message, diagnosis: error.diagnosis };
}

export function isProblem(value: object): value is Problem {
  return "reason" in value;
}
