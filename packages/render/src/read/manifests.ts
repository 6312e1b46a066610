import { basename } from "node:path";
import { isRecord, textAt } from "@svcbind/kube";
import { InputError, type FieldPath, type Place, type Warn } from "../diagnostics.js";
import { splitDocuments } from "./documents.js";
import type { TextFile } from "./files.js";
import { parseSyntax } from "./syntax.js";
import { ValueReader } from "./values.js";

/** An object as it was given, not yet checked. */
export interface Manifest {
  value: Record<string, unknown>;
  placeOf(this: void, path: FieldPath): Place;
}

/** kubectl takes whatever has `items` for a list. Those of a `SecretList` need no kind of their own. */
function* flatten(value: unknown, placeOf: Manifest["placeOf"], list?: object): Generator<Manifest> {
  if (!isRecord(value)) {
    const fix = Array.isArray(value)
      ? "separate objects with ---, or make them the items of a v1 List"
      : "an object begins with apiVersion and kind, and a comment with #";
    throw new InputError(placeOf([]), `is not a Kubernetes object; ${fix}`);
  }
  const { items, kind, apiVersion } = value;
  if (Array.isArray(items) || (items === null && textAt(kind)?.endsWith("List"))) {
    for (const [index, item] of ((items ?? []) as unknown[]).entries()) {
      yield* flatten(item, (path) => ({ ...placeOf(["items", index, ...path]), path }), value);
    }
    return;
  }
  const itemKind = kind || apiVersion ? undefined : textAt(list, "kind")?.replace(/List$/, "");
  const type = itemKind && { apiVersion: textAt(list, "apiVersion"), kind: itemKind };
  yield { value: { ...value, ...type }, placeOf };
}

/** The objects in a file, read as kubectl reads them. Throws InputError. */
export function parseManifests({ name: file, text }: TextFile, warn: Warn): Manifest[] {
  if (/^kustomization\.ya?ml$/.test(basename(file))) {
    throw new InputError({ file }, "is for kustomize; use: kubectl kustomize FOLDER | svcbind render -f -");
  }
  const reader = new ValueReader(file, warn);
  const manifests: Manifest[] = [];
  for (const passage of splitDocuments(file, text)) {
    if (passage.text.trim() === "") continue;
    const tree = parseSyntax(passage);
    const root = reader.read(tree);
    if (root === null) continue;
    const start = tree.lineAt(tree.document.contents?.range[0] ?? 0);
    const placeOf = (path: FieldPath): Place => ({ file, line: reader.lineOf(root, path) ?? start, path });
    for (const manifest of flatten(root, placeOf)) manifests.push(manifest);
  }
  return manifests;
}
