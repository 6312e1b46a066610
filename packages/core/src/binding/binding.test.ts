import { MemoryReader } from "@svcbind/kube";
import { describe, expect, test } from "vitest";
import { APP, binding, deployment, object, plan, SECRET, statusOf } from "../../test/builders.js";
import { bindAll } from "./bind-all.js";
import { BindingIndex } from "./binding-index.js";

const DATABASE = { apiVersion: "example.com/v1", kind: "Database", name: "db" };
const database = (status?: object) => object(DATABASE.apiVersion, DATABASE.kind, DATABASE.name, { status });
const annotated = (name: string, value: string) => ({
  annotations: { [`svcbind.service.binding/${name}`]: value },
});
const selecting = (selector: object) => ({
  workload: { apiVersion: APP.apiVersion, kind: APP.kind, selector },
});

describe("a spec is refused", () => {
  test.each([".", "..", "../etc", "a/b", "/etc", "Upper", "a b", "a\n", "a".repeat(254)])(
    "whose name is %j",
    async (name) => {
      expect(await plan(deployment(), [binding("db", { name })])).toMatchObject({
        reasons: { db: "InvalidSpec" },
        patch: [],
      });
    },
  );

  test.each([
    [{ workload: { ...APP, selector: {} } }, {}, "exactly one of name and selector"],
    [{ workload: { ...APP, name: undefined } }, {}, "exactly one of name and selector"],
    [{ service: undefined }, {}, "spec.service"],
    [{ service: { ...SECRET, name: "" } }, {}, "spec.service"],
    [{ env: [{ name: "A=B", key: "a" }] }, {}, "spec.env[0].name"],
    [{ env: [{ name: "SERVICE_BINDING_ROOT", key: "a" }] }, {}, "spec.env[0].name"],
    [
      {
        env: [
          { name: "A", key: "a" },
          { name: "A", key: "b" },
        ],
      },
      {},
      "spec.env[1].name repeats",
    ],
    [{ env: [{ name: "A", key: "a/b" }] }, {}, "spec.env[0].key"],
    [{}, annotated("file-mode", "0999"), "octal"],
    [{}, annotated("file-mode", "4755"), "octal"],
    [{}, annotated("restart-on-change", "yes"), '"true" or "false"'],
  ])("with the field to mend: %j %j", async (spec, metadata, message) => {
    const { Ready } = await statusOf(binding("db", spec, metadata));
    expect(Ready).toMatchObject({
      status: "False",
      reason: "InvalidSpec",
      message: expect.stringContaining(message),
    });
  });
});

describe("the status", () => {
  test.each([
    [SECRET, [], "True", "Resolved", "db-secret"],
    [{ ...SECRET, name: "Not/Valid" }, [], "False", "ServiceNotFound", undefined],
    [DATABASE, [database({ binding: { name: "one" } })], "True", "Resolved", "one"],
    [DATABASE, [], "False", "ServiceNotFound", undefined],
    [DATABASE, [database()], "False", "ServiceMissingBinding", undefined],
    [DATABASE, [database({ binding: "one" })], "False", "ServiceMissingBinding", undefined],
  ])("reflects the service: %j %j", async (service, others, status, reason, secret) => {
    const found = await statusOf(binding("db", { service }, { generation: 7 }), [deployment(), ...others]);
    expect(found).toMatchObject({
      observedGeneration: 7,
      Ready: { status, observedGeneration: 7 },
      ServiceAvailable: { status, reason },
    });
    expect(found.binding?.name).toBe(secret);
  });

  test("does not wait for a service that is behind or not Ready, while it names a Secret", async () => {
    const service = database({
      binding: { name: "one" },
      observedGeneration: 1,
      conditions: [{ type: "Ready", status: "False" }],
    });
    service.metadata.generation = 2;
    expect((await statusOf(binding("db", { service: DATABASE }), [deployment(), service])).Ready.status).toBe(
      "True",
    );
  });

  test("names a missing workload", async () => {
    expect(await statusOf(binding("db"), [])).toMatchObject({
      Ready: {
        status: "False",
        reason: "WorkloadNotFound",
        message: expect.stringContaining('Deployment "app"'),
      },
      ServiceAvailable: { status: "True" },
    });
  });

  test("sums up partial failures in bounded length, while the other workloads are bound", async () => {
    const bad = Array.from({ length: 200 }, (_, index) =>
      object(APP.apiVersion, APP.kind, `${"x".repeat(240)}-${index}`, { spec: {} }),
    );
    const subject = binding("db", selecting({}));
    const { Ready } = await statusOf(subject, [...bad, deployment()]);
    expect(Ready).toMatchObject({
      status: "False",
      reason: "NoContainers",
      message: expect.stringMatching(/More workloads fail too$/),
    });
    expect(Ready.message.length).toBeLessThanOrEqual(1024);
    const { workloads } = await bindAll([subject], new MemoryReader([...bad, deployment()]));
    expect(workloads.filter(({ metadata }) => metadata.labels)).toMatchObject([
      { metadata: { name: "app" } },
    ]);
  });

  test("drops the conditions of an earlier implementation, and keeps a stranger's", async () => {
    const conditions = ["WorkloadProjected", "InjectionReady", "Audited"].map((type) => ({
      type,
      status: "True",
    }));
    const status = await statusOf({ ...binding("db"), status: { conditions } });
    expect(status.conditions.map(({ type }: any) => type)).toEqual([
      "Ready",
      "ServiceAvailable",
      "UpToDate",
      "Audited",
    ]);
  });
});

