import { beforeAll, expect, test } from "vitest";
import { binding, mapper, rule, userIn } from "../install/support/install.js";
import {
  crd,
  deployment,
  eventually,
  ref,
  secret,
  useCluster,
  type Command,
  type Manifest,
  type Namespace,
} from "../support/index.js";
import { unusedPort } from "../webhook/support/webhook.js";

const cluster = useCluster({ crds: [crd("example.com/v1", "Database")] });
const PASSWORD = "canary-password";
const PAUSED = "svcbind.service.binding/paused";
let metricsUrl: string;
let controllers: Command;

beforeAll(async () => {
  const address = `127.0.0.1:${await unusedPort()}`;
  metricsUrl = `http://${address}/metrics`;
  controllers = await cluster.run([
    "core",
    "jsonpath",
    "go-template",
    "type-provider",
    "--metrics-bind-address",
    address,
  ]);
});

const source = secret("creds", { password: PASSWORD });
const database = {
  apiVersion: "example.com/v1",
  kind: "Database",
  metadata: { name: "db" },
  status: { host: "h" },
};
const fields = mapper("JSONPath", "db", {
  service: ref(database),
  sources: [{ id: "user", ...ref(source) }],
  mappings: [
    { name: "host", path: ".status.host" },
    { name: "password", source: "user", key: "password" },
  ],
});
const uri = mapper("GoV1Template", "db", {
  service: ref(fields),
  mappings: [{ name: "uri", value: "db://{{ .password }}@{{ .host }}" }],
});
const typed = mapper("TypeProvider", "db", { service: ref(uri), type: "mysql" });
const bound = binding("db", ref(typed), ref(deployment("app")));

async function chain() {
  const ns = await cluster.namespace();
  await ns.apply([source, database, deployment("app")]);
  for (const link of [fields, uri, typed, bound]) await ns.expectReady(await ns.apply(link));
  return ns;
}

async function status(ns: Namespace, kubeconfig?: string) {
  const { code, stdout, stderr } = await cluster.svcbind(["status", "-n", ns.name, "-o", "json"], {
    kubeconfig,
  });
  expect(stdout + stderr).not.toContain(PASSWORD);
  return { code, ...JSON.parse(stdout) };
}

async function metricsOf(ns: Namespace) {
  const text = await (await fetch(metricsUrl)).text();
  return text
    .split("\n")
    .filter((line) => line.startsWith("svcbind_resources") && line.includes(`namespace="${ns.name}"`))
    .join("\n");
}

async function expectHealthy(ns: Namespace) {
  for (const link of [fields, uri, typed, bound])
    await ns.expectCondition(link, { type: "UpToDate", status: "True" });
  await eventually(async () => expect(await metricsOf(ns)).not.toMatch(/not_up_to_date|ready="False"/));
  expect(await status(ns)).toMatchObject({ code: 0, bindings: [{ health: "Ready" }] });
}

const spec = (link: Manifest, change: object) => (ns: Namespace) => ns.patch(link, { spec: change });
const template = (value: string) => spec(uri, { mappings: [{ name: "uri", value }] });
const freeze = (link: Manifest) => async (ns: Namespace) => {
  await ns.patch(await ns.secretOf(link), { immutable: true });
  await ns.patch(source, { stringData: { password: "rotated" } });
};

const breakages: [string, (ns: Namespace) => Promise<unknown>, Manifest, string][] = [
  ["the service is deleted", (ns) => ns.delete(database), fields, "ServiceNotFound"],
  ["a source is deleted", (ns) => ns.delete(source), fields, "SourceNotFound"],
  ["a field goes", (ns) => ns.setStatus(database, { host: null }), fields, "ValueNotFound"],
  ["a key goes", (ns) => ns.patch(source, { data: { password: null } }), fields, "EntryNotFound"],
  [
    "a path is mistyped",
    spec(fields, { mappings: [{ name: "host", path: "status" }] }),
    fields,
    "InvalidPath",
  ],
  ["a kind is mistyped", spec(fields, { service: { kind: "Databse" } }), fields, "KindNotFound"],
  ["the first output is frozen", freeze(fields), fields, "OutputRejected"],
  ["the first mapper is deleted", (ns) => ns.delete(fields), uri, "ServiceNotFound"],
  ["a template does not parse", template("{{ .host"), uri, "InvalidTemplate"],
  ["a template fails", template("{{ .absent }}"), uri, "TemplateFailed"],
  ["a template runs away", template("{{ range 99999999999 }}{{ end }}"), uri, "LimitExceeded"],
  ["the second output is frozen", freeze(uri), uri, "OutputRejected"],
  ["the second mapper is deleted", (ns) => ns.delete(uri), typed, "ServiceNotFound"],
  ["the last mapper names itself", spec(typed, { service: ref(typed) }), typed, "CycleDetected"],
  [
    "the last mapper states a wrong plural",
    spec(typed, { service: { resource: "others" } }),
    typed,
    "ResourceMismatch",
  ],
];

