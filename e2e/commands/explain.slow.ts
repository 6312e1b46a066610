import { expect, test } from "vitest";
import {
  bundle,
  crd,
  deployment,
  eventually,
  ref,
  secret,
  useCluster,
  type Namespace,
} from "../support/index.js";

// Handlebars has a CRD and no controller here. TypeProvider has a controller only where a test starts one.
const cluster = useCluster({
  crdFolders: ["core", "jsonpath", "go-template", "handlebars", "type-provider"],
  crds: [crd("db.example.com/v1", "Database")],
  controllers: ["core", "jsonpath", "go-template"],
});

const apiVersion = "mapping.service.binding/v1alpha2";
const PREFIX = "svcbind.service.binding";
const PASSWORD = "canary-password";

const mapper = (kind: string, service: object, spec: object) => ({
  apiVersion,
  kind,
  metadata: { name: "orders" },
  spec: { service, ...spec },
});

async function chain() {
  const ns = await cluster.namespace();
  const credentials = await ns.create(secret("orders-app", { password: PASSWORD, host: "old" }));
  const database = await ns.create({
    apiVersion: "db.example.com/v1",
    kind: "Database",
    metadata: { name: "orders" },
    status: { binding: { name: "orders-app" }, host: "orders-rw" },
  });
  const paths = await ns.create(
    mapper("JSONPath", ref(database), { mappings: [{ name: "host", path: ".status.host" }] }),
  );
  const mappings = [{ name: "uri", value: "db://:{{ .password }}@{{ .host }}" }];
  const template = await ns.create(mapper("GoV1Template", ref(paths), { mappings }));
  const app = await ns.create(deployment("shop"));
  const binding = await ns.create({
    apiVersion: "servicebinding.io/v1",
    kind: "ServiceBinding",
    metadata: { name: "db" },
    spec: { service: ref(template), workload: ref(app), type: "postgresql" },
  });
  for (const object of [paths, template, binding]) await ns.expectReady(object);
  return { ns, credentials, database, paths, template, app, binding };
}

type Chain = Awaited<ReturnType<typeof chain>>;

async function explain(ns: Namespace, args: string[], kubeconfig?: string) {
  const result = await cluster.svcbind(["explain", ...args, "-n", ns.name], {
    ...(kubeconfig && { kubeconfig }),
  });
  const output = result.stdout + result.stderr;
  expect(output).not.toContain(PASSWORD);
  expect(output).not.toContain(Buffer.from(PASSWORD).toString("base64"));
  return result;
}

const pod = (name: string, template: any) => ({
  apiVersion: "v1",
  kind: "Pod",
  ...template,
  metadata: { name, ...template.metadata },
});
const createPod = (ns: Namespace, name: string, template: object) =>
  eventually(() => ns.create(pod(name, template)));

test("draws a healthy chain from its binding, with what each link adds", async () => {
  const { ns } = await chain();
  expect(await explain(ns, ["servicebinding/db"])).toMatchObject({
    code: 0,
    stderr: "",
    stdout: `\
✓ ServiceBinding/db         Ready  mounts db/; adds type
├─ ✓ GoV1Template/orders    Ready  adds uri
│  └─ ✓ JSONPath/orders     Ready  overrides host
│     └─ ✓ Database/orders  Found  has host, password
└─ ✓ Deployment/shop        Found

All is Ready.
`,
  });
});

test("starts from a workload, one of its Pods, or a mapper, spelled as kubectl allows", async () => {
  const { ns, app } = await chain();
  const { template } = (await ns.get(app)).spec;
  const ownerReferences = [{ ...ref(app), uid: app.metadata.uid, controller: true }];
  await createPod(ns, "shop-1", { ...template, metadata: { ...template.metadata, ownerReferences } });
  for (const [subject, root] of [
    [["deploy/shop"], "Deployment/shop"],
    [["Deployments.v1.apps", "shop"], "Deployment/shop"],
    [["po/shop-1"], "Deployment/shop"],
    [["GOV1TEMPLATES/orders"], "GoV1Template/orders"],
    [["secret/orders-gov1template"], "Secret/orders-gov1template"],
  ] as const) {
    const { code, stdout } = await explain(ns, [...subject]);
    expect([code, stdout]).toEqual([
      0,
      expect.stringMatching(new RegExp(`^✓ ${root} [^]*✓ Database/orders`)),
    ]);
  }
});

