import { beforeAll, expect, test } from "vitest";
import { binding, mapper } from "../install/support/install.js";
import { createAuthority, issue, PASSWORD, programsOf } from "../servers/index.js";
import { root, svcbind } from "../support/command.js";
import { deployment, ref, secret } from "../support/index.js";
import { context, exec, rollout, svcbindIn, useNamespace } from "./support/target.js";
import { application, podSpec, requiring, sql } from "./support/workloads.js";

const ns = useNamespace("exec");
const host = `postgres.${ns.name}.svc`;
const source = secret("db", {});
const shop = requiring("db", application("shop"));
const reader = requiring("files", application("reader"));
let psql: string;

/** A server that admits nobody without TLS, behind a Service whose port is not its own. */
async function startPostgres() {
  const authority = await createAuthority();
  const { cert, key } = await issue(authority, [host]);
  const script = `
    initdb -D /tmp/data --no-sync --no-locale -E UTF8 -U postgres --auth-local=trust
    cd /tmp/data
    printf 'local all all trust\nhostssl all all all scram-sha-256\n' >pg_hba.conf
    umask 077; cat /tls/cert >server.crt; cat /tls/key >server.key
    exec postgres -D /tmp/data -k /tmp -c listen_addresses='*' -c fsync=off -c ssl=on`;
  const container = {
    ports: [{ name: "sql", containerPort: 5432 }],
    readinessProbe: { tcpSocket: { port: 5432 }, periodSeconds: 1 },
    volumeMounts: [{ name: "tls", mountPath: "/tls" }],
  };
  const volumes = [{ name: "tls", secret: { secretName: "tls" } }];
  const spec = { selector: { app: "postgres" }, ports: [{ port: 6543, targetPort: "sql" }] };
  await ns.apply([
    secret("tls", { cert, key }),
    { apiVersion: "v1", kind: "Service", metadata: { name: "postgres" }, spec },
    deployment("postgres", { ...podSpec(script, container), volumes }),
  ]);
  await rollout(ns, "postgres");
  await sql(ns, `CREATE USER app PASSWORD $pw$${PASSWORD}$pw$`);
  return authority.cert;
}

beforeAll(async () => {
  psql = `${await programsOf("postgresql")}/psql`;
  const facts = {
    type: "postgresql",
    host,
    port: "6543",
    username: "app",
    password: PASSWORD,
    database: "postgres",
  };
  const recipe = mapper("Recipe", "db", { service: ref(source), directory: "/bindings/db", for: "node" });
  const plain = mapper("Recipe", "files", { service: ref(source) });
  const bound = binding("db", ref(recipe), ref(shop));
  bound.metadata.annotations = { "svcbind.service.binding/env-from": "" };
  await ns.apply([secret("db", { ...facts, "ca.crt": await startPostgres() }), recipe, plain]);
  await ns.expectReady(recipe);
  await ns.apply([bound, shop, binding("files", ref(plain), ref(reader)), reader]);
  await Promise.all([rollout(ns, "shop"), rollout(ns, "reader")]);
}, 600_000);

const locally = (...command: string[]) =>
  svcbind(["exec", "deploy/shop", "--context", context, "-n", ns.name, "--", ...command], {
    cwd: root,
    env: { KUBECONFIG: process.env.KUBECONFIG },
  });

const WHO =
  "select usename || ' ' || ssl as who from pg_stat_ssl join pg_stat_activity using (pid) where pid = pg_backend_pid()";
const viaPsql = (query: string) => locally("sh", "-c", '"$0" -XwAt "$DATABASE_URL" -c "$1"', psql, query);
const viaNode = () =>
  locally(
    process.execPath,
    "-e",
    `const client = new (require("pg").Client)(process.env.DATABASE_URL);
     client.connect().then(() => client.query(process.argv[1])).then(({ rows }) => console.log(rows[0].who)).finally(() => client.end());`,
    WHO,
  );

test("psql and a Node program log in from this machine, over TLS", async () => {
  for (const result of [await viaPsql(WHO), await viaNode()]) {
    expect(result).toMatchObject({ code: 0, stdout: "app true\n" });
    // node-postgres adds a warning of its own about verify-ca.
    expect(result.stderr.match(/^svcbind: .*/gm)).toEqual([
      expect.stringMatching(/db: 127\.0\.0\.1:\d+ leads to port 6543 of Service \S+\/postgres$/),
    ]);
  }
  expect((await viaPsql("select repeat('x', 5000000)")).stdout).toHaveLength(5_000_001);
});

test("status --wait returns once the files and the variables are new, and both clients refuse another authority", async () => {
  const { cert } = await createAuthority();
  await ns.patch(source, { stringData: { "ca.crt": cert } });
  expect(await svcbindIn(ns, "status", "--wait", "secret/db")).toMatchObject({
    code: 0,
    stdout:
      "Deployment/shop: 1 of 1 Pods\nDeployment/reader: 1 of 1 Pods\nEvery consumer has the present credentials.\n",
  });
  expect(await exec(ns, "deployment/reader", "cat", "/bindings/files/ca.crt")).toBe(cert);
  expect(await svcbindIn(ns, "status")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Deployment\/shop +1 of 1 +Ready/),
  });

  expect(await viaPsql(WHO)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("certificate verify failed"),
  });
  expect(await viaNode()).toMatchObject({ code: 1, stderr: expect.stringContaining("unable to verify") });
});
