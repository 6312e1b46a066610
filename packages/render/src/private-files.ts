import { lstatSync, writeFileSync } from "node:fs";
import { InputError } from "./diagnostics.js";

export function refuse(file: string, message: string): never {
  throw new InputError({ file }, message);
}

/** Whether something is there. Refuses a link, and whatever else is not of the wanted sort. */
export function exists(path: string, sort: "file" | "folder"): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats?.isSymbolicLink()) {
    refuse(
      path,
      "is a symbolic link, and nothing is written through one; remove it, or choose another --bindings-dir",
    );
  }
  if (stats && !(sort === "file" ? stats.isFile() : stats.isDirectory()))
    refuse(path, `is not a ${sort}; move it away`);
  return stats !== undefined;
}

/** Writes a new file for the owner alone. Being new, it is no link and has no older file's permissions. */
export function create(path: string, content: string | Buffer): void {
  writeFileSync(path, content, { flag: "wx", mode: 0o600 });
}
