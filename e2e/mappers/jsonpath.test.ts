import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { crd, readManifests, ref, root, secret, useCluster } from "../support/index.js";
import type { Manifest, Namespace } from "../support/index.js";

const MAPPING = "mapping.service.binding/v1alpha2";
const RBAC = "rbac.authorization.k8s.io/v1";

const cluster = useCluster({
  controllers: ["core"],
  crds: [
    crd("postgres-operator.crunchydata.com/v1beta1", "PostgresCluster"),
    crd("rds.services.k8s.aws/v1alpha1", "DBInstance"),
  ],
});

/** The mappers may read an operator's kind only through a ClusterRole of its own. */
const mapperRights = `
apiVersion: ${RBAC}
kind: ClusterRole
metadata: { name: mappers }
aggregationRule:
  clusterRoleSelectors: [{ matchLabels: { svcbind.service.binding/mapper-reads: "true" } }]
---
apiVersion: ${RBAC}
kind: ClusterRole
metadata: { name: mappers-own, labels: { svcbind.service.binding/mapper-reads: "true" } }
rules:
  - { apiGroups: [mapping.service.binding], resources: ["*"], verbs: ["*"] }
  - { apiGroups: ["", events.k8s.io], resources: [secrets, configmaps, events], verbs: ["*"] }
  - { apiGroups: [rds.services.k8s.aws], resources: [dbinstances], verbs: [get, list, watch] }
---
apiVersion: ${RBAC}
kind: ClusterRoleBinding
metadata: { name: mappers }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: mappers }
subjects: [{ apiGroup: rbac.authorization.k8s.io, kind: User, name: mappers }]
`;

const example = readManifests(join(root, "examples/chain"));
let shop: Namespace;

beforeAll(async () => {
  shop = await cluster.namespace("shop");
  await shop.apply(mapperRights);
  await shop.apply(example);
  const kubeconfig = await cluster.kubeconfigFor({ user: "mappers" });
  await cluster.run(["jsonpath", "go-template", "type-provider"], { kubeconfig });
});

test("the hand-written chain of examples/ binds its entries, and follows a rotation", async () => {
  const binding = example.find(({ kind }) => kind === "ServiceBinding")!;
  const entriesWith = (password: string, escaped: string) => ({
    type: "postgresql",
    provider: "crunchydata",
    host: "ledger-primary.shop.svc",
    port: "5432",
    database: "books",
    username: "clerk",
    password,
    certificates: "CA-PEM",
    uri: `postgresql://clerk:${escaped}@ledger-primary.shop.svc:5432/books`,
  });
  await shop.expectEntries(binding.spec.service, entriesWith("a@b/c<d=e+f", "a%40b%2Fc%3Cd%3De%2Bf"));
  const mapper = await shop.expectReady(binding.spec.service);
  await shop.expectReady(binding);
  const { volumes, containers } = (await shop.get(binding.spec.workload)).spec.template.spec;
  expect(volumes).toMatchObject([
    { projected: { sources: [{ secret: { name: mapper.status.binding.name } }] } },
  ]);
  expect(containers[0].volumeMounts).toMatchObject([
    { name: volumes[0].name, mountPath: "/bindings/ledger" },
  ]);

  const rotated = secret("ledger-pguser-clerk", { password: "n3w &" });
  await shop.patch(rotated, { data: rotated.data });
  await shop.expectEntries(binding.spec.service, entriesWith("n3w &", "n3w%20%26"));
});

describe("a JSONPath mapper", () => {
  const jsonPath = (service: Manifest, spec: object): Manifest => ({
    apiVersion: MAPPING,
    kind: "JSONPath",
    metadata: { name: "db" },
    spec: { service: ref(service), ...spec },
  });
  const instance = (spec: object = {}): Manifest => ({
    apiVersion: "rds.services.k8s.aws/v1alpha1",
    kind: "DBInstance",
    metadata: { name: "db" },
    spec,
  });

  test("waits for a field, follows a pointer that moves, and keeps its output while it dangles", async () => {
    const ns = await cluster.namespace();
    const mapper = jsonPath(instance(), {
      sources: [{ id: "user", apiVersion: "v1", kind: "Secret", name: "{.status.secret}" }],
      mappings: [{ name: "password", source: "user", key: "pw" }],
    });
    await ns.apply([instance(), secret("first", { pw: "one" }), mapper]);
    await ns.expectNotReady(mapper, "ValueNotFound", "{.status.secret}");

    await ns.setStatus(instance(), { secret: "first" });
    await ns.expectEntries(mapper, { password: "one" });

    await ns.setStatus(instance(), { secret: "second" });
    await ns.expectNotReady(mapper, "SourceNotFound", 'Secret "second"');
    expect(await ns.entries(mapper)).toEqual({ password: "one" });

    await ns.apply(secret("second", { pw: "two" }));
    await ns.expectEntries(mapper, { password: "two" });
  });

  test("keeps the digits of a large integer", async () => {
    const ns = await cluster.namespace();
    const mapper = jsonPath(instance(), { mappings: [{ name: "id", path: ".spec.id" }] });
    await ns.apply([instance({ id: 9007199254740993n }), mapper]);
    await ns.expectEntries(mapper, { id: "9007199254740993" });
  });

  test("does without an optional source whose kind is not installed, but not one that is forbidden", async () => {
    const ns = await cluster.namespace();
    const reading = (apiVersion: string, kind: string) =>
      jsonPath(instance(), {
        sources: [{ id: "extra", apiVersion, kind, name: "extra", optional: true }],
        mappings: [
          { name: "name", path: ".metadata.name" },
          { name: "extra", source: "extra", path: ".kind", optional: true },
        ],
      });
    const [, mapper] = await ns.apply([instance(), reading("absent.example.com/v1", "Absent")]);
    await ns.expectEntries(mapper!, { name: "db" });

    await ns.apply(reading("v1", "Service"));
    await ns.expectNotReady(mapper!, "Forbidden", "services");
  });

  test.each(["v1", "/v1", "v1/", "core/v1"])(
    "shows no value of a Secret that kubectl applied, as %s",
    async (apiVersion) => {
      const ns = await cluster.namespace();
      const password = {
        apiVersion: "v1",
        kind: "Secret",
        metadata: { name: "pw" },
        stringData: { pw: "canary" },
      };
      await cluster.kubectl(["apply", "-n", ns.name, "-f", "-"], { input: JSON.stringify(password) });
      expect(JSON.stringify((await ns.get(password)).metadata)).toContain("canary");

      const mapper = jsonPath(instance(), {
        sources: [{ id: "pw", apiVersion, kind: "Secret", name: "pw", optional: true }],
        mappings: [{ name: "all", source: "pw", path: "{@}", optional: true }],
      });
      await ns.apply([instance(), mapper]);
      await ns.expectReady(mapper);
      const { all = "" } = await ns.entries(mapper);
      expect(all.includes('"name":"pw"')).toBe(apiVersion === "v1");
      expect(all).not.toMatch(/canary|Y2FuYXJ5/);
    },
  );

  test.each([{}, { path: ".a", key: "a" }])(
    "is refused by the API server with the mapping %j",
    async (fields) => {
      const mapper = jsonPath(instance(), { mappings: [{ name: "a", ...fields }] });
      await expect(shop.create(mapper)).rejects.toThrow("set exactly one of path, key and value");
    },
  );
});
