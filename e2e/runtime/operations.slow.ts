import { readdirSync, readlinkSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { freeAddress } from "../support/address.js";
import { crd, eventually, ref, secret, useCluster, type Namespace } from "../support/index.js";

const cluster = useCluster({ crds: [crd("db.example.com/v1", "Database")] });
const leases = { apiVersion: "coordination.k8s.io/v1", kind: "Lease" };

const typed = (name: string, service: object) => ({
  apiVersion: "mapping.service.binding/v1alpha2",
  kind: "TypeProvider",
  metadata: { name },
  spec: { service, type: "mysql" },
});

async function createMapper(ns: Namespace, name = "db") {
  return ns.create(typed(name, ref(await ns.create(secret(name, { password: "canary-password" })))));
}

async function grant(ns: Namespace, user: string, rules: object[]) {
  const apiVersion = "rbac.authorization.k8s.io/v1";
  const metadata = { name: user };
  await ns.apply([
    { apiVersion, kind: "Role", metadata, rules },
    {
      apiVersion,
      kind: "RoleBinding",
      metadata,
      roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "Role", name: user },
      subjects: [{ kind: "User", name: user }],
    },
  ]);
}

const mapperRules = [
  {
    apiGroups: ["mapping.service.binding"],
    resources: ["typeproviders", "typeproviders/status"],
    verbs: ["*"],
  },
  { apiGroups: [""], resources: ["secrets"], verbs: ["*"] },
];

async function replica(ns: Namespace, user: string, leaseSeconds: number) {
  const kubeconfig = await cluster.kubeconfigFor(
    { user, groups: ["system:masters"] },
    { namespace: ns.name },
  );
  const flags = ["-n", ns.name, "--leader-elect", "--lease-duration", String(leaseSeconds)];
  return cluster.start([process.execPath, "dist/svcbind.js", "run", "type-provider", ...flags], {
    kubeconfig,
  });
}

const writesBeyondLeases = async (user: string) =>
  (await cluster.writes(user)).filter(({ resource }) => resource !== "leases");

test.runIf(process.platform === "linux")("with no flags it opens no port and holds no Lease", async () => {
  const controller = await cluster.run(["type-provider"]);
  const sockets = readdirSync(`/proc/${controller.pid}/fd`).map((fd) =>
    readlinkSync(`/proc/${controller.pid}/fd/${fd}`),
  );
  const own = ["tcp", "tcp6"]
    .flatMap((table) => readFileSync(`/proc/net/${table}`, "utf8").split("\n"))
    .map((line) => line.trim().split(/\s+/))
    .filter((fields) => sockets.includes(`socket:[${fields[9]}]`));
  const established = "01";
  expect(new Set(own.map((fields) => fields[3]))).toEqual(new Set([established]));
  expect((await cluster.requests("svcbind")).filter(({ resource }) => resource === "leases")).toEqual([]);
});

test("logs are JSON, metrics have controller-runtime's names, and SIGTERM stops it cleanly", async () => {
  const ns = await cluster.namespace();
  const address = await freeAddress();
  const controller = await cluster.run([
    "type-provider",
    "--metrics-bind-address",
    address,
    "--log-level",
    "debug",
  ]);
  await ns.expectReady(await createMapper(ns));

  const metrics = await eventually(async () => {
    const text = await (await fetch(`http://${address}/metrics`)).text();
    expect(text).toMatch(
      /^controller_runtime_reconcile_total\{controller="type-provider",result="success"\} [1-9]/m,
    );
    return text;
  });
  expect(metrics).toMatch(/^workqueue_depth\{name="type-provider",controller="type-provider"\} \d/m);
  expect(metrics).toMatch(/^rest_client_requests_total\{code="201",method="POST",host=".+"\} 1$/m);

  const broken = await ns.create(typed("broken", { apiVersion: "v1", kind: "Secret", name: "late" }));
  const counted = async () => {
    const text = await (await fetch(`http://${address}/metrics`)).text();
    return text.split("\n").filter((line) => line.startsWith("svcbind_resources{") && line.includes(ns.name));
  };
  const labels = `kind="TypeProvider",namespace="${ns.name}"`;
  await eventually(async () =>
    expect(await counted()).toContain(
      `svcbind_resources{${labels},ready="False",reason="ServiceNotFound"} 1`,
    ),
  );
  await ns.create(secret("late", {}));
  const { reason } = (await ns.expectReady(broken)).status.conditions[0];
  await eventually(async () =>
    expect(await counted()).toEqual([`svcbind_resources{${labels},ready="True",reason="${reason}"} 2`]),
  );

  expect((await controller.stop()).code).toBe(0);
  const lines = controller.logs
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(lines).toContainEqual(expect.objectContaining({ level: "info", msg: "stopping" }));
  expect(metrics + controller.logs).not.toContain("canary");
});

