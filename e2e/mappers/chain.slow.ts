import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import {
  crd,
  deployment,
  eventually,
  parseManifests,
  readManifests,
  ref,
  root,
  secret,
  svcbind,
  useCluster,
  type Manifest,
  type Namespace,
} from "../support/index.js";

// The three mappers of the proposal that svcbind grew from, as they were written there.
const proposal = readFileSync(new URL("fixtures/account-service-mappers.yaml", import.meta.url), "utf8");
const [typed, templated, extracted] = parseManifests(proposal) as [Manifest, Manifest, Manifest];

const service = {
  apiVersion: "com.example/v1alpha1",
  kind: "AccountService",
  metadata: { name: "prod-account-service" },
  status: {
    credentials: { username: "teller", password: "p@ss/w&rd" },
    endpoint: { host: "accounts.example.com", port: 8443, path: "v1" },
  },
};
const workload = deployment("online-banking");
const binding = {
  apiVersion: "servicebinding.io/v1",
  kind: "ServiceBinding",
  metadata: { name: "account-service" },
  spec: { service: ref(typed), workload: ref(workload) },
};
const links = [extracted, templated, typed, binding];
const everything = [service, workload, ...links];

const entries = {
  username: "teller",
  password: "p@ss/w&rd",
  host: "accounts.example.com",
  port: "8443",
  path: "v1",
  accountServiceUri: "https://teller:p%40ss%2Fw%26rd@accounts.example.com:8443/v1",
  type: "my-account-service-type",
  provider: "my-company",
};

const controllers = { core: binding, jsonpath: extracted, "go-template": templated, "type-provider": typed };
const names = Object.keys(controllers);

/** Waits until every link is Ready, and the container finds these entries in its folder. */
async function expectBound(ns: Namespace, expected = entries) {
  for (const link of links) await ns.expectReady(link);
  const { containers, volumes } = (await ns.get(workload)).spec.template.spec;
  expect(containers[0].env).toEqual([{ name: "SERVICE_BINDING_ROOT", value: "/bindings" }]);
  expect(containers[0].volumeMounts).toEqual([
    { name: volumes[0].name, mountPath: "/bindings/account-service", readOnly: true },
  ]);
  await ns.expectEntries(volumes[0].projected.sources[0].secret.name, expected);
}

async function expectRotation(ns: Namespace) {
  const { resourceVersion } = (await ns.get(workload)).metadata;
  await ns.setStatus(service, { credentials: { password: "n3w:one" } });
  const accountServiceUri = "https://teller:n3w%3Aone@accounts.example.com:8443/v1";
  await expectBound(ns, { ...entries, password: "n3w:one", accountServiceUri });
  expect((await ns.get(workload)).metadata.resourceVersion).toBe(resourceVersion);
}

