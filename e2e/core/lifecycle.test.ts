import type { IncomingMessage } from "node:http";
import {
  CORE_RULES,
  legacyBindingKind,
  planWorkload,
  serviceBindingKind,
  WORKLOAD_RULES,
  workloadMappingKind,
} from "@svcbind/core";
import { toCrd } from "@svcbind/conventions";
import { MemoryReader } from "@svcbind/kube";
import { beforeAll, describe, expect, test } from "vitest";
import { faultyProxy, type Faults } from "./support/proxy.js";
import {
  binding,
  CORE_USER,
  coreAccount,
  database,
  expectMounts,
  expectRestored,
  expectRight,
  grant,
  READ,
  roleBinding,
  SECRET,
} from "./support/bindings.js";
import { freeAddress } from "../support/address.js";
import {
  crd,
  deployment,
  eventually,
  ref,
  useCluster,
  type Manifest,
  type Namespace,
} from "../support/index.js";

const cluster = useCluster({ crdFolders: [], crds: [serviceBindingKind, workloadMappingKind].map(toCrd) });

beforeAll(() => coreAccount(cluster));

async function runCore(faults?: Faults, flags: string[] = []) {
  const server = faults && (await faultyProxy(cluster, faults));
  return cluster.run(["core", ...flags], {
    kubeconfig: await cluster.serviceAccount("default", "svcbind-core", { server }),
  });
}

async function bound(ns: Namespace, name: string) {
  const app = await ns.create(deployment(name));
  const db = await ns.create(binding(name, app, { type: "mysql", env: [{ name: "HOST", key: "host" }] }));
  return { app, db: await ns.expectReady(db) };
}

const isPatchOf = (path: string) => (request: IncomingMessage) =>
  request.method === "PATCH" && request.url!.includes(path);

test("a restart catches up on changes and deletions, and writes nothing that is right already", async () => {
  const ns = await cluster.namespace();
  const quiet = await cluster.namespace();
  const core = await runCore();
  const [deleted, moved, renamed] = [
    await bound(ns, "deleted"),
    await bound(ns, "moved"),
    await bound(ns, "renamed"),
  ];
  const { db } = await bound(quiet, "right");
  await quiet.expectNotReady(await quiet.create(binding("waiting", deployment("absent"))));
  await core.kill();
  const before = await cluster.writes(CORE_USER, quiet.name);

  const target = await ns.create(deployment("target"));
  await ns.delete(deleted.db);
  await ns.patch(moved.db, { spec: { workload: { name: "target" } } });
  await ns.patch(renamed.db, { spec: { name: "new" } });
  await core.restart();

  await expectRestored(ns, deleted.app);
  await expectRestored(ns, moved.app);
  await expectMounts(ns, target, ["/bindings/moved"]);
  await expectMounts(ns, renamed.app, ["/bindings/new"]);
  // This edit's status shows that the core has been over the workload, and is the only write.
  await quiet.expectReady(await quiet.patch(db, { spec: { name: "right" } }));
  const after = await cluster.writes(CORE_USER, quiet.name);
  expect(after.slice(before.length).map(({ resource, name }) => `${resource} ${name}`)).toEqual([
    "servicebindings/status right",
  ]);
  expect((await cluster.requests(CORE_USER)).filter(({ code }) => code === 403)).toEqual([]);
});

test("a record from a later release is left alone, and reported", async () => {
  const ns = await cluster.namespace();
  await runCore();
  const { app, db } = await bound(ns, "app");
  const annotations = { "svcbind.service.binding/record.deployment.apps": '{"version":3}' };
  const later = await ns.patch(app, { spec: { template: { metadata: { annotations } } } });
  await ns.expectNotReady(db, "RecordUnreadable", "format 3");
  expect((await ns.get(app)).metadata.resourceVersion).toBe(later.metadata.resourceVersion);
});

