import { setTimeout as sleep } from "node:timers/promises";
import { resourcePath } from "@svcbind/kube";
import { beforeAll, expect, test } from "vitest";
import { binding, expectMounts } from "../core/support/bindings.js";
import { mapper } from "../install/support/install.js";
import { CAPPED_NODE } from "../soak/runaways.js";
import { containers, RUNAWAY_WORKLOADS, variables } from "../soak/runaway-workloads.js";
import { bundle, crd, deployment, eventually, ref, secret, useCluster } from "../support/index.js";
import type { Command, Manifest, Namespace } from "../support/index.js";
import { Webhook } from "../webhook/support/webhook.js";

const cluster = useCluster({ crds: [crd("example.com/v1", "Database")] });
const DATABASE = { apiVersion: "example.com/v1", kind: "Database" };
const DEEP = `${"[".repeat(9000)}1${"]".repeat(9000)}`;
let controllers: Command;

beforeAll(async () => {
  const kubeconfig = await cluster.kubeconfigFor({ user: "svcbind", groups: ["system:masters"] });
  controllers = cluster.start([...CAPPED_NODE, bundle, "run", "all"], { kubeconfig });
});

/** A whole chain in a fresh namespace, through each kind that the tenants of this file abuse. */
async function expectNeighbourServed() {
  const ns = await cluster.namespace();
  const database = { ...DATABASE, metadata: { name: "db" }, status: { binding: { name: "db" } } };
  const fields = mapper("JSONPath", "db", { service: ref(database) });
  const bound = binding("db", deployment("app"), { service: ref(fields) });
  await ns.apply([secret("db", { password: "one" }), database, deployment("app"), fields, bound]);
  await ns.expectReady(bound);
  await ns.apply(secret("db", { password: "two" }));
  await ns.expectEntries(fields, { password: "two" });
  expect(controllers.running).toBe(true);
}

/** Creates an object in whose JSON the word DEEP stands for more nesting than this process could write. */
async function createDeep(ns: Namespace, object: Manifest, deep: string) {
  const path = resourcePath(await cluster.discovery.resolve(object), ns.name);
  const input = JSON.stringify(object).replace('"DEEP"', deep);
  const { code, stderr } = await cluster.kubectl(["create", "--raw", path, "-f", "-"], { input });
  expect(code, stderr).toBe(0);
}

test("a custom resource that nests 9,000 deep fails only what reads it, before and after a restart", async () => {
  await expectNeighbourServed();
  const ns = await cluster.namespace();
  const database = { ...DATABASE, metadata: { name: "deep" }, spec: "DEEP" };
  await createDeep(ns, database, `{"id":1234567890123456,"deep":${DEEP}}`);
  await ns.expectNotReady(
    await ns.create(mapper("JSONPath", "deep", { service: ref(database) })),
    "ObjectTooDeep",
  );
  await ns.expectNotReady(
    await ns.create(binding("deep", deployment("app"), { service: ref(database) })),
    "ObjectTooDeep",
  );
  await expectNeighbourServed();
  await controllers.restart();
  await expectNeighbourServed();
});

test("the same depth in the field sets of a Secret and a Deployment fails nothing", async () => {
  const ns = await cluster.namespace();
  const fieldsV1 = `${'{"f:a":'.repeat(9000)}{}${"}".repeat(9000)}`;
  const [source, app] = [secret("db", { password: "one" }), deployment("app")].map((object) => {
    const managedFields = [
      {
        manager: "m",
        operation: "Update",
        apiVersion: object.apiVersion,
        fieldsType: "FieldsV1",
        fieldsV1: "DEEP",
      },
    ];
    return {
      ...object,
      metadata: { ...object.metadata, annotations: { a: "a:1234567890123456" }, managedFields },
    };
  });
  for (const object of [source!, app!]) await createDeep(ns, object, fieldsV1);
  await ns.expectEntries(await ns.create(mapper("JSONPath", "db", { service: ref(source!) })), {
    password: "one",
  });
  await ns.expectReady(await ns.create(binding("db", app!)));
  await controllers.restart();
  await expectNeighbourServed();
});

test.each(RUNAWAY_WORKLOADS)(
  "$title is refused with a reason, and others are served",
  async ({ workload, spec, reason, names }) => {
    const ns = await cluster.namespace();
    const created = await ns.create(workload);
    await ns.expectNotReady(await ns.create(binding("db", workload, spec)), reason, names);
    expect((await ns.get(workload)).spec).toEqual(created.spec);
    await expectNeighbourServed();
    await ns.delete(workload);
  },
);

test("the webhook admits a workload past the limits unchanged, and goes on binding others", async () => {
  const webhook = await Webhook.install(cluster);
  const replica = await webhook.run();
  const [huge, wide, usual] = [
    deployment("huge", containers(500)),
    deployment("wide", containers(500)),
    deployment("usual"),
  ];
  await webhook.ns.apply([
    binding("huge", huge, { env: variables(20_000) }),
    binding("wide", wide, { env: variables(1000) }),
    binding("db", usual),
  ]);
  await webhook.expectBinding(usual);
  for (const workload of [huge, wide])
    expect(JSON.stringify((await webhook.dryRun(workload)).spec)).not.toContain("svcbind");
  await webhook.expectBinding(usual);
  expect(replica.running).toBe(true);
});

test("references to absent kinds share one look at discovery, and a kind that comes is noticed", async () => {
  const ns = await cluster.namespace();
  const absent = Array.from({ length: 300 }, (_, index) =>
    mapper("TypeProvider", `m${index}`, {
      service: { apiVersion: `g${index}.example.com/v1`, kind: "Late", name: "db" },
      type: "a",
    }),
  );
  await Promise.all(absent.map((object) => ns.create(object)));
  for (const object of absent) await ns.expectNotReady(object, "KindNotFound");
  const askedOfThem = async () =>
    (await cluster.requests("svcbind")).filter(({ uri }) => /^\/apis\/g\d+\./.test(uri)).length;
  const looks = async () => (await cluster.requests("svcbind")).filter(({ uri }) => uri === "/apis").length;
  const [before, looksBefore] = [await askedOfThem(), await looks()];
  await eventually(async () => {
    await sleep(500);
    expect(await looks()).toBeGreaterThan(looksBefore + 2);
  });
  expect(await askedOfThem()).toBe(before);

  await cluster.installCrds(crd("g7.example.com/v1", "Late"));
  await ns.expectNotReady(absent[7]!, "ServiceNotFound");
  await expectNeighbourServed();
});

test.each(["Deployment", "StatefulSet"])(
  "mounts that a rollback of a %s brings back while the core is down are removed",
  async (kind) => {
    const ns = await cluster.namespace();
    const workload = { ...deployment("app"), kind };
    await ns.create(workload);
    const db = await ns.expectReady(await ns.create(binding("db", workload)));
    const { template } = (await ns.get(workload)).spec;
    await ns.delete(db);
    await expectMounts(ns, workload, []);
    await controllers.stop();
    // What kubectl rollout undo sends. This control plane runs no controller that would keep the history.
    await ns.patch(workload, [{ op: "replace", path: "/spec/template", value: template }]);
    await controllers.restart();
    await expectMounts(ns, workload, []);
    expect(JSON.stringify((await ns.get(workload)).spec)).not.toMatch(/svcbind|SERVICE_BINDING_ROOT/);
  },
);