describe("with every controller in one process", () => {
  const cluster = useCluster({ controllers: ["all"], crds: [crd(service.apiVersion, service.kind)] });

  async function boundChain() {
    const ns = await cluster.namespace();
    await ns.apply(everything);
    await expectBound(ns);
    return ns;
  }

  test("the proposal's mappers apply unchanged, and a v1 binding mounts their result", async () => {
    const ns = await cluster.namespace();
    await ns.apply([service, workload, binding]);
    const applied = await cluster.kubectl(["apply", "-n", ns.name, "-f", "-"], { input: proposal });
    expect(applied).toMatchObject({ code: 0, stderr: "" });
    await expectBound(ns);
  });

  test("the proposal's draft bindings apply unchanged, and inline mappings point to GoV1Template", async () => {
    const ns = await cluster.namespace();
    await ns.apply([service, workload, extracted, templated, typed]);
    await ns.create(secret("own", {}));
    await ns.setStatus(service, { binding: { name: "own" } });
    const drafts = readFileSync(new URL("fixtures/account-service-bindings.yaml", import.meta.url), "utf8");

    const outcomes = [];
    for (const input of drafts.split("---\n")) {
      const applied = await cluster.kubectl(["apply", "-n", ns.name, "-f", "-"], { input });
      expect(applied).toMatchObject({ code: 0, stderr: "" });
      const [draft] = parseManifests(input) as [Manifest];
      if (draft.spec.mappings) {
        await ns.expectNotReady(draft, "MappingsUnsupported", "GoV1Template");
        continue;
      }
      await ns.expectReady(draft);
      const { containers, volumes } = (await ns.get(workload)).spec.template.spec;
      const { name, mountPath } = containers[0].volumeMounts.at(-1);
      outcomes.push([
        mountPath,
        volumes.find((volume: any) => volume.name === name).projected.sources[0].secret.name,
      ]);
    }
    expect(outcomes).toEqual([
      ["/bindings/account-service", "mapped-prod-account-service-gov1template"],
      ["/bindings/account-service", "typed-prod-account-service-typeprovider"],
      ["/bindings/simple-binding", "own"],
    ]);
  });

  const shuffles = fc.sample(fc.shuffledSubarray(everything, { minLength: everything.length }), {
    seed: 1,
    numRuns: 14,
  });
  const orders = [everything, everything.toReversed(), ...shuffles];

  test.each(orders.map((order) => [order.map(({ kind }) => kind).join(", "), order] as const))(
    "converges in the order %s",
    async (_, order) => {
      const ns = await cluster.namespace();
      for (const object of order) {
        await ns.create(object);
        // Its controller must meet it while the later ones are still missing.
        if (!links.includes(object)) continue;
        await eventually(async () => expect(await ns.get(object)).toHaveProperty("status"));
      }
      await expectBound(ns);
    },
  );

  test("converges when the service's CRD is installed last", async () => {
    const ns = await cluster.namespace();
    const late = { ...service, apiVersion: "late.example/v1" };
    await ns.apply([
      workload,
      binding,
      typed,
      templated,
      { ...extracted, spec: { ...extracted.spec, service: ref(late) } },
    ]);
    await ns.expectNotReady(extracted, undefined, /AccountService.*late\.example\/v1/);

    await cluster.installCrds(crd(late.apiVersion, late.kind));
    await ns.create(late);
    await expectBound(ns);
  });

  test("a changed password reaches the last Secret, and the Deployment is not written", async () => {
    const ns = await boundChain();
    const patches = async () =>
      (await cluster.writes("svcbind", ns.name)).filter(({ resource }) => resource === "deployments");
    const before = await patches();
    expect(before).not.toEqual([]);
    await expectRotation(ns);
    expect(await patches()).toEqual(before);
  });

  test("a missing service is named, and the chain recovers when it comes", async () => {
    const ns = await cluster.namespace();
    await ns.apply([workload, ...links]);
    await ns.expectNotReady(extracted, "ServiceNotFound", 'AccountService "prod-account-service"');
    await ns.expectNotReady(binding, undefined, "typed-prod-account-service");

    await ns.create(service);
    await expectBound(ns);
  });

  test("a missing path is named, the last good entries stay, and the chain recovers", async () => {
    const ns = await boundChain();
    await ns.setStatus(service, { endpoint: { port: null } });
    await ns.expectNotReady(extracted, undefined, ".status.endpoint.port");
    expect(await ns.entries(typed)).toEqual(entries);

    await ns.setStatus(service, { endpoint: { port: 9443 } });
    await expectBound(ns, {
      ...entries,
      port: "9443",
      accountServiceUri: entries.accountServiceUri.replace("8443", "9443"),
    });
  });

  test("a missing key is named, and the chain recovers when it is mapped", async () => {
    const ns = await cluster.namespace();
    const mappings = extracted.spec.mappings.filter(({ name }: { name: string }) => name !== "host");
    await ns.apply([
      service,
      workload,
      binding,
      typed,
      templated,
      { ...extracted, spec: { ...extracted.spec, mappings } },
    ]);
    await ns.expectNotReady(templated, undefined, '"host"');

    await ns.apply(extracted);
    await expectBound(ns);
  });

  test("deleting the binding restores the pod template exactly", async () => {
    const ns = await cluster.namespace();
    const original = await ns.create(workload);
    await ns.apply([service, ...links]);
    await expectBound(ns);

    await ns.delete(binding);
    await eventually(async () => expect((await ns.get(workload)).spec).toEqual(original.spec));
  });

  test("deleting a mapper removes its Secret, and no other", async () => {
    const ns = await boundChain();
    const secrets = () => ns.list({ apiVersion: "v1", kind: "Secret" });
    for (const [index, mapper] of [typed, templated, extracted].entries()) {
      const secret = await ns.secretOf(mapper);
      await ns.delete(mapper);
      await ns.expectGone(secret);
      expect(await secrets()).toHaveLength(2 - index);
    }
  });
});

describe("with a process for each controller", () => {
  const cluster = useCluster({ crdFolders: [], crds: [crd(service.apiVersion, service.kind)] });

  /** Installs one controller's CRDs until the test ends. */
  async function install(name: string) {
    const crds = readManifests(join(root, "crds", name));
    await cluster.installCrds(...crds);
    onTestFinished(async () => {
      const ns = cluster.in("default");
      for (const each of crds) await ns.delete(each);
      for (const each of crds) await ns.expectGone(each);
    });
  }

  test.each(Object.entries(controllers))(
    "%s names its missing CRD in one line, and needs no other controller's",
    async (name, object) => {
      const { code, stderr } = await cluster.svcbind(["run", name]);
      expect(code).toBe(1);
      expect(stderr).toMatch(new RegExp(`^svcbind: ${name} needs the CRD of ${object.kind} .*\n$`));

      await install(name);
      await cluster.run([name]);
      const ns = await cluster.namespace();
      await ns.expectNotReady(await ns.create(object), undefined, object.spec.service.kind);
    },
  );

  test("the chain binds, and follows a rotation", async () => {
    for (const name of names) await install(name);
    await Promise.all(names.map((name) => cluster.run([name])));
    const ns = await cluster.namespace();
    await ns.apply(everything);
    await expectBound(ns);
    await expectRotation(ns);
  });

  test("a cluster that is down gives one line", async () => {
    await cluster.plane.restartApiServer(async () => {
      const { code, stderr } = await cluster.svcbind(["run", "all"]);
      expect(code).toBe(1);
      expect(stderr).toMatch(/^svcbind: .*\n$/);
      expect(stderr).toContain(cluster.plane.url);
    });
  });
});

test("no cluster at all gives one line", async () => {
  const { code, stderr } = await svcbind(["run", "all"]);
  expect(code).toBe(1);
  expect(stderr).toMatch(/^svcbind: no cluster: .*KUBECONFIG.*\n$/);
});
