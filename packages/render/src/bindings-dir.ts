import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";
import { entryNameSchema } from "@svcbind/mapper-sdk";
import * as z from "zod";
import type { BindingFiles } from "./binding-files.js";
import { InputError, systemCause } from "./diagnostics.js";

/** Lists what was written, so that a later run removes only that. No binding's directory has an underscore. */
export const LEDGER = ".svcbind_files.json";

const segment = z.string().regex(/^(?!\.\.?$)[-.\w]+$/);

// Users' folders hold this format, so every later release must read it.
const ledgerSchema = z.object({
  version: z.literal(1),
  directories: z.array(z.object({ name: segment, files: z.array(entryNameSchema) })),
});

type Ledger = Map<string, string[]>;

function refuse(file: string, message: string): never {
  throw new InputError({ file }, message);
}

/** Whether something is there. Refuses a link, and whatever else is not of the wanted sort. */
function exists(path: string, sort: "file" | "folder"): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats?.isSymbolicLink())
    refuse(
      path,
      "is a symbolic link, and nothing is written through one; remove it, or choose another --bindings-dir",
    );
  if (stats && !(sort === "file" ? stats.isFile() : stats.isDirectory()))
    refuse(path, `is not a ${sort}; move it away`);
  return stats !== undefined;
}

function readLedger(path: string): Ledger {
  if (!exists(path, "file")) return new Map();
  const text = readFileSync(path, "utf8");
  try {
    return new Map(ledgerSchema.parse(JSON.parse(text)).directories.map(({ name, files }) => [name, files]));
  } catch {
    return refuse(path, "is damaged; delete it and the bindings' folders beside it");
  }
}

/** `wx` fails on a link, and a new file cannot have an older one's permissions or hard links. */
function create(path: string, content: string | Buffer): void {
  writeFileSync(path, content, { flag: "wx", mode: 0o600 });
}

function writeLedger(path: string, ledger: Ledger): void {
  const directories = [...ledger].map(([name, files]) => ({ name, files }));
  const draft = `${path}.new`;
  rmSync(draft, { force: true });
  create(draft, `${JSON.stringify({ version: 1, directories })}\n`);
  renameSync(draft, path);
}

function synchronise(root: string, { directories, broken }: BindingFiles): void {
  const isUnused = !exists(root, "folder") || readdirSync(root).length === 0;
  const ledgerPath = join(root, LEDGER);
  const before = readLedger(ledgerPath);
  const after: Ledger = new Map([...before].filter(([name]) => broken.has(name)));
  for (const [name, files] of directories)
    after.set(
      segment.parse(name),
      [...files.keys()].map((file) => segment.parse(file)),
    );
  const touched = [...new Set([...before.keys(), ...after.keys()])].filter(
    (name) => directories.has(name) || !after.has(name),
  );

  // All is checked before anything changes.
  const during = new Map(after);
  for (const name of touched) {
    const ours = before.get(name) ?? [];
    const files = [...new Set([...ours, ...(after.get(name) ?? [])])];
    during.set(name, files);
    const folder = join(root, name);
    if (!exists(folder, "folder")) continue;
    const foreign = "was not written by svcbind; move it away, or choose another --bindings-dir";
    if (!before.has(name) && readdirSync(folder).length > 0) refuse(folder, foreign);
    for (const file of files)
      if (exists(join(folder, file), "file") && !ours.includes(file)) refuse(join(folder, file), foreign);
  }

  mkdirSync(root, { recursive: true, mode: 0o700 });
  if (isUnused) chmodSync(root, 0o700);
  // If this run is cut short, the next one must know all that it may have written.
  writeLedger(ledgerPath, during);
  for (const name of touched) {
    const folder = join(root, name);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    chmodSync(folder, 0o700);
    for (const file of before.get(name) ?? []) rmSync(join(folder, file), { force: true });
    for (const [file, content] of directories.get(name) ?? []) create(join(folder, file), content);
    if (after.has(name)) continue;
    if (readdirSync(folder).length === 0) rmdirSync(folder);
    else after.set(name, []);
  }
  writeLedger(ledgerPath, after);
}

/** Makes `root` hold these bindings, for the owner alone. It removes and replaces only what it wrote before. */
export function writeBindingsDir(root: string, files: BindingFiles): void {
  try {
    // Resolving drops a final slash, with which `lstat` would follow a link.
    synchronise(resolve(root), files);
  } catch (error) {
    const cause = systemCause(error);
    refuse((error as NodeJS.ErrnoException).path ?? root, cause);
  }
}
