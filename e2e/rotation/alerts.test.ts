import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, inject, onTestFinished, test } from "vitest";
import { anchors } from "../docs/support/markdown.js";
import { parseManifests, root } from "../support/index.js";

const run = promisify(execFile);

async function chartRules() {
  const { stdout } = await run(
    inject("binaries").helm,
    ["template", "svcbind", "charts/svcbind", "--set", "metrics.alerts.enabled=true"],
    { cwd: root, maxBuffer: 2 ** 26 },
  );
  return parseManifests(stdout).find(({ kind }) => kind === "PrometheusRule")!.spec;
}

const stale = (reason: string) =>
  `svcbind_resources_not_up_to_date{kind="ServiceBinding",namespace="shop",reason="${reason}"}`;
const counted = (ready: string, reason: string) =>
  `svcbind_resources{kind="Recipe",namespace="shop",ready="${ready}",reason="${reason}"}`;
const AT_RISK = 'svcbind_workloads_at_risk{namespace="shop",kind="Deployment",name="shop",binding="db"}';
const LEADER = 'leader_election_master_status{name="svcbind-core",pod="a"}';

/** A series with a value each minute, the minute to look at, and the alerts that fire by then. */
const CASES: [string, string, number, string[]][] = [
  [counted("True", "Mapped"), "1x60", 50, []],
  [counted("False", "SourceNotFound"), "1x60", 10, []],
  [counted("False", "SourceNotFound"), "1x60", 20, ["SvcbindNotReady"]],
  [counted("Unknown", "Pending"), "1x60", 20, ["SvcbindNotReady"]],
  [stale("LinkBroken"), "1x60", 3, []],
  [stale("LinkBroken"), "1x60", 7, ["SvcbindCredentialsStale"]],
  [stale("LinkBroken"), "1x10 stale", 13, []],
  [stale("Revoked"), "1x60", 3, ["SvcbindRevoked"]],
  [stale("Paused"), "1x1500", 600, []],
  [stale("Paused"), "1x1500", 1450, ["SvcbindPausedTooLong"]],
  [counted("False", "LoginRejected"), "1x60", 1, []],
  [counted("False", "LoginRejected"), "1x60", 20, ["SvcbindLoginRejected"]],
  [AT_RISK, "1x60", 3, ["SvcbindWorkloadAtRisk"]],
  [AT_RISK, "1 stale", 3, []],
  [LEADER, "1x60", 50, []],
  [LEADER, "1x10 stale", 20, ["SvcbindControllerDown"]],
];

// conda-forge has no promtool, so .ci/run takes Debian's.
const { PROMTOOL = "" } = process.env;

test.skipIf(!PROMTOOL)("promtool finds that each alert fires when it should, and only then", async () => {
  const folder = mkdtempSync(join(tmpdir(), "svcbind-alerts-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const tests = CASES.map(([series, values, minute, firing]) => ({
    interval: "1m",
    input_series: [{ series, values }],
    promql_expr_test: [
      {
        expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
        eval_time: `${minute}m`,
        exp_samples: firing.map((name) => ({ labels: `{alertname="${name}"}`, value: 1 })),
      },
    ],
  }));
  writeFileSync(join(folder, "rules.json"), JSON.stringify(await chartRules()));
  writeFileSync(
    join(folder, "tests.json"),
    JSON.stringify({ rule_files: ["rules.json"], evaluation_interval: "1m", tests }),
  );
  const { stdout } = await run(PROMTOOL, ["test", "rules", "tests.json"], { cwd: folder });
  expect(stdout).toContain("SUCCESS");
});

test("each alert is tested, and links to its fix", async () => {
  for (const { alert, annotations } of (await chartRules()).groups[0].rules) {
    const [page, anchor] = annotations.runbook_url.split("#");
    expect(anchors(readFileSync(join(root, page), "utf8"))).toContain(anchor);
    expect(CASES.flatMap(([, , , firing]) => firing)).toContain(alert);
  }
});
