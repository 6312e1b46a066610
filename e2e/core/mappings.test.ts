import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import {
  binding,
  coreAccount,
  expectMounts,
  expectRestored,
  expectRight,
  grant,
  READ,
  roleBinding,
} from "./support/bindings.js";
import { DEPLOY } from "./support/deploy.js";
import { OAM_READ_RULES } from "@svcbind/core";
import { crd, eventually, ref, useCluster, type Manifest } from "../support/index.js";

const open = { type: "object", "x-kubernetes-preserve-unknown-fields": true };

function withSchema(kind: string, spec: object) {
  const definition = crd("example.com/v1", kind);
  definition.spec.versions[0].schema.openAPIV3Schema = { type: "object", properties: { spec } };
  return definition;
}

const twoVersions = crd("example.com/v1", "Twin");
twoVersions.spec.versions.push({ ...twoVersions.spec.versions[0], name: "v2", storage: false });
const podSpecFields = { containers: { type: "array", items: open }, volumes: { type: "array", items: open } };

const cluster = useCluster({
  crds: [
    ...["App", "Runner", "Bare", "ReadOnly"].map((kind) => crd("example.com/v1", kind)),
    twoVersions,
    withSchema("Strict", { type: "object", properties: podSpecFields }),
  ],
});

beforeAll(async () => {
  const kubeconfig = await coreAccount(cluster);
  for (const plural of ["apps", "runners", "bares", "twins", "stricts"]) {
    await grant(cluster, "example.com", plural, [...READ, "patch"]);
  }
  const role = {
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "Role",
    metadata: { name: "oam" },
    rules: OAM_READ_RULES,
  };
  await (await cluster.namespace("oam")).apply([role, roleBinding(role, "svcbind-core", "RoleBinding")]);
  await expectRight(cluster, {
    namespace: "oam",
    group: "core.oam.dev",
    resource: "workloaddefinitions",
    verb: "list",
  });
  await cluster.run(["core", "--oam-namespace", "oam"], { kubeconfig });
});

const podSpec = (image = "app:1") => ({ containers: [{ name: "app", image }] });
const workload = (kind: string, spec: object): Manifest => ({
  apiVersion: "example.com/v1",
  kind,
  metadata: { name: "app" },
  spec,
});
const mapping = (name: string, ...versions: object[]): Manifest => ({
  apiVersion: "servicebinding.io/v1",
  kind: "ClusterWorkloadResourceMapping",
  metadata: { name },
  spec: { versions },
});
const at = (path: string, version = "*") => ({
  version,
  containers: [{ path: `${path}.containers[*]`, name: ".name" }],
  volumes: `${path}.volumes`,
});

describe("a ClusterWorkloadResourceMapping", () => {
  test("that comes, changes, breaks and goes moves the projection by the old mapping", async () => {
    const ns = await cluster.namespace();
    const runner = await ns.create(
      workload("Runner", { one: podSpec(), two: podSpec(), big: 9007199254740993n }),
    );
    const db = await ns.create(binding("db", runner));
    await ns.expectNotReady(db, "NoContainers", "ClusterWorkloadResourceMapping");

    const runners = await ns.apply(mapping("runners.example.com", at(".spec.two"), at(".spec.one", "v1")));
    await ns.expectReady(db);
    await expectMounts(ns, runner, ["/bindings/db"], ({ spec }) => spec.one);

    await ns.apply(mapping("runners.example.com", at(".spec.two")));
    const moved = await expectMounts(ns, runner, ["/bindings/db"], ({ spec }) => spec.two);
    expect(moved.spec.one).toEqual(podSpec());
    expect(moved.metadata.generation).toBe(3);

    await ns.apply(mapping("runners.example.com", { ...at(".spec.one"), volumes: ".spec.volumes[0]" }));
    await ns.expectNotReady(db, "InvalidMapping", "spec.versions[0].volumes");
    await expectRestored(ns, moved);

    await ns.delete(runners);
    await ns.expectNotReady(db, "NoContainers");
    await expectRestored(ns, runner);
  });

  test("need not name annotations that the kind would prune, unless an override needs them", async () => {
    const ns = await cluster.namespace();
    await ns.apply({
      ...mapping("stricts.example.com", at(".spec")),
      apiVersion: "servicebinding.io/v1beta1",
    });
    const strict = await ns.create(workload("Strict", podSpec()));
    const db = await ns.expectReady(await ns.create(binding("db", strict)));
    await ns.patch(db, { spec: { type: "mysql" } });
    await ns.expectNotReady(db, "ProjectionDropped", "/spec/template");
    await ns.delete(db);
    await expectRestored(ns, strict);
  });
});