describe("nothing is lost", () => {
  test("when a patch succeeds and its answer does not arrive", async () => {
    const ns = await cluster.namespace();
    const toLose = [isPatchOf(`${ns.name}/deployments`), isPatchOf(`${ns.name}/servicebindings`)];
    await runCore({ losesAnswer: (request) => Boolean(toLose[0]?.(request) && toLose.shift()) });
    const { app } = await bound(ns, "app");
    await eventually(() => expect(toLose).toEqual([]));
    expect((await expectMounts(ns, app, ["/bindings/app"])).metadata.generation).toBe(2);
  });

  test("when the owner writes between the read and the patch", async () => {
    const ns = await cluster.namespace();
    const first = {
      op: "add",
      path: "/spec/template/spec/containers/0",
      value: { name: "new", image: "new:1" },
    };
    const edits = [first];
    await runCore({
      before: (request) =>
        isPatchOf(`${ns.name}/deployments`)(request) && edits.length > 0
          ? ns.patch(deployment("app"), edits.splice(0))
          : undefined,
    });
    const { app } = await bound(ns, "app");
    const mounted = { volumeMounts: [{ mountPath: "/bindings/app" }] };
    expect((await ns.get(app)).spec.template.spec.containers).toMatchObject([
      { name: "new", ...mounted },
      { name: "app", ...mounted },
    ]);
    expect((await cluster.writes(CORE_USER, ns.name)).map(({ code }) => code)).toEqual([409, 200, 200]);
  });

  test("when the core is killed between binding a workload and giving up its fields", async () => {
    const ns = await cluster.namespace();
    let patches = 0;
    const core = await runCore({
      before: (request) =>
        isPatchOf(`${ns.name}/deployments`)(request) && ++patches > 1 ? new Promise(() => {}) : undefined,
    });
    const input = JSON.stringify(deployment("app"));
    await cluster.kubectl(["apply", "--server-side", "-n", ns.name, "-f", "-"], { input });
    const db = await ns.create(binding("db", deployment("app")));
    await eventually(() => expect(patches).toBe(2));
    await core.kill();

    await runCore();
    await ns.expectReady(db);
    const { metadata } = await expectMounts(ns, deployment("app"), ["/bindings/db"]);
    const ours = JSON.stringify(
      metadata.managedFields.find(({ manager }: Manifest) => manager === "svcbind"),
    );
    expect(ours).toContain("SERVICE_BINDING_ROOT");
    expect(ours).not.toContain("f:value");
    expect(metadata.generation).toBe(2);
  });

  test("when a workload is bound by a binding that the core has not seen yet", async () => {
    const ns = await cluster.namespace();
    let isStale = false;
    let confirmations = 0;
    await runCore({
      isMuted: ({ url }) => isStale && /\/servicebindings\?.*watch=true/.test(url!),
      before: async ({ url }) => url!.endsWith("/servicebindings/unseen") && confirmations++,
    });
    const { app } = await bound(ns, "app");
    isStale = true;
    // As the webhook would, whose view is ahead.
    const unseen = await ns.create(binding("unseen", app));
    const { patch } = await planWorkload(await ns.get(app), [unseen], new MemoryReader(), {
      keep: () => true,
    });
    await ns.patch(app, patch);
    await eventually(() => expect(confirmations).toBeGreaterThan(1));
    expect((await expectMounts(ns, app, ["/bindings/app", "/bindings/unseen"])).metadata.generation).toBe(3);
  });
});

describe("a workload that is restored before its bindings", () => {
  const NAMES = ["a", "b", "c"];
  const MOUNTS = NAMES.map((name) => `/bindings/${name}`);
  const bindingOf = (name: string) => binding(name, deployment("app"));

  /** Binds a workload, deletes it and its bindings, and creates it again as a backup has it. */
  async function restore(ns: Namespace) {
    for (const name of NAMES) await ns.create(bindingOf(name));
    const { metadata, spec } = await expectMounts(ns, await ns.create(deployment("app")), MOUNTS);
    await ns.delete(deployment("app"));
    for (const name of NAMES) await ns.delete(bindingOf(name));
    const { name, labels, annotations } = metadata;
    return ns.create({ ...deployment("app"), metadata: { name, labels, annotations }, spec });
  }

  test("keeps its mounts through a restart and as they arrive, and loses one that is deleted", async () => {
    const ns = await cluster.namespace();
    const core = await runCore(undefined, ["--restore-grace-seconds=3600"]);
    const restored = await restore(ns);
    await ns.expectReady(await ns.create(bindingOf("a")));
    await core.stop();
    await core.restart();
    await ns.expectReady(await ns.create(bindingOf("b")));
    expect((await ns.get(restored)).metadata.generation).toBe(1);

    await ns.delete(bindingOf("a"));
    await expectMounts(ns, restored, MOUNTS.slice(1));
    await ns.expectReady(await ns.create(bindingOf("c")));
    expect((await ns.get(restored)).metadata.generation).toBe(2);
  });

  test("loses those that never arrive", async () => {
    const ns = await cluster.namespace();
    await runCore(undefined, ["--restore-grace-seconds=3"]);
    await expectMounts(ns, await restore(ns), []);
  });
});

