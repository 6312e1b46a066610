import { cpSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { Workspace } from "@svcbind/control-plane";
import { afterAll, beforeAll, expect, inject, test } from "vitest";
import { Command, root } from "../support/index.js";

// Each installs the whole toolchain, on a machine that may be busy.
const timeout = 900_000;

const workspace = new Workspace(join(tmpdir(), "svcbind-package-"));
const clone = join(workspace.path, "clone");

async function succeed(cwd: string, ...argv: [string, ...string[]]) {
  // What `npm test` sets would point npm back at this checkout.
  const inherited = Object.keys(process.env).filter((name) =>
    /^npm_config_(local_|global_)?prefix$/.test(name),
  );
  const env = {
    ...Object.fromEntries(inherited.map((name) => [name, undefined])),
    KUBE_BIN: inject("binaries").bin,
  };
  const result = await new Command(workspace, argv, { cwd, env }).result();
  expect(result.code, result.stdout + result.stderr).toBe(0);
  return result;
}

async function expectDemo(prefix: string) {
  expect(readdirSync(join(prefix, "lib/node_modules")).filter((name) => !name.startsWith("."))).toEqual([
    "svcbind",
  ]);
  const { stdout, stderr } = await succeed(prefix, join(prefix, "bin/svcbind"), "demo");
  expect(stdout).toContain("/bindings/");
  expect(stderr).not.toContain("Warning");
}

beforeAll(async () => {
  const isSource = (path: string) => !["node_modules", "dist", ".git", ".turbo"].includes(basename(path));
  cpSync(root, clone, { recursive: true, filter: isSource });
  await succeed(clone, "git", "init", "-q");
  await succeed(clone, "git", "add", ".");
  const settings = ["user.name=test", "user.email=test@example.com", "commit.gpgsign=false"].flatMap(
    (each) => ["-c", each],
  );
  await succeed(clone, "git", ...settings, "commit", "-qm", "A copy");
});

afterAll(() => workspace.close());

test("installed globally from the tarball of a fresh clone, the demo runs", { timeout }, async () => {
  const prefix = join(workspace.path, "from-tarball");
  const tarball = join(clone, (await succeed(clone, "npm", "pack", "--silent")).stdout.trim());
  await succeed(workspace.path, "npm", "install", "--global", "--prefix", prefix, "--offline", tarball);
  await expectDemo(prefix);
});

test("installed globally from a git URL, the demo runs", { timeout }, async () => {
  const prefix = join(workspace.path, "from-git");
  await succeed(workspace.path, "npm", "install", "--global", "--prefix", prefix, `git+file://${clone}`);
  await expectDemo(prefix);
});