test("under namespaced Roles it serves its namespaces alone, and is ready once it may read its kind", async () => {
  const [first, second, outside] = [
    await cluster.namespace(),
    await cluster.namespace(),
    await cluster.namespace(),
  ];
  const ignored = await createMapper(outside);
  await grant(first, "shard", mapperRules);
  const address = await freeAddress();
  const flags = ["-n", first.name, "-n", second.name, "--health-probe-bind-address", address];
  const kubeconfig = await cluster.kubeconfigFor({ user: "shard" });
  const controller = cluster.start([process.execPath, "dist/svcbind.js", "run", "type-provider", ...flags], {
    kubeconfig,
  });
  const probe = async (path: string) => (await fetch(`http://${address}${path}`)).status;

  await controller.expectLog("may not get, list and watch typeproviders");
  expect([await probe("/healthz"), await probe("/readyz")]).toEqual([200, 503]);
  await grant(second, "shard", mapperRules);
  await eventually(async () => expect(await probe("/readyz")).toBe(200));
  for (const ns of [first, second]) await ns.expectReady(await createMapper(ns));
  expect((await outside.get(ignored)).status).toBeUndefined();

  const status = { binding: { name: "db" } };
  const service = await first.create({
    apiVersion: "db.example.com/v1",
    kind: "Database",
    metadata: { name: "db" },
    status,
  });
  const object = await first.create(typed("forbidden", ref(service)));
  await first.expectNotReady(
    object,
    "Forbidden",
    /databases\.db\.example\.com.*svcbind\.service\.binding\/mapper-reads/,
  );
  await grant(first, "shard", [
    ...mapperRules,
    { apiGroups: ["db.example.com"], resources: ["databases"], verbs: ["get", "list", "watch"] },
  ]);
  await first.expectReady(object);
});

test("a standby writes nothing, and takes over at once from a leader that stops", async () => {
  const ns = await cluster.namespace();
  // A Lease this long cannot have expired, so only its release explains the takeover.
  const leader = await replica(ns, "stopping", 9999);
  await leader.expectLog('"started"');
  await ns.expectReady(await createMapper(ns));
  const standby = await replica(ns, "standby", 5);
  await eventually(async () =>
    expect(await cluster.requests("standby")).toContainEqual(expect.objectContaining({ resource: "leases" })),
  );
  await ns.expectReady(await createMapper(ns, "second"));
  expect(await cluster.writes("standby")).toEqual([]);

  expect((await leader.stop()).code).toBe(0);
  await standby.expectLog('"started"');
  await ns.expectReady(await createMapper(ns, "third"));
  expect(await ns.list(leases)).toHaveLength(1);
});

test("a leader that was paused past its Lease writes nothing when it wakes, and leads again later", async () => {
  const ns = await cluster.namespace();
  const paused = await replica(ns, "paused", 5);
  await paused.expectLog('"started"');
  paused.signal("SIGSTOP");
  const successor = await replica(ns, "successor", 9999);
  await ns.expectReady(await createMapper(ns));

  // With the successor paused too, this mapper is work that the old leader would gladly do.
  successor.signal("SIGSTOP");
  const waiting = await createMapper(ns, "waiting");
  paused.signal("SIGCONT");
  await paused.expectLog("lost the Lease");
  expect(await writesBeyondLeases("paused")).toEqual([]);

  successor.signal("SIGCONT");
  await ns.expectReady(waiting);
  await successor.stop();
  await ns.expectReady(await createMapper(ns, "last"));
});

test("it rides out a restart of the API server", async () => {
  const ns = await cluster.namespace();
  await cluster.run(["type-provider", "-n", ns.name]);
  const object = await ns.expectReady(await createMapper(ns));
  await cluster.plane.restartApiServer();
  await eventually(() => ns.patch(object.spec.service, { stringData: { password: "second" } }));
  await ns.expectEntries(object, { password: "second", type: "mysql" });
});

test.each([
  [["--health-probe-bind-address", "8081"], "cannot listen on 8081: write it as HOST:PORT or :PORT"],
  [["--workers", "0"], "whole number"],
  [["-n", "a,b"], "repeat the flag"],
  [["--context", "nowhere"], 'context "nowhere"'],
])("%j is refused in one line", async (flags, message) => {
  const { code, stderr } = await cluster.svcbind(["run", "type-provider", ...flags]);
  expect(code).not.toBe(0);
  expect(stderr.trim().split("\n")).toEqual([expect.stringContaining(message)]);
});
