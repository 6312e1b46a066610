import { beforeAll, describe, expect, test } from "vitest";
import {
  deployment,
  eventually,
  secret,
  useCluster,
  type Manifest,
  type Namespace,
} from "../support/index.js";
import { tool } from "../support/tools.js";
import { Webhook } from "../webhook/support/webhook.js";
import { binding, coreAccount, expectMounts, podSpecOf } from "./support/bindings.js";
import { DEPLOY } from "./support/deploy.js";

const cluster = useCluster({ crdFolders: ["core"] });
const WAYS = Object.keys(DEPLOY) as (keyof typeof DEPLOY)[];
const PREFIX = "svcbind.service.binding";
const MOUNTS = ["/bindings/db", "/etc/app/host"];
const FIELDS = ["volumes", "env", "envFrom", "volumeMounts", "podAnnotations", "labels", "annotations"];

beforeAll(async () => {
  await Promise.all([
    tool("helm3"),
    coreAccount(cluster).then((kubeconfig) => cluster.run(["core"], { kubeconfig })),
  ]);
});

/** A Deployment in which each of the given fields is there, and has that value. */
function app(given: Record<string, unknown>, image = "example.com/app:1"): Manifest {
  const { volumes, env, envFrom, volumeMounts, podAnnotations, labels, annotations } = given;
  const workload = deployment("app", {
    volumes,
    containers: [{ name: "app", image, env, envFrom, volumeMounts }],
  });
  Object.assign(workload.metadata, { labels, annotations });
  workload.spec.template.metadata.annotations = podAnnotations;
  return workload;
}

const nulls = (...fields: string[]) => Object.fromEntries(fields.map((field) => [field, null]));
const SPELLINGS = {
  absent: {},
  empty: Object.fromEntries(FIELDS.map((field) => [field, /nnotations|labels/.test(field) ? {} : []])),
  null: nulls(...FIELDS),
  "null but for volumes": nulls(...FIELDS.slice(1)),
  "null in Pod annotations": nulls("podAnnotations"),
  "null in volumes": nulls("volumes"),
};

const everything = (workload: Manifest) =>
  binding(
    "db",
    workload,
    { type: "mysql", env: [{ name: "HOST", key: "host" }] },
    { annotations: { [`${PREFIX}/env-from`]: "DB_", [`${PREFIX}/files`]: "host=/etc/app/host" } },
  );

async function bound(ns: Namespace, way: keyof typeof DEPLOY, workload: Manifest) {
  expect(await DEPLOY[way](cluster, ns, workload)).toMatchObject({ code: 0 });
  return ns.expectReady(await ns.create(everything(workload)));
}

function expectWhole(ns: Namespace, workload: Manifest) {
  return eventually(async () => {
    const live = await expectMounts(ns, workload, MOUNTS);
    const [{ image, env, envFrom }] = podSpecOf(live).containers;
    expect(image).toBe(podSpecOf(workload).containers[0].image);
    expect(env.map(({ name }: Manifest) => name)).toEqual(["SERVICE_BINDING_ROOT", "HOST"]);
    expect(envFrom).toEqual([
      { prefix: "DB_", secretRef: { name: "db-secret" } },
      ...(podSpecOf(workload).containers[0].envFrom ?? []),
    ]);
    expect(live.spec.template.metadata.annotations).toHaveProperty([`${PREFIX}/record.deployment.apps`]);
    return live;
  });
}

async function expectNoTrace(ns: Namespace, db: Manifest, workload: Manifest) {
  await ns.delete(db);
  await eventually(async () => {
    const { metadata, spec } = await ns.get(workload);
    expect(JSON.stringify([metadata.labels, metadata.annotations, spec])).not.toMatch(
      /svcbind|SERVICE_BINDING_ROOT|db-secret/,
    );
  });
}