test.concurrent.each(breakages)(
  "when %s, the binding, the metrics and status all show it, until it is mended",
  async (_, damage, link, reason) => {
    const ns = await chain();
    await damage(ns);
    await ns.expectCondition(bound, {
      type: "UpToDate",
      status: "False",
      reason: "LinkBroken",
      message: `${link.kind} "db" is not ready (${reason})`,
    });
    await ns.expectReady(bound);
    await eventually(async () => {
      const metrics = await metricsOf(ns);
      expect(metrics).toContain(
        `svcbind_resources{kind="${link.kind}",namespace="${ns.name}",ready="False",reason="${reason}"} 1`,
      );
      expect(metrics).toContain(
        `svcbind_resources_not_up_to_date{kind="ServiceBinding",namespace="${ns.name}",reason="LinkBroken"} 1`,
      );
    });
    expect(await status(ns)).toMatchObject({
      code: 1,
      healthy: false,
      bindings: [{ health: "Stale", brokenLink: { kind: link.kind, name: "db", reason } }],
    });

    if (reason === "OutputRejected") await ns.delete(await ns.secretOf(link));
    await ns.apply([source, database, fields, uri, typed]);
    await ns.patch(typed, { spec: { service: { resource: null } } });
    await expectHealthy(ns);
  },
);

test("when the last mapper is deleted, the binding is broken as well as stale", async () => {
  const ns = await chain();
  await ns.delete(typed);
  await ns.expectCondition(bound, { type: "UpToDate", status: "False", message: 'TypeProvider "db"' });
  expect(await status(ns)).toMatchObject({
    code: 1,
    bindings: [{ health: "Broken", brokenLink: { kind: "TypeProvider", reason: "NotFound" } }],
  });
  await ns.apply(typed);
  await expectHealthy(ns);
});

test("a rotation costs each mapper two writes and the binding none, and leaves an Event that names the entries", async () => {
  const ns = await chain();
  const writes = async () =>
    (await cluster.writes("svcbind", ns.name)).filter(({ resource }) => resource !== "events");
  const before = (await writes()).length;
  const { revision } = (await ns.get(typed)).status;
  await ns.patch(source, { stringData: { password: "second-canary" } });
  const events = await eventually(async () => {
    const found = (await ns.list({ apiVersion: "v1", kind: "Event" })).filter(
      ({ reason }) => reason === "Rotated",
    );
    expect(found.map(({ message }) => message as string).sort()).toEqual([
      'Secret "db-gov1template": changed password, uri',
      'Secret "db-jsonpath": changed password',
      'Secret "db-typeprovider": changed password, uri',
    ]);
    return found;
  });
  expect(JSON.stringify(events) + controllers.logs).not.toContain("canary");
  expect((await writes()).length - before).toBe(6);
  const { status: after } = await ns.get(typed);
  expect(after.revision).not.toBe(revision);
  expect(await status(ns)).toMatchObject({ bindings: [{ lastRotation: after.revisionTime }] });
  expect(Date.parse(after.revisionTime)).not.toBeNaN();
});

test("a paused mapper holds its output, says so down the chain, and catches up afterwards", async () => {
  const ns = await chain();
  const before = await ns.entries(typed);
  await ns.patch(uri, { metadata: { annotations: { [PAUSED]: "true" } } });
  await ns.expectCondition(bound, {
    type: "UpToDate",
    status: "False",
    reason: "Paused",
    message: 'GoV1Template "db"',
  });
  await ns.patch(source, { stringData: { password: "new" } });
  await ns.expectEntries(fields, { host: "h", password: "new" });
  await ns.delete(await ns.secretOf(uri));
  await ns.expectEntries(uri, { host: "h", password: PASSWORD, uri: before.uri });
  await ns.expectCondition(uri, { status: "True", message: "paused" });
  expect(await status(ns)).toMatchObject({
    code: 0,
    bindings: [{ health: "Paused", brokenLink: { kind: "GoV1Template" } }],
  });

  await ns.patch(uri, { metadata: { annotations: { [PAUSED]: null } } });
  await ns.expectEntries(typed, { ...before, password: "new", uri: "db://new@h" });
  await expectHealthy(ns);
});

