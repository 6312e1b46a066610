import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { binding as bindingOf, CORE_USER, coreAccount, expectRestored, SECRET } from "./support/bindings.js";
import { crd, readManifests, ref, root, useCluster, type Command, type Manifest } from "../support/index.js";

// Stand-ins for the real CRDs. Their rules refuse what the real projects' validation refuses.
const open = (properties: object = {}, ...rules: string[]) => ({
  type: "object",
  "x-kubernetes-preserve-unknown-fields": true,
  properties,
  "x-kubernetes-validations": rules.map((rule) => ({ rule })),
});
const list = (items: object) => ({ type: "array", maxItems: 16, items });
const text = { type: "string", maxLength: 253 };

function standIn(apiVersion: string, kind: string, spec: object) {
  const definition = crd(apiVersion, kind, { statusSubresource: true });
  definition.spec.versions[0].schema.openAPIV3Schema = open({ spec });
  return definition;
}

const knativeContainer = open({
  env: list(open({ valueFrom: open({ fieldRef: open() }, "!has(self.fieldRef)") })),
  volumeMounts: list(open({ name: text, readOnly: { type: "boolean" } }, "self.readOnly")),
});
const knativePod = open(
  { containers: list(knativeContainer), initContainers: list(open()), volumes: list(open({ name: text })) },
  "!has(self.initContainers)",
  "!has(self.volumes) || self.volumes.all(v, self.containers.exists(c, has(c.volumeMounts) && c.volumeMounts.exists(m, m.name == v.name)))",
);
const knativeTemplate = open(
  { metadata: open({ name: text }), spec: knativePod },
  "!has(self.metadata) || !has(self.metadata.name) || self.spec == oldSelf.spec",
);
const tektonStep = open(
  {
    ref: open(),
    env: list(open()),
    volumeMounts: list(open({ mountPath: text }, "!self.mountPath.startsWith('/tekton/')")),
  },
  "!has(self.ref) || !has(self.env) && !has(self.volumeMounts)",
);

const cluster = useCluster({
  crdFolders: ["core"],
  crds: [
    standIn("serving.knative.dev/v1", "Service", open({ template: knativeTemplate })),
    standIn(
      "argoproj.io/v1alpha1",
      "Rollout",
      open({ workloadRef: open(), template: open() }, "has(self.workloadRef) != has(self.template)"),
    ),
    standIn("keda.sh/v1alpha1", "ScaledJob", open({ template: open() }, "!has(self.template)")),
    standIn("apps.kruise.io/v1alpha1", "CloneSet", open({ template: open() })),
    standIn(
      "tekton.dev/v1",
      "Task",
      open({ steps: list(tektonStep), template: open() }, "!has(self.template)"),
    ),
  ],
});

let core: Command;
beforeAll(async () => {
  await cluster.in("default").apply(readManifests(join(root, "examples/workloads")));
  core = await cluster.run(["core"], { kubeconfig: await coreAccount(cluster) });
});

const app = { name: "app", image: "example.com/app:1" };
const template = { spec: { containers: [app] } };
const workload = (apiVersion: string, kind: string, spec: object): Manifest => ({
  apiVersion,
  kind,
  metadata: { name: "shop" },
  spec,
});
const env = [
  { name: "DB_TYPE", key: "type" },
  { name: "DB_HOST", key: "host" },
];
const binding = (target: Manifest, selection: object = {}) =>
  bindingOf("db", { ...ref(target), ...selection }, { type: "mysql", env });

const inPodSpec = ({ containers, volumes }: any) => ({ containers, volumes });
const inTemplate = ({ spec }: Manifest) => inPodSpec(spec.template.spec);
const steps = [
  { name: "build", image: app.image, script: "make" },
  { name: "from-step-template", command: ["make"] },
  { name: "shared", ref: { name: "git-clone" } },
];

describe.each(
  [
    // Knative lets the only container go without a name.
    [
      workload("serving.knative.dev/v1", "Service", {
        template: { spec: { containers: [{ image: app.image }] } },
      }),
      inTemplate,
    ],
    [workload("argoproj.io/v1alpha1", "Rollout", { template }), inTemplate],
    [
      workload("keda.sh/v1alpha1", "ScaledJob", { jobTargetRef: { template } }),
      ({ spec }: Manifest) => inPodSpec(spec.jobTargetRef.template.spec),
    ],
    [workload("apps.kruise.io/v1alpha1", "CloneSet", { template }), inTemplate],
    [
      workload("tekton.dev/v1", "Task", { steps, sidecars: [app] }),
      ({ spec }: Manifest) => ({
        containers: [spec.steps[0], spec.steps[1], ...spec.sidecars],
        volumes: spec.volumes,
      }),
    ],
  ].map(([original, partsOf]) => ({ original: original as Manifest, partsOf: partsOf as typeof inTemplate })),
)("$original.apiVersion $original.kind", ({ original, partsOf }) => {
  test("is bound in one write, left alone after a restart, and restored exactly", async () => {
    const ns = await cluster.namespace();
    await ns.create(original);
    const db = await ns.create(binding(original));
    await ns.expectReady(db);

    const bound = await ns.get(original);
    const { containers, volumes } = partsOf(bound);
    expect(volumes).toHaveLength(1);
    expect(volumes[0].projected.sources[0].secret.name).toBe(SECRET.name);
    for (const { volumeMounts, env } of containers) {
      expect(volumeMounts).toEqual([{ name: volumes[0].name, mountPath: "/bindings/db", readOnly: true }]);
      expect(env.map(({ name }: any) => name).sort()).toEqual(["DB_HOST", "DB_TYPE", "SERVICE_BINDING_ROOT"]);
    }
    expect(bound.metadata.generation).toBe(2);

    // A second binding's status shows that the restarted core has been over this workload.
    await core.restart();
    const idle = { ...binding(original, { containers: ["absent"] }), metadata: { name: "idle" } };
    await ns.expectNotReady(await ns.create(idle));
    expect((await ns.get(original)).metadata.resourceVersion).toBe(bound.metadata.resourceVersion);

    await ns.delete(idle);
    await ns.delete(db);
    await expectRestored(ns, original);
  });
});

test("a Rollout with workloadRef gets no template", async () => {
  const ns = await cluster.namespace();
  const workloadRef = { apiVersion: "apps/v1", kind: "Deployment", name: "shop" };
  const rollout = await ns.create(workload("argoproj.io/v1alpha1", "Rollout", { workloadRef }));
  await ns.expectNotReady(await ns.create(binding(rollout)), "NoContainers");
  expect(await cluster.writes(CORE_USER, ns.name)).not.toContainEqual(
    expect.objectContaining({ resource: "rollouts" }),
  );
});

test("a Knative Service with a fixed revision name is reported, and bound once the name is gone", async () => {
  const ns = await cluster.namespace();
  const named = { template: { metadata: { name: "shop-v1" }, ...template } };
  const service = await ns.create(workload("serving.knative.dev/v1", "Service", named));
  const db = await ns.create(binding(service));
  await ns.expectNotReady(db, "WorkloadRejected");
  await ns.patch(service, { spec: { template: { metadata: { name: null } } } });
  await ns.expectReady(db);
});
