import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { findKubernetes } from "@svcbind/control-plane";
import { build, type Build } from "./build.js";
import { OPERATORS } from "./catalog/index.js";
import { judge, type Verdict } from "./judge.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { keep: { type: "string" }, replay: { type: "string" }, verbose: { type: "boolean" } },
});
const wanted = (positionals.includes("all") ? Object.keys(OPERATORS) : positionals).map(
  (each) => each.split("@") as [string, string?],
);
if (wanted.length === 0 || wanted.some(([name]) => !Object.hasOwn(OPERATORS, name))) {
  console.error(
    "Usage: npm run operators -- all | NAME[@VERSION]... [--keep DIR | --replay DIR] [--verbose]",
  );
  console.error(`The names are: ${Object.keys(OPERATORS).join(", ")}`);
  process.exit(2);
}

// One operator has a fixed folder for its webhook's key.
const ISOLATE = `ip link set lo up && mount -t tmpfs run /run &&
  mkdir -p /tmp/k8s-webhook-server && mount -t tmpfs keys /tmp/k8s-webhook-server && exec "$@"`;

async function observe(folder: string) {
  const runs: Build[][] = [];
  for (const [name, version] of wanted) {
    const { needs } = OPERATORS[name]!;
    rmSync(join(folder, `${name}.json`), { force: true });
    runs.push([...(needs ? [await build(needs)] : []), await build(name, version)]);
  }
  const bin = await findKubernetes({ env: process.env, onProgress: console.error });
  const script = fileURLToPath(new URL("observe.ts", import.meta.url));
  const node = [process.execPath, ...process.execArgv, script, JSON.stringify({ bin, runs, folder })];
  const { error } = spawnSync(
    "unshare",
    ["--map-root-user", "--net", "--mount", "sh", "-c", ISOLATE, "sh", ...node],
    { stdio: "inherit" },
  );
  if (error) throw error;
}

/** Prints what the recipe got wrong, and says whether the run counts as passed. */
async function report(name: string, file: string) {
  if (!existsSync(file)) {
    console.log(`${name}: did not run`);
    return false;
  }
  const { version, observations } = JSON.parse(readFileSync(file, "utf8"));
  const verdicts: Verdict[] = [];
  for (const observation of observations) verdicts.push(...(await judge(OPERATORS[name]!, observation)));

  const count = (result: Verdict["result"]) => verdicts.filter((each) => each.result === result).length;
  console.log(
    `${name} ${version}: ${count("agrees")} agree, ${count("refused")} refused, ${count("untouched")} untouched, ${count("fault")} faults`,
  );
  for (const { title, result, remarks } of verdicts) {
    if (result === "fault" || (values.verbose && result !== "agrees"))
      console.log([`  ${result}: ${title}`, ...remarks].join("\n    "));
  }
  return count("agrees") > 0 && count("fault") === 0;
}

const kept = values.replay ?? values.keep;
const folder = kept ? resolve(kept) : mkdtempSync(join(tmpdir(), "svcbind-operators-"));
try {
  mkdirSync(folder, { recursive: true });
  if (!values.replay) await observe(folder);
  for (const [name] of wanted) if (!(await report(name, join(folder, `${name}.json`)))) process.exitCode = 1;
} finally {
  if (!kept) rmSync(folder, { recursive: true });
}
