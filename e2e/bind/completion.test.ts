import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { bundle, svcbind } from "../support/index.js";

test.each([
  ["svcbind unb", "unb", "unbind"],
  ["svcbind bind a/b c/d --for dj", "dj", "django"],
  ["svcbind bind --for=dj", "dj", "django"],
  ["svcbind recipes zalando-p", "zalando-p", "zalando-postgres"],
])("bash completes %j with no cluster", (line, word, expected) => {
  const folder = mkdtempSync(join(tmpdir(), "svcbind-completion-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  symlinkSync(bundle, join(folder, "svcbind"));
  const script =
    'eval "$(svcbind completion bash)"; COMP_LINE=$1 COMP_POINT=${#1}; _svcbind svcbind "$2"; echo "${COMPREPLY[@]}"';
  const env = { PATH: [folder, process.env.PATH].join(delimiter), HOME: folder };
  expect(String(execFileSync("bash", ["-c", script, "bash", line, word], { env }))).toBe(`${expected}\n`);
});

test("version needs no cluster", async () => {
  const version = (await svcbind(["--version"])).stdout;
  expect(await svcbind(["version"])).toMatchObject({ code: 0, stdout: version });
  expect((await svcbind(["version", "--client", "-o", "yaml"])).stdout).toBe(`version: ${version}`);
});

test("recipes lists the presets too, as a table or as data, and prints one", async () => {
  expect((await svcbind(["recipes", "--built-in"])).stdout).toMatch(/RUN AGAINST[^]*\ndjango +\S*postgresql/);
  expect(JSON.parse((await svcbind(["recipes", "--built-in", "-o", "json"])).stdout)).toMatchObject({
    recipes: expect.arrayContaining([expect.objectContaining({ name: "mariadb", source: "built-in" })]),
    presets: expect.arrayContaining([{ for: "libpq", types: ["postgresql"] }]),
  });
  expect(JSON.parse((await svcbind(["recipes", "rails", "--built-in", "-o", "json"])).stdout).spec.for).toBe(
    "rails",
  );
});