const point = ({ ns, binding }: Chain, spec: object) => ns.patch(binding, { spec });

const breakages: [string, (chain: Chain) => Promise<unknown>, string, string, string | RegExp][] = [
  [
    "a deleted service",
    ({ ns, database }) => ns.delete(database),
    "Database/orders",
    "NotFound",
    "create it",
  ],
  [
    "a deleted binding Secret",
    async ({ ns, credentials, paths }) => {
      await ns.delete(credentials);
      await ns.expectNotReady(paths);
    },
    "Database/orders",
    "SecretNotFound",
    "the controller of Database",
  ],
  [
    "a path that matches nothing",
    ({ ns, database }) => ns.setStatus(database, { host: null }),
    "JSONPath/orders",
    "ValueNotFound",
    "optional",
  ],
  [
    "a template's missing key",
    ({ ns, credentials }) => ns.patch(credentials, { data: { password: null } }),
    "GoV1Template/orders",
    "TemplateFailed",
    'write index . "password"',
  ],
  [
    "a cycle",
    async ({ ns, paths, template }) => {
      await ns.patch(paths, { spec: { service: ref(template) } });
      await ns.expectNotReady(paths, "CycleDetected");
    },
    "JSONPath/orders",
    "CycleDetected",
    "point one of them elsewhere",
  ],
  [
    "a mistyped workload",
    (chain) => point(chain, { workload: { name: "shpo" } }),
    "Deployment/shpo",
    "NotFound",
    "did you mean shop?",
  ],
  [
    "a mistyped kind",
    (chain) => point(chain, { service: { apiVersion: "db.example.com/v1", kind: "database" } }),
    "database/orders",
    "KindNotFound",
    "did you mean Database?",
  ],
  [
    "a CRD that is not installed",
    (chain) => point(chain, { service: { kind: "ServiceSelector" } }),
    "ServiceSelector/orders",
    "KindNotFound",
    "mappers.selector.enabled=true",
  ],
  [
    "a controller that never ran",
    async (chain) => {
      const spec = { mappings: [{ name: "a", value: "b" }] };
      await point(chain, {
        service: ref(await chain.ns.create(mapper("HandlebarsTemplate", ref(chain.paths), spec))),
      });
    },
    "HandlebarsTemplate/orders",
    "ControllerNotRunning",
    "svcbind run handlebars",
  ],
  [
    "a controller that stopped before a rotation",
    async (chain) => {
      const { ns, credentials } = chain;
      const controller = await cluster.run(["type-provider"]);
      const typed = await ns.expectReady(
        await ns.create(mapper("TypeProvider", ref(credentials), { type: "mysql" })),
      );
      await ns.expectReady(await point(chain, { service: ref(typed) }));
      await controller.stop();
      await ns.patch(credentials, { stringData: { password: "rotated" } });
    },
    "TypeProvider/orders",
    "ControllerNotRunning",
    "svcbind run type-provider",
  ],
  [
    "a named Secret that does not exist",
    (chain) => point(chain, { service: { apiVersion: "v1", kind: "Secret", name: "orders-ap" } }),
    "Secret/orders-ap",
    "NotFound",
    "did you mean orders-app?",
  ],
  [
    "no type entry",
    (chain) => point(chain, { type: null }),
    "ServiceBinding/db",
    "TypeMissing",
    "TypeProvider",
  ],
  [
    "an env key that the Secret lacks",
    (chain) => point(chain, { env: [{ name: "DB_URI", key: "url" }] }),
    "ServiceBinding/db",
    "EnvKeyMissing",
    "did you mean uri?",
  ],
  [
    "a container that does not exist",
    (chain) => point(chain, { workload: { containers: ["sidecar"] } }),
    "ServiceBinding/db",
    "NoContainers",
    /correct/,
  ],
  [
    "a selector that matches nothing",
    (chain) => point(chain, { workload: { name: null, selector: { matchLabels: { app: "shop" } } } }),
    "ServiceBinding/db",
    "NoMatchingWorkloads",
    "own labels",
  ],
  [
    "a restart that cannot happen",
    ({ ns, binding, database }) =>
      ns.patch(binding, {
        metadata: { annotations: { [`${PREFIX}/restart-on-change`]: "true" } },
        spec: { service: ref(database) },
      }),
    "ServiceBinding/db",
    "NoRevision",
    "restart-on-change",
  ],
  [
    "a fixed file whose entry the Secret lacks",
    ({ ns, binding }) =>
      ns.patch(binding, { metadata: { annotations: { [`${PREFIX}/files`]: "url=/etc/url" } } }),
    "ServiceBinding/db",
    "FileEntryMissing",
    "did you mean uri?",
  ],
  [
    "Pods that require a binding which nothing gives",
    ({ ns, app }) =>
      ns.patch(app, {
        spec: { template: { metadata: { annotations: { [`${PREFIX}/requires`]: "db, cache" } } } },
      }),
    "Deployment/shop",
    "BindingRequired",
    "create or mend",
  ],
  [
    "a StatefulSet that is stuck on an unbound Pod",
    async (chain) => {
      const set = await chain.ns.create({ ...deployment("set"), kind: "StatefulSet" });
      await createPod(chain.ns, "set-0", set.spec.template);
      await point(chain, { workload: ref(set) });
    },
    "Pod/set-0",
    "OldTemplate",
    "kubectl delete pod set-0 -n",
  ],
  [
    "a Pod on an old template",
    async ({ ns, app }) => {
      await ns.patch(app, { spec: { paused: true } });
      await createPod(ns, "shop-old", app.spec.template);
    },
    "Pod/shop-old",
    "OldTemplate",
    "kubectl rollout resume deployment/shop",
  ],
];

