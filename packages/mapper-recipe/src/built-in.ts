import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import type { KubeObject } from "@svcbind/mapper-sdk";
import { load } from "js-yaml";

// The bundle has this folder at the same place, beside its chunks.
const FOLDER = new URL("../recipes/", import.meta.url);

let texts: ReadonlyMap<string, string> | undefined;
const parsed = new Map<string, KubeObject>();

/** The YAML of each built-in ClusterRecipe, by its name. */
export function builtInTexts(): ReadonlyMap<string, string> {
  texts ??= new Map(
    readdirSync(FOLDER)
      .map((file) => basename(file, ".yaml"))
      .sort()
      .map((name) => [name, readFileSync(new URL(`${name}.yaml`, FOLDER), "utf8")]),
  );
  return texts;
}

/** The built-in ClusterRecipes that pass a test of their text. Only those are parsed, and each only once. */
export function builtInObjects(isWanted: (name: string, text: string) => boolean): KubeObject[] {
  const wanted = [...builtInTexts()].filter(([name, text]) => isWanted(name, text));
  for (const [name, text] of wanted) {
    if (!parsed.has(name)) parsed.set(name, load(text) as KubeObject);
  }
  return wanted.map(([name]) => parsed.get(name)!);
}
