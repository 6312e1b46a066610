import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { root } from "../support/index.js";
import { programAgainst } from "./support/signatures.js";

const FOLDER = join(root, "e2e/compatibility/fixtures/signatures");
const read = (release: string) => readFileSync(join(FOLDER, release), "utf8");

/** A record's `version` names a stored format, and there are more of those than at the release. */
const WIDENED = ["BindingRecord"];

function typeCheck(recorded: string) {
  // Inside the repository, so that the program finds its packages.
  const folder = mkdtempSync(join(root, "dist", "signatures-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [file, text] of programAgainst(recorded, WIDENED)) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, `${file}.ts`), text);
  }
  const compilerOptions = { verbatimModuleSyntax: false };
  const config = { extends: "../../tsconfig.json", compilerOptions, include: ["."], exclude: [] };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify(config));
  const { stdout, stderr } = spawnSync(join(root, "node_modules/.bin/tsc"), {
    cwd: folder,
    encoding: "utf8",
  });
  // The compiler itself writes declarations that TS2842 objects to.
  return (stdout + stderr).replaceAll(/.*error TS2842.*\n/g, "");
}

test.each(readdirSync(FOLDER))("a program written against the signatures in %s type-checks", (release) => {
  expect(typeCheck(read(release))).toBe("");
});

test("a changed result and a lost member are both noticed", () => {
  const altered = read("0.1.0.txt")
    .replace(/(function groupKind\(.*\)): string/, "$1: number")
    .replace("interface TypeRef {", "interface TypeRef { plural: string;");
  const errors = typeCheck(altered);
  expect(errors).toContain("'string' is not assignable to type 'number'");
  expect(errors).toContain("'plural' is missing");
});