test.each(breakages)("%s: names the link and the fix", async (_name, damage, where, reason, fix) => {
  const built = await chain();
  await damage(built);
  const [kind, name] = where.split("/");
  await eventually(async () => {
    const { code, stdout } = await explain(built.ns, ["servicebinding/db", "-o", "json"]);
    const report = JSON.parse(stdout);
    expect(report).toMatchObject({ ready: false, firstBroken: { kind, name, reason } });
    expect(report.firstBroken.fix).toMatch(fix);
    expect(code).toBe(1);
  });
});

test.each([
  [{ [`${PREFIX}/restart-on-chnage`]: "true" }, `did you mean ${PREFIX}/restart-on-change?`],
  [{ "svcbind.servicebinding.io/file-mode": "0440" }, `did you mean ${PREFIX}/file-mode?`],
  [{ [`${PREFIX}/requires`]: "db" }, "only on a Pod or a pod template"],
  [
    { [`${PREFIX}/env-from`]: "", [`${PREFIX}/restart-on-change`]: "false" },
    "do not follow a rotation in a running container",
  ],
])("the annotations %j are warned of", async (annotations, warning) => {
  const { ns, binding } = await chain();
  await ns.patch(binding, { metadata: { annotations } });
  await eventually(async () => expect((await explain(ns, ["deploy/shop"])).stdout).toContain(warning));
});

test("a binding of Pods by label is found from their Deployment, and follows them as they come and go", async () => {
  const built = await chain();
  const { ns, app, binding } = built;
  await point(built, {
    workload: { apiVersion: "v1", kind: "Pod", name: null, selector: app.spec.selector },
  });
  await ns.expectCondition(binding, { status: "True", reason: "NoMatchingWorkloads" });
  const ownerReferences = [{ ...ref(app), uid: app.metadata.uid, controller: true }];
  const unbound = await createPod(ns, "shop-1", {
    ...app.spec.template,
    metadata: { ...app.spec.template.metadata, ownerReferences },
  });
  await ns.expectNotReady(binding, "WorkloadImmutable", 'Pod "shop-1"');
  expect((await explain(ns, ["deploy/shop"])).stdout).toMatch(/Fix: +run the webhook, and delete the Pod/);
  await ns.setStatus(unbound, { phase: "Failed" });
  await ns.expectReady(binding);
});

test("a workload that nothing binds is told so", async () => {
  const ns = await cluster.namespace();
  await ns.create(deployment("lonely"));
  const { code, stdout } = await explain(ns, ["deploy/lonely"]);
  expect([code, stdout]).toEqual([
    1,
    expect.stringContaining("First broken link: Deployment/lonely (NotBound)"),
  ]);
});

