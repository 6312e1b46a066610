import { beforeAll, describe, expect, test } from "vitest";
import { binding, coreAccount, expectMounts, grant, READ } from "./support/bindings.js";
import { DEPLOY } from "./support/deploy.js";
import { crd, deployment, eventually, useCluster, type Manifest, type Namespace } from "../support/index.js";

const open = (properties: object = {}) => ({
  type: "object",
  "x-kubernetes-preserve-unknown-fields": true,
  properties,
});
const keyedBy = (key: string, properties: object = {}) => ({
  type: "array",
  "x-kubernetes-list-type": "map",
  "x-kubernetes-list-map-keys": [key],
  items: { ...open({ [key]: { type: "string" }, ...properties }), required: [key] },
});
// Its variables are an atomic list, and its other lists are merged by key.
const mixed = crd("example.com/v1", "Mixed");
mixed.spec.versions[0].schema.openAPIV3Schema = open({
  spec: open({
    template: open({
      spec: open({
        containers: keyedBy("name", { volumeMounts: keyedBy("mountPath") }),
        volumes: keyedBy("name"),
      }),
    }),
  }),
});

const cluster = useCluster({ crdFolders: ["core"], crds: [mixed] });

beforeAll(async () => {
  const kubeconfig = await coreAccount(cluster);
  await grant(cluster, "example.com", "mixeds", [...READ, "patch"]);
  await cluster.run(["core"], { kubeconfig });
});

const container = (fields: object = {}) => ({ name: "app", image: "example.com/app:1", ...fields });
const app = (fields: object = {}, podSpec: object = {}) =>
  deployment("app", { containers: [container(fields)], ...podSpec });
const ownMount = { env: [{ name: "MINE", value: "1" }], volumeMounts: [{ name: "tmp", mountPath: "/tmp" }] };
const ownVolume = { volumes: [{ name: "tmp", emptyDir: {} }] };
const asMixed = (workload: Manifest) => ({ ...workload, apiVersion: "example.com/v1", kind: "Mixed" });

function annotated(workload: Manifest) {
  workload.spec.template.metadata.annotations = { mine: "1" };
  return workload;
}

describe.each(["server-side apply", "Helm 4"] as const)("%s meets no conflict and no refusal", (way) => {
  const deploy = (ns: Namespace, workload: Manifest) => DEPLOY[way](cluster, ns, workload);
  const root = { env: [{ name: "SERVICE_BINDING_ROOT", value: "/platform" }] };
  test.each([
    ["drops its last volume, mount, variable and annotation", annotated(app(ownMount, ownVolume)), app(), 3],
    ["empties those lists", app(ownMount, ownVolume), app({ env: [], volumeMounts: [] }, { volumes: [] }), 3],
    ["drops its init container", app({}, { initContainers: [container({ name: "init" })] }), app(), 4],
    ["renames its container", app(), app({ name: "web" }), 4],
    ["sets a binding root of its own", app(), app(root), 4, "/platform/db"],
    [
      "changes an atomic list and drops its last volume",
      asMixed(app(ownMount, ownVolume)),
      asMixed(app({ env: [{ name: "MINE", value: "2" }] })),
      4,
    ],
  ] as [string, Manifest, Manifest, number, string?][])(
    "when the owner %s",
    async (_, before, after, generation, path = "/bindings/db") => {
      const ns = await cluster.namespace();
      expect(await deploy(ns, before)).toMatchObject({ code: 0 });
      const db = await ns.expectReady(await ns.create(binding("db", before)));
      expect(await deploy(ns, after)).toMatchObject({ code: 0, stderr: "" });

      await eventually(async () => {
        const { metadata, spec } = await expectMounts(ns, after, [path]);
        expect(metadata.generation).toBe(generation);
        expect(spec.template.spec.containers).toHaveLength(1);
        expect(spec.template.spec.initContainers).toBeUndefined();
        expect(spec.template.spec.volumes).toHaveLength(1);
      });

      await ns.delete(db);
      await eventually(async () => expect(JSON.stringify(await ns.get(after))).not.toContain("svcbind"));
    },
  );
});
