import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { binding, mapper, rule, userIn } from "../install/support/install.js";
import {
  bundle,
  deployment,
  eventually,
  parseManifests,
  ref,
  secret,
  useCluster,
  type Manifest,
  type Namespace,
} from "../support/index.js";

// TypeProvider has a controller only where a test starts one.
const cluster = useCluster({
  crdFolders: ["core", "go-template", "type-provider", "sharing"],
  controllers: ["core", "go-template", "sharing"],
});

const PREFIX = "svcbind.service.binding";
const RBAC = "rbac.authorization.k8s.io";
const source = secret("db", { type: "postgresql", password: "first-canary" });
const mappings = [{ name: "uri", value: "db://{{ .password }}" }];
const uri = mapper("GoV1Template", "db", { service: ref(source), mappings });
const app = deployment("app");

async function svcbind(ns: Namespace, args: string[], kubeconfig?: string) {
  const result = await cluster.svcbind([...args, "-n", ns.name], { kubeconfig });
  expect(result.stdout + result.stderr).not.toContain("canary");
  return result;
}

async function json(ns: Namespace, args: string[], kubeconfig?: string) {
  const { code, stdout } = await svcbind(ns, [...args, "-o", "json"], kubeconfig);
  return { code, ...JSON.parse(stdout) };
}

async function bound(service: Manifest = uri, annotations = {}, workload = app) {
  const ns = await cluster.namespace();
  await ns.apply([source, workload]);
  await ns.expectReady(await ns.apply(service));
  await ns.expectReady(
    await ns.apply({ ...binding("db", ref(service), ref(app)), metadata: { name: "db", annotations } }),
  );
  return ns;
}

const rotate = (ns: Namespace) => ns.patch(source, { stringData: { password: "second-canary" } });

/** A Pod of the workload's present template, whose container has run since long ago. */
async function runPod(ns: Namespace, name: string, workload = app) {
  const { template } = (await ns.get(workload)).spec;
  const pod = await eventually(() =>
    ns.create({ apiVersion: "v1", kind: "Pod", ...template, metadata: { name, ...template.metadata } }),
  );
  const state = { running: { startedAt: "2020-01-01T00:00:00Z" } };
  const container = {
    name: template.spec.containers[0].name,
    state,
    ready: true,
    restartCount: 0,
    image: "i",
    imageID: "i",
  };
  return ns.setStatus(pod, { phase: "Running", containerStatuses: [container] });
}

test("a rotation that a controller with no Lease has missed is stale, until one runs again", async () => {
  const controller = await cluster.run(["type-provider"]);
  const typed = mapper("TypeProvider", "db", { service: ref(source), provider: "p" });
  const ns = await bound(typed);
  await controller.stop();
  expect(await json(ns, ["status"])).toMatchObject({ code: 0, unseen: [] });
  await rotate(ns);

  const stale = { kind: "TypeProvider", reason: "ControllerNotRunning" };
  const viewer = await userIn(
    cluster,
    ns,
    ["servicebinding.io", "service.binding", "mapping.service.binding", "apps"].map((group) =>
      rule("get list", `*.${group}`),
    ),
  );
  const [status, explained, waited, viewed, refused] = await Promise.all([
    json(ns, ["status"]),
    json(ns, ["explain", "secret/db"]),
    json(ns, ["status", "--wait", "secret/db", "--timeout", "1"]),
    json(ns, ["status"], viewer.kubeconfig),
    svcbind(ns, ["status", "--wait", "typeprovider/db"], viewer.kubeconfig),
  ]);
  expect(status).toMatchObject({ code: 1, bindings: [{ health: "Stale", brokenLink: stale }] });
  expect(explained).toMatchObject({ code: 1, firstBroken: stale });
  expect(waited).toMatchObject({
    code: 1,
    waitingFor: [expect.stringContaining("has not followed its inputs")],
  });
  expect(viewed.unseen).toContain("whether outputs follow their inputs: you may not get secrets");
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("cannot tell") });

  await cluster.run(["type-provider"]);
  expect(await json(ns, ["status", "--wait", "secret/db"])).toMatchObject({ code: 0, arrived: true });
  expect(await ns.entries(typed)).toMatchObject({ password: "second-canary" });
});

test("a controller that has lost its rights is noticed when it misses a rotation", async () => {
  const grant = await cluster.in("default").create({
    apiVersion: `${RBAC}/v1`,
    kind: "ClusterRoleBinding",
    metadata: { name: "typer" },
    roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: "cluster-admin" },
    subjects: [{ kind: "User", name: "typer" }],
  });
  const kubeconfig = await cluster.kubeconfigFor({ user: "typer" });
  await cluster.run(["type-provider"], { kubeconfig });
  const ns = await bound(mapper("TypeProvider", "db", { service: ref(source), provider: "p" }));
  await ns.delete(grant);
  await eventually(() => expect(cluster.in(ns.name, kubeconfig).get(source)).rejects.toThrow("forbidden"));
  await rotate(ns);
  expect(await json(ns, ["status"])).toMatchObject({
    code: 1,
    bindings: [{ health: "Stale", brokenLink: { kind: "TypeProvider" } }],
  });
});

