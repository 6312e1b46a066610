import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";

/** A release's declaration files by path, such as `kube/index`. Entry points are listed under `entries`. */
interface Snapshot {
  entries: Map<string, string>;
  files: Map<string, string>;
}

const RELATIVE_IMPORT = /(?:from |import\()"(\.[^"]*)\.js"/g;
const resolve = (file: string, path: string) => posix.join(posix.dirname(file), path);

/** The declarations that the public packages of a built checkout can reach, as one text with no comments. */
export function recordSignatures(checkout: string) {
  const parts = new Map<string, string>();
  const add = (file: string, specifier = "") => {
    if (parts.has(file)) return;
    const text = readFileSync(`${checkout}/packages/${file.replace("/", "/dist/")}.d.ts`, "utf8")
      .replaceAll(/^ *\/\*\*[^]*?\*\/\n|^ *(#private|private (?!constructor)\w.*);\n|^export \{\};\n/gm, "")
      .replaceAll("    ", " ");
    parts.set(file, `${`// ${file} ${specifier}`.trim()}\n${text}`);
    for (const [, path] of text.matchAll(RELATIVE_IMPORT)) add(resolve(file, path!));
  };
  for (const folder of readdirSync(`${checkout}/packages`)) {
    const manifest = JSON.parse(readFileSync(`${checkout}/packages/${folder}/package.json`, "utf8"));
    for (const [subpath, { types }] of Object.entries<any>(manifest.private ? {} : manifest.exports)) {
      const file = `${folder}/${types.slice("./dist/".length, -".d.ts".length)}`;
      if (subpath !== "./internal") add(file, posix.join(manifest.name, subpath));
    }
  }
  return [...parts.values()].join("");
}

function parse(text: string): Snapshot {
  const parts = [...text.matchAll(/^\/\/ (\S+) ?(.*)\n((?:(?!\/\/ ).*\n)*)/gm)];
  return {
    entries: new Map(parts.filter((part) => part[2]).map((part) => [part[1]!, part[2]!])),
    files: new Map(parts.map((part) => [part[1]!, part[3]!])),
  };
}

interface Declared {
  file: string;
  name: string;
  keyword: string;
  isTypeOnly?: boolean;
}

/** What a file exports from its own package, and where each is declared. */
function exportsOf(snapshot: Snapshot, file: string): Declared[] {
  const text = snapshot.files.get(file)!;
  const own = [...text.matchAll(/^export (?:declare )?(function|const|class|interface|type) (\w+)/gm)];
  const passedOn = [...text.matchAll(/^export (type )?(\*|\{.*\}) from "(\..*)\.js"/gm)];
  return [
    ...own.map(([, keyword, name]) => ({ file, name: name!, keyword: keyword! })),
    ...(/^export default/m.test(text) ? [{ file, name: "default", keyword: "const" }] : []),
    ...passedOn.flatMap(([, type, names = "", path]) =>
      exportsOf(snapshot, resolve(file, path!))
        .filter(({ name }) => names === "*" || names.match(/\w+/g)!.includes(name))
        .map((each) => ({
          ...each,
          isTypeOnly: each.isTypeOnly || Boolean(type) || names.includes(`type ${each.name}`),
        })),
    ),
  ];
}

/**
 * The source files of a program that type-checks only if today's packages serve a user of the release: each value
 * fits its old signature, and each type can be read, and written, as it could. In the old signatures, the name of
 * a public type means today's type, as it would in a user's program.
 */
export function programAgainst(recorded: string, widened: string[] = []) {
  const snapshot = parse(recorded);
  const files = new Map(snapshot.files);
  for (const [index, [entry, specifier]] of [...snapshot.entries].entries()) {
    const now = `now${index}`;
    const checks = [`import * as ${now} from "${specifier}";`, `import * as then from "./${entry}.js";`];
    for (const { file, name, keyword, isTypeOnly } of exportsOf(snapshot, entry)) {
      if (keyword === "function" || keyword === "const") {
        checks.push(`${now}.${name} satisfies typeof then.${name};`);
        continue;
      }
      const declaration = new RegExp(`^(export (?:declare )?${keyword} ${name})\\b(<.*?>(?= [{=e]))?`, "m");
      const found = declaration.exec(files.get(file)!);
      if (!found) continue; // Another entry point has exported it already.
      const parameters = found[2] ?? "";
      const names = parameters && `<${parameters.match(/(?<=^<|, )[A-Z]\w*/g)!.join()}>`;
      const [then, today] = [`${name}Then${names}`, name + names];
      const isConstructor = keyword === "class" && !isTypeOnly;
      const added = [
        `import ${isConstructor ? "" : "type "}{ ${name} } from "${specifier}";`,
        `export type { ${name} };`,
        isConstructor && `${name} satisfies typeof ${name}Then;`,
        !widened.includes(name) &&
          `(function read${parameters}(value: ${today}): ${then} { return value; });`,
        keyword !== "class" && `(function write${parameters}(value: ${then}): ${today} { return value; });`,
      ].filter(Boolean);
      files.set(file, `${files.get(file)!.replace(declaration, "$1Then$2")}${added.join("\n")}\n`);
    }
    files.set(`check-${index}`, checks.join("\n"));
  }
  // A class that no entry point exports was only ever passed along.
  const hidden = /^export declare class (\w+)(?<!Then)\b[^]*?^\}$/gm;
  return [...files].map(([file, text]) => [file, text.replaceAll(hidden, "export type $1 = any;")] as const);
}
