import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseAllDocuments } from "yaml";
import type { Manifest } from "../support/manifests.js";
import type { Operator, Variant } from "./operator.js";

/** The objects in a file, or in the files under a folder. Some examples are templates, and no YAML. */
export function objectsIn(path: string): Manifest[] {
  if (statSync(path).isDirectory())
    return readdirSync(path).flatMap((name) => (name.endsWith(".yaml") ? objectsIn(join(path, name)) : []));
  return parseAllDocuments(readFileSync(path, "utf8"), {
    version: "1.1",
    uniqueKeys: false,
    logLevel: "silent",
  })
    .flatMap((document) => (document.errors.length > 0 ? [] : document.toJS({ maxAliasCount: -1 })))
    .filter((object) => object?.kind && object.metadata?.name);
}

export function examplesOf(operator: Operator, source: string): Variant[] {
  const [folder, pattern] = operator.examples;
  return readdirSync(join(source, folder), { recursive: true, encoding: "utf8" })
    .filter((file) => pattern.test(file))
    .sort()
    .flatMap((file) => {
      const objects = objectsIn(join(source, folder, file));
      const service = objects.find(({ kind }) => kind === operator.kind);
      const others = objects.filter(({ kind }) => kind === "Secret" || kind === "ConfigMap");
      return service
        ? { title: file, objects: [service, ...(operator.besideExamples ?? []), ...others] }
        : [];
    });
}
