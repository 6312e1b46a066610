import {
  existsSync,
  linkSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join, relative } from "node:path";
import { filter, fromServiceBindingRoot, get } from "@nebhale/service-bindings";
import { getBinding } from "kube-service-bindings";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { binding, deployment, folderWith, mapper, object, run, secret } from "../test/support.js";
import { LEDGER, ROOT_LEDGER } from "./ledger.js";

const app = deployment("app");
const db = secret("db", { type: "old", host: "h", empty: "" });
const clean = [app, db, binding("db", db, app)];
const written = { "db/type": "old", "db/host": "h", "db/empty": "" };

function filesIn(root: string) {
  const files = readdirSync(root, { recursive: true, withFileTypes: true }).filter(
    (entry) => entry.isFile() && entry.name !== LEDGER,
  );
  const paths = files.map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(paths.map((path) => [relative(root, path), readFileSync(path, "latin1")]));
}

test("writes bytes and overrides, for the owner alone", async () => {
  const bindingsDir = join(folderWith(), "new/root");
  const source = { ...db, data: JSON.parse('{"__proto__": "/wA="}') };
  const typed = mapper("TypeProvider", "db", db, { provider: "old" });
  const { code } = await run(
    [app, source, typed, binding("b", typed, app, { name: "sql", type: "mysql", provider: "acme" })],
    { bindingsDir },
  );
  expect(code).toBe(0);
  expect(filesIn(bindingsDir)).toEqual({
    "sql/type": "mysql",
    "sql/provider": "acme",
    "sql/host": "h",
    "sql/empty": "",
    "sql/__proto__": "\xff\0",
  });
  const modes = [".", "sql", "sql/host", `sql/${LEDGER}`].map(
    (path) => statSync(join(bindingsDir, path)).mode & 0o777,
  );
  expect(modes).toEqual([0o700, 0o700, 0o600, 0o600]);
});

test("removes entries and bindings that went, and nothing of the user's", async () => {
  const bindingsDir = folderWith({ "notes.txt": "mine", "own/type": "mine" });
  await run([...clean, binding("gone", db, app), binding("shared", db, app)], { bindingsDir });
  for (const folder of ["db", "shared"]) writeFileSync(join(bindingsDir, folder, "extra"), "mine");
  await run([app, secret("db", { host: "new" }), binding("db", db, app)], { bindingsDir });
  expect(filesIn(bindingsDir)).toEqual({
    "notes.txt": "mine",
    "own/type": "mine",
    "db/extra": "mine",
    "shared/extra": "mine",
    "db/host": "new",
  });
  expect(existsSync(join(bindingsDir, "gone"))).toBe(false);
});

test("a binding comes back to a folder that the user's file kept alive", async () => {
  const bindingsDir = folderWith();
  await run(clean, { bindingsDir });
  writeFileSync(join(bindingsDir, "db/.DS_Store"), "mine");
  await run([app], { bindingsDir });
  await run(clean, { bindingsDir });
  expect(filesIn(bindingsDir)).toEqual({ ...written, "db/.DS_Store": "mine" });
});

test.each([
  ["its Secret is not given", db, /Secret "db" is not in the input/],
  ["its service is broken", object("example.com/v1", "Database", "db"), /ServiceNotFound/],
])("a binding keeps its files when %s", async (_, service, message) => {
  const bindingsDir = folderWith();
  await run(clean, { bindingsDir });
  const { code, stderr } = await run([app, binding("db", service, app)], { bindingsDir });
  expect([code, filesIn(bindingsDir)]).toEqual([1, written]);
  expect(stderr).toMatch(message);
});

test("writes a binding whose workload is not given, but not the loser of a clash", async () => {
  const bindingsDir = folderWith();
  const other = secret("other", { host: "other" });
  await run(
    [
      ...clean,
      other,
      binding("later", other, app, { name: "db" }),
      binding("x", other, deployment("absent")),
    ],
    { bindingsDir },
  );
  expect(filesIn(bindingsDir)).toEqual({ ...written, "x/host": "other" });
});

test("two workloads with one directory's name need --workload", async () => {
  const bindingsDir = folderWith();
  const [worker, other] = [deployment("worker"), secret("other", { host: "other" })];
  const input = [...clean, worker, other, binding("w", other, worker, { name: "db" })];
  expect(await run(input, { bindingsDir })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("pass --workload"),
  });
  expect((await run(input, { bindingsDir, workload: "none" })).code).toBe(2);
  expect(readdirSync(bindingsDir)).toEqual([]);
  expect((await run(input, { bindingsDir, workload: "sts/worker" })).code).toBe(2);
  for (const kind of ["deployment", "deploy", "Deployment", "deployments.apps"]) {
    expect((await run(input, { bindingsDir, workload: `${kind}/worker` })).code).toBe(0);
    expect(filesIn(bindingsDir)).toEqual({ "db/host": "other" });
  }
  await run(input, { bindingsDir, workload: "app" });
  expect(filesIn(bindingsDir)).toEqual(written);
});

test("a new entry does not replace a file of the user's", async () => {
  const bindingsDir = folderWith();
  await run(clean, { bindingsDir });
  writeFileSync(join(bindingsDir, "db/port"), "mine");
  const { stderr } = await run([...clean, secret("db", { port: "1" })], { bindingsDir });
  expect(stderr).toContain("db/port: was not written by svcbind");
  expect(filesIn(bindingsDir)).toEqual({ ...written, "db/port": "mine" });
});