test("OAM definitions in the chosen namespace become mappings, and an explicit mapping wins", async () => {
  const ns = await cluster.namespace();
  const bare = await ns.create(workload("Bare", { podSpec: podSpec(), other: podSpec() }));
  const db = await ns.create(binding("db", bare));
  await ns.expectNotReady(db, "NoContainers");

  await cluster.installCrds(crd("core.oam.dev/v1alpha2", "WorkloadDefinition"));
  const definition = (name: string, podSpecPath: string) => ({
    apiVersion: "core.oam.dev/v1alpha2",
    kind: "WorkloadDefinition",
    metadata: { name },
    spec: { podSpecPath, definitionRef: { name: "bares.example.com" } },
  });
  await ns.create(definition("a-tenants", "spec.other"));
  await cluster.in("oam").create(definition("webservice", "spec.podSpec"));
  await ns.expectReady(db);
  await expectMounts(ns, bare, ["/bindings/db"], ({ spec }) => spec.podSpec);
  await ns.expectNotReady(
    await ns.create(binding("typed", bare, { type: "a" })),
    "OverrideUnsupported",
    "TypeProvider",
  );

  await ns.apply(mapping("bares.example.com", at(".spec.other")));
  await expectMounts(ns, bare, [], ({ spec }) => spec.podSpec);
  await expectMounts(ns, bare, ["/bindings/db", "/bindings/typed"], ({ spec }) => spec.other);
});

test("one workload named through two versions gets both bindings, and keeps one when the other goes", async () => {
  const ns = await cluster.namespace();
  const twin = await ns.create(workload("Twin", { template: { spec: podSpec() } }));
  const one = await ns.expectReady(await ns.create(binding("one", twin)));
  const two = await ns.expectReady(
    await ns.create(binding("two", { ...ref(twin), apiVersion: "example.com/v2" })),
  );
  expect((await expectMounts(ns, twin, ["/bindings/one", "/bindings/two"])).metadata.generation).toBe(3);
  await ns.delete(one);
  await expectMounts(ns, twin, ["/bindings/two"]);
  await ns.delete(two);
  await expectRestored(ns, twin);
});

test("a workload that may be read but not patched names the right, and recovers once it is granted", async () => {
  const ns = await cluster.namespace();
  await grant(cluster, "example.com", "readonlys", READ);
  const app = await ns.create(workload("ReadOnly", { template: { spec: podSpec() } }));
  const db = await ns.create(binding("db", app));
  await ns.expectNotReady(db, "Forbidden", "may not patch readonlys.example.com");
  await grant(cluster, "example.com", "readonlys", [...READ, "patch"]);
  await ns.expectReady(db);
});

describe("an owner that replaces a list of containers whole", () => {
  const app = (image: string) => workload("App", { template: { spec: podSpec(image) } });

  test("meets no conflict in server-side apply, and the workload is bound again", async () => {
    const ns = await cluster.namespace();
    const apply = (image: string) =>
      cluster.kubectl(["apply", "--server-side", "-n", ns.name, "-f", "-"], {
        input: JSON.stringify(app(image)),
      });
    await apply("app:1");
    await ns.expectReady(await ns.create(binding("db", app(""))));
    expect(await apply("app:2")).toMatchObject({ code: 0, stderr: "" });
    const bound = await expectMounts(ns, app(""), ["/bindings/db"]);
    expect(bound.spec.template.spec.containers[0].image).toBe("app:2");
    expect(bound.spec.template.spec.volumes).toHaveLength(1);
  });

  test.each(["client-side apply", "server-side apply", "Helm 4"] as const)(
    "is warned by explain once the workload is bound, with %s",
    async (way) => {
      const ns = await cluster.namespace();
      expect(await DEPLOY[way](cluster, ns, app("app:1"))).toMatchObject({ code: 0 });
      await ns.expectReady(await ns.create(binding("db", app(""))));
      const { stdout } = await cluster.svcbind(["explain", "servicebinding/db", "-n", ns.name]);
      expect(stdout).toMatch(/each apply replaces \S*spec.containers whole.*run the webhook/);
    },
  );

  test("meets none in helm upgrade", async () => {
    const ns = await cluster.namespace();
    const chart = join(cluster.plane.workspace.path, "chart");
    mkdirSync(join(chart, "templates"), { recursive: true });
    writeFileSync(join(chart, "Chart.yaml"), "apiVersion: v2\nname: app\nversion: 1.0.0\n");
    writeFileSync(join(chart, "templates/app.yaml"), JSON.stringify(app("{{ .Values.image }}")));
    const upgrade = async (image: string) => {
      const result = await cluster.helm([
        "upgrade",
        "--install",
        "app",
        chart,
        "-n",
        ns.name,
        "--set",
        `image=${image}`,
      ]);
      expect(result.code, result.stderr).toBe(0);
    };
    await upgrade("app:1");
    await ns.expectReady(await ns.create(binding("db", app(""))));
    await upgrade("app:2");
    await eventually(async () => {
      const [container] = (await ns.get(app(""))).spec.template.spec.containers;
      expect(container).toMatchObject({ image: "app:2", volumeMounts: [{ mountPath: "/bindings/db" }] });
    });
  });
});