test.each(WAYS)(
  "with the webhook, %s keeps the binding in one write, however a field is left blank",
  async (way) => {
    const webhook = await Webhook.install(cluster);
    await webhook.run({ flags: [] });
    for (const [spelling, fields] of Object.entries(SPELLINGS)) {
      const ns = await cluster.namespace();
      const db = await bound(ns, way, app(fields));
      await eventually(async () => {
        const input = JSON.stringify(app({}));
        const { stdout } = await cluster.kubectl(
          ["replace", "--dry-run=server", "-n", ns.name, "-f", "-", "-o", "json"],
          { input },
        );
        expect(stdout).toContain("/bindings/db");
      });
      const { generation } = (await expectWhole(ns, app(fields))).metadata;

      const next = app(fields, "example.com/app:2");
      expect(await DEPLOY[way](cluster, ns, next), spelling).toMatchObject({ code: 0 });
      expect((await expectWhole(ns, next)).metadata.generation, spelling).toBe(generation + 1);
      await expectNoTrace(ns, db, next);
    }
  },
);

describe.concurrent.each(WAYS)("with no webhook, %s", (way) => {
  test.each(["absent", "empty", "null but for volumes", "null in Pod annotations"] as const)(
    "is repaired when fields are %s, and unbinding leaves no trace",
    async (spelling) => {
      const ns = await cluster.namespace();
      const db = await bound(ns, way, app(SPELLINGS[spelling]));
      const next = app(SPELLINGS[spelling], "example.com/app:2");
      expect(await DEPLOY[way](cluster, ns, next)).toMatchObject({ code: 0 });
      await expectWhole(ns, next);
      await expectNoTrace(ns, db, next);
    },
  );

  test("may change its own envFrom, which goes on winning", async () => {
    const ns = await cluster.namespace();
    const reading = (name: string) => app({ envFrom: [{ configMapRef: { name } }] }, `example.com/${name}`);
    const db = await bound(ns, way, reading("a"));
    expect(await DEPLOY[way](cluster, ns, reading("b"))).toMatchObject({ code: 0 });
    await expectWhole(ns, reading("b"));
    await expectNoTrace(ns, db, reading("b"));
    expect(podSpecOf(await ns.get(reading("b"))).containers[0].envFrom).toEqual([
      { configMapRef: { name: "b" } },
    ]);
  });

  test("is refused with null volumes exactly if explain has said so", async () => {
    const ns = await cluster.namespace();
    await ns.create(secret("db-secret", { host: "h" }));
    await bound(ns, way, app(nulls("volumes")));
    const { stdout } = await cluster.svcbind(["explain", "deploy/app", "-n", ns.name]);
    const isWarned =
      /volumes with nothing under it, so the next apply or upgrade will be refused.*webhook\.enabled/.test(
        stdout,
      );
    const { stderr } = await DEPLOY[way](cluster, ns, app(nulls("volumes"), "example.com/app:2"));
    expect(isWarned, stdout + stderr).toBe(stderr.includes("Not found"));
  });

  test("can add a variable that refers to a bound one, and keep its own binding root", async () => {
    const ns = await cluster.namespace();
    const root = { name: "SERVICE_BINDING_ROOT", value: "/bindings" };
    const db = await bound(ns, way, app({ env: [root], podAnnotations: null }));
    const next = app({ env: [{ name: "URL", value: "db://$(HOST)" }, root], podAnnotations: null });
    expect(await DEPLOY[way](cluster, ns, next)).toMatchObject({ code: 0 });
    const names = async () =>
      podSpecOf(await ns.get(next)).containers[0].env.map(({ name }: Manifest) => name);
    await eventually(async () =>
      expect((await names()).filter((name: string) => name !== root.name)).toEqual(["HOST", "URL"]),
    );
    await expectMounts(ns, next, MOUNTS);
    await ns.delete(db);
    await eventually(async () => expect(await names()).toEqual(["URL", root.name]));
  });
});

test("a binding root inside a read-only volume is not Ready, and the mount is named", async () => {
  const ns = await cluster.namespace();
  const workload = await ns.create(
    app({
      env: [{ name: "SERVICE_BINDING_ROOT", value: "/data/bindings" }],
      volumes: [{ name: "data", emptyDir: {} }],
      volumeMounts: [{ name: "data", mountPath: "/data", readOnly: true }],
    }),
  );
  await ns.expectNotReady(
    await ns.create(binding("db", workload)),
    "InvalidBindingRoot",
    'read-only volume "data" at /data',
  );
  expect((await ns.get(workload)).metadata.generation).toBe(1);
});
