import type { KubeObject } from "@svcbind/kube";
import { admit } from "./admit/admit.js";
import { InputError, located, type Place, type Warn } from "./diagnostics.js";
import type { Kinds } from "./kinds.js";
import { expandPath, readText } from "./read/files.js";
import { parseManifests } from "./read/manifests.js";

export interface LoadOptions {
  recursive: boolean;
  kinds: Kinds;
  stdin: () => AsyncIterable<Buffer>;
  warn: Warn;
}

export interface Loaded {
  /** In the order given, each with where it begins. */
  objects: Map<KubeObject, Place>;
  /** The first fault of each unreadable file, and those of each object that the API server would refuse. */
  errors: string[];
}

export async function load(paths: readonly string[], options: LoadOptions): Promise<Loaded> {
  const { recursive, kinds, stdin, warn } = options;
  const { objects, errors }: Loaded = { objects: new Map(), errors: [] };
  const note = (error: unknown): never[] => {
    if (!(error instanceof InputError)) throw error;
    errors.push(error.message);
    return [];
  };

  const files: string[][] = [];
  for (const path of paths) files.push(await expandPath(path, recursive).catch(note));
  for (const file of new Set(files.flat())) {
    const manifests = await readText(file, stdin)
      .then((text) => parseManifests(text, warn))
      .catch(note);
    for (const { value, placeOf } of manifests) {
      const object = admit(value, kinds, (path, message, lineOf = path) => {
        errors.push(located({ ...placeOf(lineOf), path }, message));
      });
      if (object) objects.set(object, placeOf([]));
    }
  }
  return { objects, errors };
}
