import { chmodSync, mkdirSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import type { BindingFiles, Files } from "./binding-files.js";
import { systemCause } from "./diagnostics.js";
import { holdsFiles, LEDGER, pathSegment, readLedgers, ROOT_LEDGER, writeLedger } from "./ledger.js";
import { create, exists, refuse } from "./private-files.js";

/** One binding's folder. */
interface Change {
  folder: string;
  /** What earlier runs wrote there. Undefined if the folder is not ours. */
  written: string[] | undefined;
  /** Undefined if the binding is gone. */
  wanted: Files | undefined;
}

const FOREIGN = "was not written by svcbind; move it away, or choose another --bindings-dir";

const namesIn = ({ written = [], wanted }: Change): string[] => [
  ...new Set([...written, ...(wanted?.keys() ?? [])]),
];

function check(change: Change): void {
  const { folder, written } = change;
  const names = namesIn(change).map((name) => pathSegment.parse(name));
  if (!exists(folder, "folder")) return;
  if (!written && holdsFiles(folder)) refuse(folder, FOREIGN);
  for (const name of names) {
    if (exists(join(folder, name), "file") && !written?.includes(name)) refuse(join(folder, name), FOREIGN);
  }
}

function apply(change: Change): void {
  const { folder, written = [], wanted } = change;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  chmodSync(folder, 0o700);
  // If this run is cut short, the next one must know all that it may have written.
  writeLedger(folder, namesIn(change));
  for (const name of written) rmSync(join(folder, name), { force: true });
  for (const [name, content] of wanted ?? []) create(join(folder, name), content);
  writeLedger(folder, [...(wanted?.keys() ?? [])]);
  if (wanted || holdsFiles(folder)) return;
  rmSync(join(folder, LEDGER));
  rmdirSync(folder);
}

function synchronise(root: string, { directories, broken }: BindingFiles): void {
  const isUnused = !exists(root, "folder") || readdirSync(root).length === 0;
  const written = isUnused ? new Map<string, string[]>() : readLedgers(root);
  const changes: Change[] = [];
  const kept: Change[] = [];
  for (const name of new Set([...written.keys(), ...directories.keys()])) {
    const folder = join(root, pathSegment.parse(name));
    const change = { folder, written: written.get(name), wanted: directories.get(name) };
    if (change.wanted || !broken.has(name)) changes.push(change);
    else if (exists(folder, "folder")) kept.push(change);
  }
  // All is checked before anything changes.
  changes.forEach(check);

  mkdirSync(root, { recursive: true, mode: 0o700 });
  if (isUnused) chmodSync(root, 0o700);
  changes.forEach(apply);
  // A broken binding's files stay, and may so far be listed only in the root's ledger.
  for (const change of kept) writeLedger(change.folder, namesIn(change));
  for (const name of [ROOT_LEDGER, `${ROOT_LEDGER}.new`]) rmSync(join(root, name), { force: true });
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
