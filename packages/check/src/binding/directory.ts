import { readdir, readFile, stat } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { compareText, StartupError } from "@svcbind/kube";
import { codeOf } from "../login/failure.js";
import type { Binding } from "./target.js";

// A Secret holds 1 MiB.
const MOST_BYTES = 2 ** 20;
const MOST_ENTRIES = 1000;
const MOST_BINDINGS = 100;

/** A folder with any of these is a binding, and not a root. */
const SIGNS = ["type", "host", "uri", "url"];

/** Follows links, and leaves out what the kubelet and editors hide behind a dot. */
async function contentsOf(path: string): Promise<{ files: string[]; folders: string[]; bytes: number }> {
  const names = (await readdir(path)).filter((name) => !name.startsWith(".")).sort(compareText);
  if (names.length > MOST_ENTRIES)
    throw new StartupError(`${path} is past the limit of ${MOST_ENTRIES} entries`);
  const found = await Promise.all(names.map(async (name) => ({ name, stats: await stat(join(path, name)) })));
  const files = found.filter(({ stats }) => stats.isFile());
  return {
    files: files.map(({ name }) => name),
    folders: found.filter(({ stats }) => stats.isDirectory()).map(({ name }) => name),
    bytes: files.reduce((sum, { stats }) => sum + stats.size, 0),
  };
}

async function readBinding(path: string, origin: Binding["origin"]): Promise<Binding> {
  const { files, bytes } = await contentsOf(path);
  if (bytes > MOST_BYTES)
    throw new StartupError(`${path} is past the limit of ${MOST_BYTES} bytes for a binding`);
  const texts = files.map(async (name) => [name, await readFile(join(path, name), "utf8")] as const);
  return { name: basename(resolve(path)), entries: new Map(await Promise.all(texts)), origin };
}

async function bindingsAt(path: string, origin: Binding["origin"]): Promise<Binding[]> {
  const { files, folders } = await contentsOf(path);
  const isRoot = folders.length > 0 && !files.some((name) => SIGNS.includes(name));
  if (origin === "folder" && files.length + folders.length === 0)
    throw new StartupError(`${path} is empty; give a binding's directory, or the root that holds several`);
  if (!isRoot) return [await readBinding(path, origin)];
  if (folders.length > MOST_BINDINGS)
    throw new StartupError(`${path} is past the limit of ${MOST_BINDINGS} bindings`);
  const bindings: Binding[] = [];
  for (const name of folders) bindings.push(await readBinding(join(path, name), origin));
  return bindings;
}

const FILE_PROBLEMS: Record<string, string> = {
  ENOENT: "does not exist",
  ENOTDIR: "is not a directory; give the one that holds the binding's files",
  EACCES: "may not be read by this user",
};

/** The binding at `path`, or each one under it. Throws StartupError. */
export async function readBindings(path: string, origin: Binding["origin"]): Promise<Binding[]> {
  try {
    return await bindingsAt(path, origin);
  } catch (error) {
    const code = codeOf(error);
    if (code === undefined) throw error;
    const { path: culprit = path } = error as NodeJS.ErrnoException;
    throw new StartupError(`${culprit} ${FILE_PROBLEMS[code] ?? `cannot be read (${code})`}`);
  }
}