test("a cycle comes to rest", async () => {
  const ns = await chain();
  await ns.patch(fields, { spec: { service: ref(typed) } });
  for (const link of [fields, uri, typed]) await ns.expectNotReady(link, "CycleDetected");
  await ns.expectCondition(bound, { type: "UpToDate", status: "False" });
  // A whole other chain is time enough for a loop of writes to show.
  await chain();
  const before = (await cluster.writes("svcbind", ns.name)).filter(
    ({ resource }) => resource !== "events",
  ).length;
  await chain();
  expect(
    (await cluster.writes("svcbind", ns.name)).filter(({ resource }) => resource !== "events"),
  ).toHaveLength(before);
});

test("status finds what the core cannot, and lists each kind once", async () => {
  const ns = await cluster.namespace();
  const direct = (name: string, more: object = {}) => {
    const object = binding(name, ref(secret(name, {})), {
      apiVersion: "apps/v1",
      kind: "Deployment",
      selector: { matchLabels: { uses: name } },
    });
    return { ...object, spec: { ...object.spec, ...more } };
  };
  const all = [
    direct("absent"),
    direct("fine"),
    direct("keyless", { env: [{ name: "A", key: "a" }] }),
    direct("untyped"),
  ];
  await ns.apply([
    secret("fine", { type: "a" }),
    secret("keyless", { type: "a" }),
    secret("untyped", {}),
    ...all,
  ]);
  await ns.create({ ...deployment("app"), metadata: { name: "app", labels: { uses: "fine" } } });
  for (const each of all) await ns.expectReady(each);

  const { kubeconfig } = await userIn(cluster, ns, [
    rule("list", "*.servicebinding.io"),
    rule("list", "*.service.binding"),
    rule("list", "secrets"),
    rule("list", "*.apps"),
    rule("list", "*.batch"),
    rule("list", "pods"),
    rule("list", "replicationcontrollers"),
    rule("list", "*.mapping.service.binding"),
  ]);
  const { code, stdout } = await eventually(async () => {
    const result = await cluster.svcbind(["status", "-n", ns.name], { kubeconfig });
    expect(result.stderr).toBe("");
    return result;
  });
  expect([code, stdout]).toEqual([
    1,
    `\
BINDING   SERVICE          WORKLOADS        HEALTH   LAST ROTATION   BROKEN LINK
absent    Secret/absent    none             Broken   -               Secret/absent (NotFound)
fine      Secret/fine      Deployment/app   Ready    -               -
keyless   Secret/keyless   none             Broken   -               ServiceBinding/keyless (EnvKeyMissing)
untyped   Secret/untyped   none             Broken   -               ServiceBinding/untyped (TypeMissing)

Not checked: whether the controllers run: you may not list leases.coordination.k8s.io
`,
  ]);

  await cluster.svcbind(["status", "-A"], {
    kubeconfig: await cluster.kubeconfigFor({ user: "surveyor", groups: ["system:masters"] }),
  });
  const reads = (await cluster.requests("surveyor"))
    .filter(({ resource }) => resource)
    .map(({ verb, resource }) => `${verb} ${resource}`);
  expect(reads).toEqual([...new Set(reads)]);
  expect(reads.filter((read) => !read.startsWith("list "))).toEqual([]);
});

test("explain on a service or a Secret shows who uses it, down to the workloads", async () => {
  const ns = await chain();
  await ns.apply([
    secret("unused", {}),
    deployment("other"),
    binding("direct", ref(source), ref(deployment("other"))),
  ]);
  await ns.expectReady({ ...ref(bound), name: "direct" });
  const explain = (subject: string) => cluster.svcbind(["explain", subject, "-n", ns.name]);
  const throughMappers =
    /Used by:\n✓ JSONPath\/db .*\n└─ ✓ GoV1Template\/db .*\n.*TypeProvider\/db .*\n.*ServiceBinding\/db .*\n.*Deployment\/app /;
  expect(await explain("database/db")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(throughMappers),
  });
  const { stdout } = await explain("secret/creds");
  expect(stdout).toMatch(throughMappers);
  expect(stdout).toMatch(/\n✓ ServiceBinding\/direct .*\n└─ ✓ Deployment\/other /);
  expect((await explain("secret/unused")).stdout).toContain(
    "No mapper, binding or workload uses Secret/unused.",
  );
});
