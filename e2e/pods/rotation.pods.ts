import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { codeBlocks } from "../docs/support/markdown.js";
import { bundle, root } from "../support/command.js";
import { deployment } from "../support/index.js";
import { FIRST_PASSWORD, startOrders, toOrders } from "./support/orders.js";
import { context, exec, kubectl, patiently, rollout, run, useNamespace } from "./support/target.js";
import { podSpec, requiring, sql } from "./support/workloads.js";

const ROTATIONS = Number(process.env.PODS_ROTATIONS ?? 2);
const ns = useNamespace("rotation");
let orders: Awaited<ReturnType<typeof startOrders>>;
let [old, next] = ["shop_a", "shop_b"];

const GUIDE = codeBlocks(readFileSync(join(root, "docs/guides/rotation.md"), "utf8"));
const fromGuide = (words: string) => GUIDE.find(({ text }) => text.includes(words))!.text;

/** Runs commands of the guide as they stand, against this namespace. */
function runCommands(commands: string) {
  const target = `--context '${context}' -n ${ns.name}`;
  const setting = `
    kubectl() { command kubectl ${target} "$@"; }
    svcbind() { '${process.execPath}' '${bundle}' "$@" ${target}; }
    psql() { kubectl exec -i deployment/postgres -- psql -h /tmp -U postgres "$@"; }
    old=${old} next=${next}`;
  return run("bash", "-eo", "pipefail", "-c", `${setting}\n${commands}`);
}

/** Logs in without end, and records each result in the database: a failure under an account that never changes. */
function client(name: string, uri: string) {
  const record = (ok: boolean) => `-wqc "INSERT INTO logins VALUES ('${name}', ${ok}, session_user)"`;
  const witness = `postgresql://witness:witness@${orders.entries.host}/postgres`;
  const script = `while :; do psql ${record(true)} "${uri}" || psql ${record(false)} ${witness}; sleep 0.1; done`;
  return requiring("orders", deployment(name, podSpec(script)));
}

async function logins(condition: string) {
  const query = `SELECT count(*) FILTER (WHERE client = 'files'), count(*) FILTER (WHERE client = 'variables') FROM logins WHERE ${condition}`;
  const [files, variables] = (
    await exec(ns, "deployment/postgres", "psql", "-h/tmp", "-Upostgres", "-Atc", query)
  ).split("|");
  return { files: Number(files), variables: Number(variables) };
}

/** Waits until both clients have made further logins that meet the condition. */
async function expectMoreLogins(condition: string, count = 1) {
  const before = await logins(condition);
  await patiently(async () => {
    const { files, variables } = await logins(condition);
    expect(Math.min(files - before.files, variables - before.variables)).toBeGreaterThanOrEqual(count);
  });
}

beforeAll(async () => {
  orders = await startOrders(ns);
  await sql(ns, fromGuide("CREATE ROLE"));
  await sql(
    ns,
    `ALTER ROLE shop_a LOGIN PASSWORD '${FIRST_PASSWORD}'; CREATE ROLE witness LOGIN PASSWORD 'witness';
     CREATE TABLE logins (client text, ok boolean, account text); GRANT INSERT ON logins TO shop, witness`,
  );
  const [files, variables] = [
    client("files", "$(cat /bindings/orders/uri)"),
    client("variables", "$DATABASE_URL"),
  ];
  const env = [{ name: "DATABASE_URL", key: "uri" }];
  await ns.apply([
    toOrders(orders.recipe, files),
    toOrders(orders.recipe, variables, { env }),
    files,
    variables,
  ]);
  await Promise.all([rollout(ns, "files"), rollout(ns, "variables")]);
  await expectMoreLogins("ok");
});

test(
  `no login fails through ${ROTATIONS} rotations by the guide's procedure`,
  { timeout: 3_600_000 },
  async () => {
    for (let round = 0; round < ROTATIONS; round++) {
      await runCommands(fromGuide("status --wait"));
      await expectMoreLogins(`ok AND account = '${next}'`);
      [old, next] = [next, old];
    }
    console.log("logins through the rotations:", await logins("ok"));
    expect(await logins("NOT ok")).toEqual({ files: 0, variables: 0 });
    expect(await kubectl("logs", "-n", ns.name, "deployment/postgres")).not.toMatch(
      /authentication failed|not permitted to log in/,
    );
  },
);

test("with the gate a wrong password fails no login, and without it both clients fail", async () => {
  await runCommands(fromGuide("gate --manifests"));
  await rollout(ns, "svcbind-gate");
  await runCommands(fromGuide("status --wait"));
  const { generation } = (await ns.get(deployment("variables"))).metadata;

  await ns.patch(orders.source, { stringData: { password: "mistyped" } });
  await patiently(() => ns.expectCondition(orders.recipe, { status: "False", reason: "LoginRejected" }));
  await ns.expectCondition(toOrders(orders.recipe, deployment("files")), {
    type: "UpToDate",
    status: "False",
  });
  await expectMoreLogins("ok", 150);
  expect(await logins("NOT ok")).toEqual({ files: 0, variables: 0 });
  expect((await ns.get(deployment("variables"))).metadata.generation).toBe(generation);

  await runCommands("kubectl annotate recipe/orders svcbind.service.binding/gate-");
  await expectMoreLogins("NOT ok");
});
