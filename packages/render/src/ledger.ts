import { readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { entryNameSchema } from "@svcbind/mapper-sdk";
import * as z from "zod";
import { create, exists, refuse } from "./private-files.js";

/**
 * Lists the files that were written to a binding's folder, so that a later run removes only those. It cannot lie
 * in the root, where clients take every name for a binding. In a binding's folder they skip names that begin with
 * two dots, because Kubernetes keeps its own files there under such names. No entry can be named so.
 */
export const LEDGER = "..svcbind_files.json";

/** Version 0.1.0 kept one ledger for all bindings, in the root. */
export const ROOT_LEDGER = ".svcbind_files.json";

export const pathSegment = z.string().regex(/^(?!\.\.?$)[-.\w]+$/);

// Users' folders hold these formats, so every later release must read them.
const ledgerSchema = z.object({ version: z.literal(1), files: z.array(entryNameSchema) });
const rootLedgerSchema = z.object({
  version: z.literal(1),
  directories: z.array(z.object({ name: pathSegment, files: z.array(entryNameSchema) })),
});

function read<T>(path: string, schema: z.ZodType<T>, fix: string): T | undefined {
  if (!exists(path, "file")) return undefined;
  const text = readFileSync(path, "utf8");
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return refuse(path, `is damaged; ${fix}`);
  }
}

/** The files that earlier runs wrote under `root`, by the name of their folder. */
export function readLedgers(root: string): Map<string, string[]> {
  const old = read(
    join(root, ROOT_LEDGER),
    rootLedgerSchema,
    "delete it and the bindings' folders beside it",
  );
  const written = new Map(old?.directories.map(({ name, files }) => [name, files]));
  for (const entry of readdirSync(root, { withFileTypes: true })) {
    if (!entry.isDirectory() || !/^[a-z0-9.-]+$/.test(entry.name)) continue;
    const ledger = read(join(root, entry.name, LEDGER), ledgerSchema, "delete the folder that holds it");
    if (ledger) written.set(entry.name, [...new Set([...(written.get(entry.name) ?? []), ...ledger.files])]);
  }
  return written;
}

export function writeLedger(folder: string, files: readonly string[]): void {
  const draft = join(folder, `${LEDGER}.new`);
  rmSync(draft, { force: true });
  create(draft, `${JSON.stringify({ version: 1, files })}\n`);
  renameSync(draft, join(folder, LEDGER));
}

/** Whether a folder holds anything besides its ledger, or a draft of it. */
export function holdsFiles(folder: string): boolean {
  return readdirSync(folder).some((name) => !name.startsWith(LEDGER));
}
