import * as z from "zod";
import { NotReady } from "../errors.js";

export interface Rule<T> {
  /** For the API server, in CEL over `self`. */
  cel: string;
  /** The same test for where there is no API server. */
  holds(value: T): boolean;
  message: string;
}

/** Adds a rule that both the CRD and the schema enforce. A plain `.refine` would never reach the CRD. */
export function withRule<Schema extends z.ZodType>(schema: Schema, rule: Rule<z.output<Schema>>): Schema {
  const meta = schema.meta();
  const earlier = (meta?.["x-kubernetes-validations"] ?? []) as unknown[];
  return schema
    .refine((value) => rule.holds(value), rule.message)
    .meta({ ...meta, "x-kubernetes-validations": [...earlier, { rule: rule.cel, message: rule.message }] });
}

/** `spec.mappings[0].name` */
export function formatFieldPath(path: readonly PropertyKey[]): string {
  return z.core.toDotPath(path);
}

/** The spec with its defaults. Throws NotReady (`InvalidSpec`). Never write the result back: it lacks unknown fields. */
export function parseSpec<Schema extends z.ZodType>(schema: Schema, spec: unknown): z.output<Schema> {
  const result = schema.safeParse(spec);
  if (result.success) return result.data;
  const problems = result.error.issues.map(
    ({ path, message }) => `${formatFieldPath(["spec", ...path])}: ${message}`,
  );
  throw new NotReady("InvalidSpec", problems.join("; "));
}
