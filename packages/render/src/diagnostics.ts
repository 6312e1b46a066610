import { formatFieldPath, StartupError } from "@svcbind/kube";

export type FieldPath = readonly (string | number)[];

export interface Place {
  file: string;
  line?: number | undefined;
  path?: FieldPath;
}

/** Takes a remark about input that is accepted all the same. */
export type Warn = (message: string) => void;

const MAX_FIELD_LENGTH = 200;

/** `app.yaml:12: spec.service: message` */
export function located({ file, line, path = [] }: Place, message: string): string {
  const field = formatFieldPath(path).slice(0, MAX_FIELD_LENGTH);
  return [line ? `${file}:${line}` : file, field, message].filter(Boolean).join(": ");
}

/** Input that cannot be used. Any value may be a password, so no message quotes one. */
export class InputError extends StartupError {
  constructor(place: Place, message: string) {
    super(located(place, message));
  }
}

/** The cause in an error of `node:fs`, without its code, call and path. */
export function systemCause(error: unknown): string {
  const cause = error instanceof Error && "syscall" in error && /^\w+: ([^,]+)/.exec(error.message)?.[1];
  if (!cause) throw error;
  return cause;
}
