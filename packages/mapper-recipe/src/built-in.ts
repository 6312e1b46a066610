import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import type { KubeObject } from "@svcbind/mapper-sdk";
import { load } from "js-yaml";

/** A folder of ClusterRecipes. The bundle has it at the same place, beside its chunks. */
class BuiltInFolder {
  #texts: ReadonlyMap<string, string> | undefined;
  readonly #parsed = new Map<string, KubeObject>();

  constructor(private readonly folder: URL) {}

  /** The YAML of each, by its name. */
  texts(): ReadonlyMap<string, string> {
    this.#texts ??= new Map(
      readdirSync(this.folder)
        .map((file) => basename(file, ".yaml"))
        .sort()
        .map((name) => [name, readFileSync(new URL(`${name}.yaml`, this.folder), "utf8")]),
    );
    return this.#texts;
  }

  /** Those whose names pass a test. Only those are parsed, and each only once. */
  objects(isWanted: (name: string) => boolean): KubeObject[] {
    const wanted = [...this.texts()].filter(([name]) => isWanted(name));
    for (const [name, text] of wanted) {
      if (!this.#parsed.has(name)) this.#parsed.set(name, load(text) as KubeObject);
    }
    return wanted.map(([name]) => this.#parsed.get(name)!);
  }
}

export const builtInRecipes = new BuiltInFolder(new URL("../recipes/", import.meta.url));
export const builtInPresets = new BuiltInFolder(new URL("../presets/", import.meta.url));

export const builtInTexts = (): ReadonlyMap<string, string> => builtInRecipes.texts();
export const presetTexts = (): ReadonlyMap<string, string> => builtInPresets.texts();