test("a folder of the user's is not written to, and nothing else changes either", async () => {
  const bindingsDir = folderWith({ "db/host": "mine" });
  const { code, stderr } = await run([binding("a", db, app), ...clean], { bindingsDir });
  expect([code, filesIn(bindingsDir)]).toEqual([2, { "db/host": "mine" }]);
  expect(stderr).toContain("db: was not written by svcbind");
});

test.each([
  ["root", "outside"],
  ["root/db/host", "outside/host"],
  [`root/db/${LEDGER}`, "outside/host"],
  [`root/${ROOT_LEDGER}`, "outside/host"],
])("refuses a symbolic link at %s", async (link, target) => {
  const folder = folderWith({ "outside/host": "mine" });
  const bindingsDir = `${folder}/root/`;
  await run(clean, { bindingsDir });
  rmSync(join(folder, link), { recursive: true, force: true });
  symlinkSync(join(folder, target), join(folder, link));
  for (const input of [clean, [app]]) {
    expect(await run(input, { bindingsDir })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("is a symbolic link"),
    });
  }
  expect(filesIn(join(folder, "outside"))).toEqual({ host: "mine" });
});

test("refuses a symbolic link in place of a binding's folder, and never follows it to clean up", async () => {
  const folder = folderWith();
  await run(clean, { bindingsDir: join(folder, "outside") });
  const bindingsDir = folderWith();
  symlinkSync(join(folder, "outside/db"), join(bindingsDir, "db"));
  expect(await run(clean, { bindingsDir })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("is a symbolic link"),
  });
  expect((await run([app], { bindingsDir })).code).toBe(0);
  expect(filesIn(join(folder, "outside"))).toEqual(written);
});

test("does not write through a hard link", async () => {
  const bindingsDir = folderWith();
  await run(clean, { bindingsDir });
  linkSync(join(bindingsDir, "db/host"), join(bindingsDir, "backup"));
  await run([...clean, secret("db", { host: "new" })], { bindingsDir });
  expect(filesIn(bindingsDir)).toEqual({ backup: "h", "db/host": "new" });
});

test.each([
  ["a binding's name", [app, db, binding("db", db, app, { name: ".." })], 1],
  ["a binding's path", [app, db, binding("db", db, app, { name: "../x" })], 1],
  ["a Secret's key", [...clean, secret("db", { "../../host": "x" })], 2],
])("%s cannot leave the folder", async (_, input, code) => {
  const folder = folderWith();
  expect((await run(input, { bindingsDir: join(folder, "root") })).code).toBe(code);
  expect(filesIn(folder)).toEqual({});
});

test.each([
  [ROOT_LEDGER, { directories: [{ name: "..", files: ["host"] }] }],
  [ROOT_LEDGER, { directories: [{ name: "db", files: ["../../host"] }] }],
  [`db/${LEDGER}`, { files: ["../../host"] }],
])("a list of written files that leads out of the folder is refused: %s %j", async (path, list) => {
  const folder = folderWith({ host: "mine", [`root/${path}`]: JSON.stringify({ version: 1, ...list }) });
  expect((await run(clean, { bindingsDir: join(folder, "root") })).stderr).toContain("is damaged");
  expect(readFileSync(join(folder, "host"), "utf8")).toBe("mine");
});

test("a folder that version 0.1.0 wrote is updated, and loses the list in its root", async () => {
  const bindingsDir = folderWith({
    [ROOT_LEDGER]:
      '{"version":1,"directories":[{"name":"db","files":["host","dropped"]},{"name":"gone","files":["host"]},{"name":"broken","files":["host"]}]}\n',
    "db/host": "old",
    "db/dropped": "old",
    "db/extra": "mine",
    "gone/host": "old",
    "broken/host": "old",
  });
  await run([...clean, binding("broken", secret("absent", {}), app)], { bindingsDir });
  expect(readdirSync(bindingsDir)).toEqual(["broken", "db"]);
  expect(filesIn(bindingsDir)).toEqual({ ...written, "db/extra": "mine", "broken/host": "old" });
  await run(clean, { bindingsDir });
  expect(readdirSync(bindingsDir)).toEqual(["db"]);
});

describe("the Node clients read the folder", () => {
  const entries = { type: "postgresql", host: "h", port: "5432", username: "u", password: "p" };
  async function writeRoot() {
    const [bindingsDir, source] = [folderWith(), secret("db", entries)];
    await run([app, source, binding("db", source, app)], { bindingsDir });
    vi.stubEnv("SERVICE_BINDING_ROOT", bindingsDir);
    onTestFinished(() => void vi.unstubAllEnvs());
  }

  test("kube-service-bindings", async () => {
    await writeRoot();
    expect(getBinding("POSTGRESQL", "pg")).toEqual({
      type: "postgresql",
      host: "h",
      port: "5432",
      user: "u",
      password: "p",
    });
    expect((getBinding as any)()).toMatchObject([entries]);
  });

  test("@nebhale/service-bindings", async () => {
    await writeRoot();
    const all = await fromServiceBindingRoot();
    expect(all.map((each) => each.getName())).toEqual(["db"]);
    const [found] = await filter(all, "postgresql");
    expect(await get(found!, "password")).toBe("p");
  });
});