test("variables that hide one another are named", async () => {
  const workload = deployment("app", {
    containers: [{ name: "app", image: "i", envFrom: [{ secretRef: { name: "db" } }] }],
  });
  const ns = await bound(uri, { [`${PREFIX}/env-from`]: "" }, workload);
  const [status, explained] = await Promise.all([
    json(ns, ["status"]),
    svcbind(ns, ["explain", "deploy/app"]),
  ]);
  expect(status).toMatchObject({ code: 1, bindings: [{ brokenLink: { reason: "OwnVariablesHidden" } }] });
  expect(explained).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('hides password, which its envFrom of Secret "db" gives too'),
  });
});

const readerOf = (name: string, secretName: string) =>
  deployment(name, {
    containers: [
      {
        name: "app",
        image: "i",
        env: [{ name: "P", valueFrom: { secretKeyRef: { name: secretName, key: "password" } } }],
      },
    ],
  });

test("readers with no binding and unused chains are listed, and a deleted mapper's workloads are at risk", async () => {
  const ns = await bound();
  const spare = mapper("GoV1Template", "spare", { service: ref(uri), mappings });
  await ns.apply([
    readerOf("chart", "db-gov1template"),
    readerOf("legacy", "db"),
    readerOf("other", "unrelated"),
    spare,
  ]);
  await ns.expectReady(spare);
  const [before, explained] = await Promise.all([
    svcbind(ns, ["status"]),
    svcbind(ns, ["explain", "secret/db"]),
  ]);
  expect([before.code, before.stdout.split("\n\n").slice(1)]).toEqual([
    0,
    [
      `\
READER WITH NO BINDING   SECRET            HEALTH   BROKEN LINK
Deployment/chart         db-gov1template   Ready    -
Deployment/legacy        db                Ready    -`,
      `\
UNUSED MAPPER        SERVICE           HEALTH   BROKEN LINK
GoV1Template/spare   GoV1Template/db   Ready    -
`,
    ],
  ]);
  expect(explained.stdout).toMatch(
    /└─ ✓ Deployment\/chart +Found +reads Secret\/db-gov1template without a binding; since 20/,
  );
  expect(explained.stdout).toMatch(/\n✓ Deployment\/legacy +Found +reads Secret\/db without/);

  await ns.delete(uri);
  await ns.expectGone(secret("db-gov1template", {}));
  const atRisk = (...names: string[]) => ({
    code: 1,
    atRisk: names.map((name) => ({
      kind: "Deployment",
      name,
      risk: expect.stringMatching(/^GoV1Template\/db does not exist.*cannot start/),
    })),
  });
  expect(
    await Promise.all(
      [["status"], ["explain", "gov1template/db"], ["explain", "deploy/app"]].map((args) => json(ns, args)),
    ),
  ).toMatchObject([atRisk("app", "chart"), atRisk("app", "chart"), atRisk("app")]);
});

test("Pods are counted, and --wait follows an import until the last old one has gone", async () => {
  const [data, shop] = [await cluster.namespace(), await cluster.namespace()];
  const shared = mapper("BindingExport", "db", { service: ref(source), to: { namespaces: [shop.name] } });
  const borrowed = mapper("BindingImport", "db", { from: { namespace: data.name, name: "db" } });
  const use = binding("db", ref(borrowed), ref(app));
  await data.apply([source, shared, readerOf("server", "db")]);
  await shop.apply([app, borrowed, { ...use, spec: { ...use.spec, env: [{ name: "P", key: "password" }] } }]);
  await shop.expectReady(use);
  const old = await runPod(shop, "old");
  await runPod(data, "server", readerOf("server", "db"));
  const { generation } = (await shop.get(app)).metadata;
  await rotate(data);
  await eventually(async () => expect((await shop.get(app)).metadata.generation).toBeGreaterThan(generation));
  await runPod(shop, "new");

  const owner = await userIn(cluster, data, [rule("*", "*.*")]);
  const except = ["--except", "pod/server"];
  const [status, explained, exports, unexcepted, asOwner] = await Promise.all([
    svcbind(shop, ["status"]),
    json(shop, ["explain", "deploy/app"]),
    svcbind(data, ["status", "-o", "yaml"]),
    json(data, ["status", "--wait", "secret/db", "--timeout", "1"]),
    svcbind(data, ["status", "--wait", "secret/db", ...except], owner.kubeconfig),
  ]);
  expect(status).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/1 of 2 +Stale[^]*old: made from an older template/),
  });
  expect(explained.root.links[0].pods).toEqual({
    total: 2,
    present: 1,
    rest: [{ name: "old", lag: "OldTemplate" }],
  });
  expect(parseManifests(`apiVersion: v1\nkind: Any\nmetadata: { name: a }\n${exports.stdout}`)).toMatchObject(
    [
      {
        healthy: true,
        exports: [{ name: "db", health: "Ready", importers: [{ namespace: shop.name, name: "db" }] }],
      },
    ],
  );
  expect(unexcepted).toMatchObject({
    code: 1,
    waitingFor: [expect.stringContaining("Deployment/app in"), expect.stringContaining("Pod/server")],
  });
  expect(asOwner).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(
      new RegExp(`that you may see[^]*Could not see users in namespace "${shop.name}"`),
    ),
  });

  const { since } = (await shop.get(borrowed)).status.grant;
  expect((await json(data, ["explain", "bindingexport/db"], owner.kubeconfig)).users).toMatchObject([
    { state: "Unknown", since },
  ]);

  const waiting = cluster.start([
    process.execPath,
    bundle,
    "status",
    "--wait",
    "secret/db",
    "-n",
    data.name,
    ...except,
  ]);
  await waiting.expectLog("Waiting for Deployment/app");
  await shop.patch(old, { metadata: { labels: null } });
  await waiting.expectLog("Waiting for Pod/old");
  await shop.delete(old);
  expect(await waiting.result()).toMatchObject({
    code: 0,
    stdout: `Deployment/app in ${shop.name}: 1 of 1 Pods\nDeployment/server: no Pod seen\nEvery consumer has the present credentials.\n`,
  });
});

