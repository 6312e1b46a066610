import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Workspace } from "@svcbind/control-plane";
import { expect, inject, onTestFinished, test } from "vitest";
import { bundle, Command, eventually } from "../support/index.js";

/** A newcomer's machine: the bundle alone, far from the checkout, with a home and a /tmp of its own. */
function machine() {
  const workspace = new Workspace(join(tmpdir(), "svcbind demo-"));
  onTestFinished(() => workspace.close());
  const at = (...path: string[]) => join(workspace.path, ...path);
  cpSync(dirname(bundle), at("svcbind/dist"), { recursive: true });
  cpSync(join(bundle, "../../package.json"), at("svcbind/package.json"));
  for (const folder of ["home", "tmp"]) mkdirSync(at(folder));
  writeFileSync(at("kubeconfig"), "The user's own, which must not even be parsed: {");
  const env = {
    HOME: at("home"),
    TMPDIR: at("tmp"),
    KUBECONFIG: at("kubeconfig"),
    KUBE_BIN: inject("binaries").bin,
    XDG_CACHE_HOME: undefined,
  };
  const argv = [process.execPath, at("svcbind/dist/svcbind.js"), "demo"] as const;
  return {
    demo: (flags: string[] = [], more = {}) =>
      new Command(workspace, [...argv, ...flags], { cwd: at("home"), env: { ...env, ...more } }),
    shell: (script: string) =>
      new Command(workspace, ["sh", "-ec", script, ...argv], { cwd: at("home"), env }).result(),
    files: () => [...readdirSync(at("home")), ...readdirSync(at("tmp"))],
  };
}

/** Processes that run now. One that is dead but not yet reaped is left out. */
function processes() {
  const table = spawnSync("ps", ["-A", "-o", "pid=,ppid=,stat=,args="], { encoding: "utf8" }).stdout;
  return [...table.matchAll(/^\s*(\d+)\s+(\d+) +[^Z ]\S* +(.*)$/gm)].map(([, pid, parent, args]) => ({
    pid: Number(pid),
    parent: Number(parent),
    args: args!,
  }));
}

function descendants(ancestor: number, all = processes()): typeof all {
  return all
    .filter(({ parent }) => parent === ancestor)
    .flatMap((child) => [child, ...descendants(child.pid, all)]);
}

/** Waits until the demo has started a program, and gives a function that lists which of its processes remain. */
async function afterStarting(demo: Command, program: string) {
  const started = await eventually(() => {
    const found = descendants(demo.pid);
    expect(found.map(({ args }) => args).join("\n")).toContain(program);
    return found;
  });
  return () => processes().filter(({ pid }) => started.some((each) => each.pid === pid));
}

test("shows a scan, a binding, a chain and a rotation, in plain text with no password, and leaves nothing", async () => {
  const { demo, files } = machine();
  const running = demo();
  const remaining = await afterStarting(running, "run all");
  const { code, stdout, stderr } = await running.result();
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });

  for (const shown of [
    /svcbind bind cluster\/orders deployment\/reports --env DATABASE_URL=uri/,
    /DATABASE_URL=postgresql:\/\/app:\*{8}@.*sslmode=verify-full&sslrootcert=\/bindings\/orders\//,
    /JSONPath\/accounts +Ready=True +adds host, password, port, username\n/,
    /GoV1Template\/accounts +Ready=True +adds uri\n/,
    /TypeProvider\/accounts +Ready=True +adds provider, type\n/,
    /ServiceBinding\/account-service +Ready=True/,
    /\/bindings\/account-service +mounts Secret\//,
    /uri +https:\/\/teller:\*{8}@accounts\.example\.com:8443\/v1\n/,
    /hold the new password/,
    /Deployment\/online-banking +still generation 2/,
  ]) {
    expect(stdout).toMatch(shown);
  }
  expect(stdout).not.toMatch(/p(@|%40)ss/);
  expect(stdout).not.toContain("\u001b");
  expect([...files(), ...remaining()]).toEqual([]);
});

test("--keep prints commands that work as pasted, and Ctrl-C removes everything", async () => {
  const { demo, shell, files } = machine();
  const running = demo(["--keep"]);
  await running.expectLog("Press Ctrl-C");
  const remaining = await afterStarting(running, "kube-controller-manager");

  const invitation = running.stdout.slice(running.stdout.indexOf("Try it in another terminal"));
  const commands = invitation.match(/^ {2}(export|kubectl|svcbind) .*/gm)!.join("\n");
  const pasted = await shell(commands.replace(/svcbind explain .*/, '$& || echo "explain gave $?"'));
  expect(pasted).toMatchObject({ code: 0, stderr: "" });
  expect(pasted.stdout).toContain("typeprovider.mapping.service.binding/accounts");
  expect(pasted.stdout).toContain("/bindings/account-service");
  expect(pasted.stdout).toMatch(/First broken link: JSONPath\/accounts[^]*explain gave 1/);

  // The controllers still run: they report the break, and undo the binding.
  const exports = running.stdout.match(/^ {2}export .*/gm)!.join("\n");
  await eventually(async () => {
    const { stdout } = await shell(
      `${exports}\nkubectl get jsonpaths -o wide; kubectl get deployment online-banking -o yaml`,
    );
    expect(stdout).toMatch(/False.*\.status\.endpoint\.port/);
    expect(stdout).toContain("online-banking");
    expect(stdout).not.toContain("/bindings");
  });

  expect(await running.stop("SIGINT")).toMatchObject({ code: 0, stderr: "" });
  expect([...files(), ...remaining()]).toEqual([]);
});

test.each([
  ["SIGINT", 130],
  ["SIGTERM", 143],
] as const)("%s while the cluster starts ends it quietly", async (signal, code) => {
  const { demo, files } = machine();
  const running = demo(["--keep"]);
  const remaining = await afterStarting(running, "kube-apiserver");
  expect(await running.stop(signal)).toMatchObject({ code, stderr: "" });
  expect([...files(), ...remaining()]).toEqual([]);
});

test("even SIGKILL leaves nothing", async () => {
  const { demo, files } = machine();
  const running = demo(["--keep"]);
  const remaining = await afterStarting(running, "kube-apiserver");
  await running.kill();
  await eventually(() => expect([...files(), ...remaining()]).toEqual([]));
});

test("a closed pipe ends it quietly, even with --keep", async () => {
  const { shell, files } = machine();
  expect(await shell('"$0" "$@" --keep | true')).toMatchObject({ code: 0, stderr: "" });
  expect(files()).toEqual([]);
});

test("with no binaries and no micromamba, two lines say what to do", async () => {
  const { code, stderr } = await machine().demo([], { KUBE_BIN: undefined, PATH: "/nowhere" }).result();
  expect(code).toBe(1);
  expect(stderr).toMatch(/^svcbind: .*needs micromamba: see https:.*\nOr set KUBE_BIN .*\n$/);
});
