import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { expect, inject, onTestFinished, test } from "vitest";
import { bundle, readManifests, root, svcbind } from "../support/index.js";

test("the version is the changelog's newest, and no earlier release had it", async () => {
  const [newest, ...earlier] = readFileSync(join(root, "CHANGELOG.md"), "utf8").match(/(?<=^## )\S+/gm)!;
  expect((await svcbind(["--version"])).stdout.trim()).toBe(newest);
  expect(earlier).not.toContain(newest);
});

test("--version is that of every package", async () => {
  const { stdout } = await svcbind(["--version"]);
  const folders = [".", ...readdirSync(join(root, "packages")).map((name) => `packages/${name}`)];
  const versions = folders.map(
    (folder) => JSON.parse(readFileSync(join(root, folder, "package.json"), "utf8")).version,
  );
  expect(new Set(versions)).toEqual(new Set([stdout.trim()]));
});

test.each([[[]], [["run"]], [["render"]], [["explain"]], [["unbind"]], [["demo"]]])(
  "%j --help gives examples",
  async (command) => {
    const { code, stdout } = await svcbind([...command, "--help"]);
    expect([code, stdout]).toEqual([0, expect.stringContaining("Examples:\n  svcbind")]);
    expect(stdout).toContain(["Usage: svcbind", ...command].join(" "));
  },
);

test.each([
  [["explian"], "Did you mean explain?"],
  [["run", "json-path"], "did you mean jsonpath?"],
  [["run"], "name the controllers to run"],
])("%j gets a hint", async (args, hint) => {
  const { code, stderr } = await svcbind(args);
  expect([code, stderr]).toEqual([2, expect.stringContaining(hint)]);
});

test("it runs as a plugin of kubectl", () => {
  const folder = mkdtempSync(join(tmpdir(), "svcbind-plugin-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  symlinkSync(bundle, join(folder, "kubectl-svcbind"));
  const env = { PATH: [folder, process.env.PATH].join(delimiter), HOME: folder };
  const help = execFileSync(join(inject("binaries").bin, "kubectl"), ["svcbind", "explain", "--help"], {
    env,
  });
  expect(String(help)).toContain("Usage: kubectl svcbind explain KIND/NAME");
});

test("every field of every kind has a description, for kubectl explain", () => {
  const undescribed = (schema: any, path: string): string[] =>
    Object.entries<any>((schema.items ?? schema).properties ?? {}).flatMap(([name, field]) => [
      // The API server supplies the description of metadata, and refuses another.
      ...(field.description || name === "metadata" ? [] : [`${path}.${name}`]),
      ...undescribed(field, `${path}.${name}`),
    ]);
  const crds = readManifests(join(root, "crds"));
  expect(crds.length).toBeGreaterThan(0);
  expect(
    crds.flatMap(({ spec }) => undescribed(spec.versions[0].schema.openAPIV3Schema, spec.names.kind)),
  ).toEqual([]);
});
