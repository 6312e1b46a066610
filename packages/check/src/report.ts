import * as z from "zod";

export const STAGES = ["name", "connection", "tls", "login", "database"] as const;
export type Stage = (typeof STAGES)[number];

const failureSchema = z.object({
  /** "binding" comes before the others: there is nothing to try. */
  stage: z.enum(["binding", ...STAGES]),
  cause: z.string(),
  fix: z.string(),
  /** The server answered, and said no to these credentials. Only this makes the gate hold a change. */
  rejected: z.boolean(),
});

/** A Pod sends this back, so it is parsed like any other input. It never holds a password, a key or a URI. */
export const bindingReportSchema = z.object({
  name: z.string(),
  type: z.string().optional(),
  ok: z.boolean(),
  /** The entries that gave an address and were tried. After a failure, the last one is at fault. */
  checked: z.array(z.string()),
  host: z.string().optional(),
  port: z.int().optional(),
  account: z.string().optional(),
  database: z.string().optional(),
  version: z.string().optional(),
  encrypted: z.boolean().optional(),
  verified: z.boolean().optional(),
  certificateEnds: z.string().optional(),
  passed: z.array(z.enum(STAGES)),
  skipped: z.array(z.object({ stage: z.enum(STAGES), why: z.string() })),
  failure: failureSchema.optional(),
  notes: z.array(z.string()),
});

export const checkReportSchema = z.object({ ok: z.boolean(), bindings: z.array(bindingReportSchema) });

export type Failure = z.output<typeof failureSchema>;
export type BindingReport = z.output<typeof bindingReportSchema>;
export type CheckReport = z.output<typeof checkReportSchema>;

export function summarise(bindings: BindingReport[]): CheckReport {
  return { ok: bindings.every(({ ok }) => ok), bindings };
}

export function unusable(name: string, cause: string, fix: string): BindingReport {
  const failure = { stage: "binding", cause, fix, rejected: false } as const;
  return { name, ok: false, checked: [], passed: [], skipped: [], failure, notes: [] };
}