test("explain warns of a host that is no Service", async () => {
  const address = [{ name: "host", value: "pg.default.svc" }];
  const ns = await bound(mapper("GoV1Template", "db", { service: ref(source), mappings: address }));
  expect(await json(ns, ["explain", "deploy/app"])).toMatchObject({
    code: 0,
    warnings: [expect.stringContaining('has no Service "pg"')],
  });
});

test("explain's requests do not grow with the mappers beside its subject", async () => {
  const ns = await bound();
  const others = Array.from({ length: 30 }, (_, index) =>
    mapper("GoV1Template", `m${index}`, { service: ref(secret(`s${index}`, {})), mappings }),
  );
  await Promise.all(others.map((each) => ns.create(each)));
  await svcbind(
    ns,
    ["explain", "secret/db"],
    await cluster.kubeconfigFor({ user: "counted", groups: ["system:masters"] }),
  );
  const requests = await cluster.requests("counted");
  const lists = requests.filter(({ verb }) => verb === "list").map(({ uri: path }) => path);
  expect(lists).toEqual([...new Set(lists)]);
  expect(requests.filter(({ resource }) => resource === "secrets").length).toBeLessThan(10);
});

test.each([
  [["-n", "defualt"], 'no namespace "defualt"; did you mean default?'],
  [["--timeout", "5"], "go with --wait"],
  [["--wait", "secret/absent"], "does not exist"],
])("status %j exits with 2", async (args, hint) => {
  expect(await cluster.svcbind(["status", ...args])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(hint),
  });
});

const node = (script: string) => ["--", process.execPath, "-e", script];
const execIn = (ns: Namespace, args: string[], kubeconfig?: string) =>
  cluster.start([process.execPath, bundle, "exec", "deploy/app", "-n", ns.name, ...args], { kubeconfig });

test("exec gives a command the variables and private files with `get` alone, and passes on signals and the exit code", async () => {
  const entries = [
    { name: "NODE_OPTIONS", value: "--no-such-flag" },
    { name: "KEY_FILE", value: "/etc/key" },
  ];
  const annotations = { [`${PREFIX}/env-from`]: "", [`${PREFIX}/files`]: "password=/etc/key" };
  const ns = await bound(
    mapper("GoV1Template", "db", { service: ref(source), mappings: entries }),
    annotations,
  );
  const { kubeconfig } = await userIn(cluster, ns, [
    rule("get", "deployments.apps"),
    rule("get", "secrets", "db-gov1template"),
  ]);
  await eventually(() => cluster.in(ns.name, kubeconfig).get(app));
  const script = `
    const fs = require("fs"), { password, KEY_FILE, SERVICE_BINDING_ROOT: root } = process.env;
    process.on("SIGTERM", () => process.exit(7));
    const files = [root + "/db/password", KEY_FILE];
    const modes = [root + "/..", ...files].map((path) => fs.statSync(path).mode & 0o777);
    console.log(JSON.stringify({ root, modes, values: [password, ...files.map((path) => fs.readFileSync(path, "utf8"))] }));
    setInterval(() => {}, 1000);`;
  const running = execIn(ns, node(script), kubeconfig);
  await running.expectLog("values");
  const { code, stdout, stderr } = await running.stop("SIGTERM");
  const { root, ...seen } = JSON.parse(stdout);
  expect([code, seen]).toEqual([7, { modes: [0o700, 0o600, 0o600], values: Array(3).fill("first-canary") }]);
  expect(stderr).toContain("NODE_OPTIONS is left out");
  expect(stderr).not.toContain("canary");
  expect(existsSync(dirname(root))).toBe(false);

  const failures = [
    node("process.kill(process.pid, 'SIGKILL')"),
    ["--", "no-such-program"],
    ["-c", "ap", ...node("")],
  ];
  expect(await Promise.all(failures.map((args) => execIn(ns, args).result()))).toMatchObject([
    { code: 137 },
    { code: 127 },
    { code: 125, stderr: expect.stringContaining("did you mean app?") },
  ]);
});
