import { readFileSync } from "node:fs";
import { COMPONENTS, MAPPERS } from "@svcbind/cli";
import type { Declaration } from "@svcbind/conventions/install";
import { jsonSchemaFiles, Kinds } from "@svcbind/render";
import { loadMappers } from "../packages/cli/src/mappers.js";
import { INSTALLATION_FOLDERS, installationFiles, type Release } from "./installation/files.js";

/** Folders that hold nothing but generated files. */
export const GENERATED_FOLDERS = ["schemas", ...INSTALLATION_FOLDERS];

/** The text of every generated file, by its path from the repository's root. */
export async function generatedFiles(): Promise<Map<string, string>> {
  const standalone = new Map<string, Declaration>();
  const mappers = new Map<string, Declaration>();
  for (const [name, load] of Object.entries(COMPONENTS)) {
    (name in MAPPERS ? mappers : standalone).set(name, await (await load()).declaration());
  }
  const release = JSON.parse(readFileSync("package.json", "utf8")) as Release;
  return new Map([
    ...jsonSchemaFiles(new Kinds(await loadMappers())),
    ...installationFiles({ standalone, mappers }, release),
  ]);
}