test("a metric names the workloads whose service was deleted, also after a restart", async () => {
  const ns = await cluster.namespace();
  await cluster.installCrds(crd("example.com/v1", "Database"));
  await grant(cluster, "example.com", "databases", READ);
  const address = await freeAddress();
  const core = await runCore(undefined, [`--metrics-bind-address=${address}`, "-n", ns.name]);
  const expectAtRisk = (series: string[]) =>
    eventually(async () => {
      const text = await (await fetch(`http://${address}/metrics`)).text();
      expect(text.match(/(?<=^svcbind_workloads_at_risk).*/gm) ?? []).toEqual(series);
    });
  const orders = database("orders", { binding: { name: "orders" } });
  await ns.create(deployment("shop"));
  const workloads = { apiVersion: "apps/v1", kind: "Deployment", selector: {} };
  await ns.expectReady(await ns.create(binding("db", workloads, { service: ref(await ns.create(orders)) })));
  await ns.create(binding("early", workloads, { service: ref(database("not-yet")) }));

  await ns.delete(orders);
  const shop = `{namespace="${ns.name}",kind="Deployment",name="shop",binding="db"} 1`;
  await expectAtRisk([shop]);
  await core.stop();
  await core.restart();
  await expectAtRisk([shop]);
  await ns.create(orders);
  await expectAtRisk([]);
});

test("the legacy kind is served from when its CRD is installed, and unbound when that goes", async () => {
  const ns = await cluster.namespace();
  await runCore();
  const app = await ns.create(deployment("app"));
  const definition = toCrd(legacyBindingKind);
  await cluster.installCrds(definition);
  const { apiVersion, kind } = legacyBindingKind;
  const spec = { application: ref(app), service: SECRET };
  await ns.expectReady(await ns.create({ apiVersion, kind, metadata: { name: "db" }, spec }));
  await expectMounts(ns, app, ["/bindings/db"]);
  await ns.delete(definition);
  await expectRestored(ns, app);
});

test("with --namespace, a Role in that namespace is enough", async () => {
  const [ns, other] = [await cluster.namespace(), await cluster.namespace()];
  const rules = [...CORE_RULES, ...WORKLOAD_RULES];
  const role = {
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "Role",
    metadata: { name: "core" },
    rules,
  };
  await ns.apply([role, roleBinding(role, "tenant", "RoleBinding")]);
  await expectRight(
    cluster,
    { namespace: ns.name, resource: "pods", verb: "list" },
    "system:serviceaccount:default:tenant",
  );
  const ignored = await other.create(binding("db", await other.create(deployment("app"))));
  const kubeconfig = await cluster.serviceAccount("default", "tenant");
  const core = await cluster.run(["core", "--namespace", ns.name], { kubeconfig });

  const { app, db } = await bound(ns, "app");
  await core.stop();
  await ns.delete(db);
  await core.restart();
  await expectRestored(ns, app);
  expect((await other.get(ignored)).status).toBeUndefined();
});

test("svcbind unbind --all refuses beside a running core, and then restores every workload", async () => {
  const [ns, other] = [await cluster.namespace(), await cluster.namespace()];
  const core = await runCore();
  const [one, two] = [await bound(ns, "one"), await bound(other, "two")];
  const unbind = (...flags: string[]) =>
    cluster.svcbind(["unbind", "--all", "-n", ns.name, "-n", other.name, ...flags]);
  const { resourceVersion } = (await ns.get(one.app)).metadata;

  expect(await unbind("--probe-seconds=60")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("stop the core"),
  });
  await core.stop();
  const dry = await unbind("--dry-run");
  expect(dry.stdout).toContain(`would unbind Deployment "one" in ${ns.name} from "one"`);
  expect((await ns.get(one.app)).metadata.resourceVersion).toBe(resourceVersion);

  expect(await unbind("--probe-seconds=1")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("unbound 2 workloads"),
  });
  await expectRestored(ns, one.app);
  await expectRestored(other, two.app);
  await ns.expectNotReady(one.db, "Unbound");
  expect(await cluster.svcbind(["unbind"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--all"),
  });
});
