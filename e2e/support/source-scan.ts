import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { root } from "./index.js";

/** Paths from the repository's root, without what is installed or built. */
export function filesUnder(folder: string): string[] {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    if (["node_modules", "dist", ".turbo"].includes(entry.name)) return [];
    return entry.isDirectory() ? filesUnder(join(folder, entry.name)) : [join(folder, entry.name)];
  });
}

const code = (path: string) =>
  readFileSync(join(root, path), "utf8").replaceAll(/\/\*[^]*?\*\/|^\s*\/\/.*/gm, "");

// Where the source gives a reason: as a field, to a function that takes one, or in a constant or a choice.
const REASON = new RegExp(
  [
    String.raw`\breason(?::| =) (?:[^"\n]+\? )?"(\w+)"(?: : "(\w+)")?`,
    String.raw`(?:NotReady|Postponed|notFound|problemOf|Absence|refusal|lacking)\(\s*(?:[^"\n]+\? )?"([A-Z]\w+)"(?: : "(\w+)")?`,
    String.raw`report\(\s*room,\s*fitting,\s*"(\w+)"`,
    String.raw`(?:holds|inMapping)\(\s*[\w"]+,\s*"(\w+)"`,
    String.raw`(?:UPSTREAM_PENDING|NOT_RUNNING|UNBOUND|REVOKED|NOT_GRANTED) = "(\w+)"`,
  ].join("|"),
  "g",
);

/** The reasons that conditions and `svcbind explain` can give. */
export function conditionReasons() {
  const sources = filesUnder("packages").filter((path) =>
    /\/src\/(?!install\/).*(?<!\.test)\.ts$/.test(path),
  );
  const reasons = sources.flatMap((path) =>
    [...code(path).matchAll(REASON)].flatMap((match) => match.slice(1)),
  );
  return [...new Set(reasons.filter(Boolean))].sort();
}

/** The names of the values and types that a module exports. */
export function exportedNames(path: string): string[] {
  const text = code(path);
  const declared = text.matchAll(
    /^export (?:\* as|(?:async |abstract )?(?:function\*?|const|class|interface|type)) (\w+)/gm,
  );
  const listed = [...text.matchAll(/^export (?:type )?\{([^}]*)\}/gm)].flatMap(([, names]) =>
    names!.split(","),
  );
  const passedOn = [...text.matchAll(/^export (?:type )?\* from "(\..*)\.js"/gm)];
  return [
    ...(/^export default /m.test(text) ? ["default"] : []),
    ...[...declared].map(([, name]) => name!),
    ...listed.flatMap((entry) => entry.match(/\w+(?=\s*$)/) ?? []),
    ...passedOn.flatMap(([, module]) => exportedNames(join(dirname(path), `${module}.ts`))),
  ];
}