describe("a Job", () => {
  const job = { ...deployment(), apiVersion: "batch/v1", kind: "Job" };
  const stored = (workload: any) => ({
    ...workload,
    metadata: { ...workload.metadata, resourceVersion: "1" },
  });
  const db = binding(
    "db",
    { service: DATABASE, workload: { ...APP, apiVersion: "batch/v1", kind: "Job" } },
    annotated("restart-on-change", "true"),
  );
  const at = (revision: string, name = "one") => [database({ binding: { name }, revision })];

  test("is bound when it is created, and never changed after", async () => {
    const bound = stored((await plan(job, [db], at("1"))).workload);
    expect(await plan(bound, [db], at("2"))).toMatchObject({ patch: [], reasons: { db: "Projected" } });
    expect(await plan(bound, [db], at("1", "two"))).toMatchObject({
      patch: [],
      reasons: { db: "WorkloadImmutable" },
    });
    expect(await plan(bound, [])).toMatchObject({ patch: [], removed: [] });
    expect(await plan(stored(job), [db], at("1"))).toMatchObject({
      patch: [],
      reasons: { db: "WorkloadImmutable" },
    });
  });
});

test("a Deployment's ReplicaSet is not bound", async () => {
  const ownerReferences = [{ ...APP, uid: "1", controller: true }];
  const replicaSet = object("apps/v1", "ReplicaSet", "app", {
    spec: deployment().spec,
    metadata: { ownerReferences },
  });
  const db = binding("db", { workload: { ...APP, kind: "ReplicaSet" } });
  expect(await plan(replicaSet, [db])).toMatchObject({ patch: [], reasons: { db: "WorkloadOwned" } });
});

test("the index finds a workload's bindings by name and by selector, in its namespace and kind", () => {
  const index = new BindingIndex();
  const all = [
    binding("named"),
    binding("other-version", { workload: { ...APP, apiVersion: "apps/v2" } }),
    binding("everything", selecting({})),
    binding("listed", selecting({ matchExpressions: [{ key: "team", operator: "In", values: ["a", "b"] }] })),
    binding("changed", selecting({ matchLabels: { team: "a" } })),
    binding("changed", selecting({ matchLabels: { team: "b" } })),
    binding("other-name", { workload: { ...APP, name: "other" } }),
    binding("other-kind", { workload: { ...APP, kind: "StatefulSet" } }),
    binding("other-namespace", {}, { namespace: "other" }),
    binding("invalid", selecting({ matchExpressions: [{ key: "team", operator: "NotIn" }] })),
    binding("deleting", {}, { deletionTimestamp: "2026-01-01T00:00:00Z" }),
    binding("deleted"),
  ];
  for (const each of all) index.set(each);
  index.delete(binding("deleted"));
  const found = index.targeting({ ...APP, metadata: { namespace: "n", name: "app", labels: { team: "a" } } });
  expect(found.map(({ metadata }) => metadata.name).sort()).toEqual([
    "everything",
    "listed",
    "named",
    "other-version",
  ]);
});