test("a controller whose Lease is released is not running, though every status is Ready", async () => {
  const ns = await cluster.namespace();
  const controller = await cluster.run(["type-provider", "--leader-elect"]);
  const typed = await ns.create(
    mapper("TypeProvider", ref(await ns.create(secret("db", {}))), { type: "mysql" }),
  );
  await ns.expectReady(typed);
  expect((await explain(ns, ["tp/orders"])).code).toBe(0);
  await controller.stop();
  expect(await explain(ns, ["tp/orders"])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/ControllerNotRunning[^]*nobody renews its controller's Lease/),
  });
});

test("uses the caller's rights, and says what it could not see", async () => {
  const { ns } = await chain();
  const rbac = "rbac.authorization.k8s.io";
  const metadata = { name: "viewer" };
  const rules = [
    { apiGroups: ["servicebinding.io", "mapping.service.binding", "apps"], resources: ["*"], verbs: ["get"] },
  ];
  await ns.apply([
    { apiVersion: `${rbac}/v1`, kind: "Role", metadata, rules },
    {
      apiVersion: `${rbac}/v1`,
      kind: "RoleBinding",
      metadata,
      roleRef: { apiGroup: rbac, kind: "Role", name: "viewer" },
      subjects: [{ kind: "User", name: "viewer" }],
    },
  ]);
  const viewer = await cluster.kubeconfigFor({ user: "viewer" });
  const { stdout } = await eventually(async () => {
    const result = await explain(ns, ["servicebinding/db"], viewer);
    expect(result.code).toBe(0);
    return result;
  });
  expect(stdout).toMatch(/\? Database\/orders +Not visible/);
  expect(stdout).toContain("Could not see entries, and whether their Secrets exist: you may not get secrets");
  expect(stdout).toContain("Could not see Pods: you may not list pods");

  const stranger = await explain(
    ns,
    ["servicebinding/db"],
    await cluster.kubeconfigFor({ user: "stranger" }),
  );
  expect([stranger.code, stranger.stdout]).toEqual([1, expect.stringContaining("It is not known whether")]);
});

test.each(["tree", "json"])("control characters do not reach the terminal through -o %s", async (format) => {
  const built = await chain();
  await built.ns.expectNotReady(await point(built, { service: { name: "a\u001b[2J\u009b\u202e\nb" } }));
  const { stdout } = await explain(built.ns, ["servicebinding/db", "-o", format]);
  expect(stdout).toContain("a\\u001b[2J\\u009b\\u202e");
  expect(stdout.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
});

test("--watch follows a chain as it breaks and is mended", async () => {
  const { ns, database } = await chain();
  const watching = cluster.start([
    process.execPath,
    bundle,
    "explain",
    "deploy/shop",
    "-n",
    ns.name,
    "-w",
    "-o",
    "json",
  ]);
  const expectLast = (report: object) =>
    eventually(() => expect(JSON.parse(watching.stdout.trim().split("\n").at(-1)!)).toMatchObject(report));

  await expectLast({ ready: true });
  await ns.setStatus(database, { host: null });
  await expectLast({ ready: false, firstBroken: { kind: "JSONPath" } });
  await ns.setStatus(database, { host: "back" });
  await expectLast({ ready: true });
  expect((await watching.stop("SIGINT")).code).toBe(0);
});

test.each([
  [["servicebindng/db"], "did you mean ServiceBinding?"],
  [["db"], "KIND/NAME"],
  [["deploy/shop", "--wacth"], "--watch"],
])("%j exits with 2 and a hint", async (args, hint) => {
  const { code, stderr } = await cluster.svcbind(["explain", ...args]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(hint)]);
});

test("kubectl lists our kinds together, and waits for them", async () => {
  const { ns } = await chain();
  const waited = await cluster.kubectl(["wait", "svcbind", "--all", "--for=condition=Ready", "-n", ns.name]);
  expect(waited.stdout.match(/condition met/g)).toHaveLength(3);
  const { stdout } = await cluster.kubectl(["get", "svcbind", "-n", ns.name]);
  expect(stdout).toMatch(/jsonpath\S+\/orders +True +Mapped +orders-jsonpath +Database +orders/);
  expect(stdout).toMatch(/servicebinding\S+\/db +True +Projected +orders-gov1template/);
});
