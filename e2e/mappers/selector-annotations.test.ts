import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import {
  crd,
  deployment,
  eventually,
  readManifests,
  ref,
  root,
  secret,
  svcbind,
  useCluster,
} from "../support/index.js";
import type { Manifest, Namespace } from "../support/index.js";

const MAPPING = "mapping.service.binding/v1alpha2";
const DATABASE = { apiVersion: "example.com/v1", kind: "Database" };
const SECRET = { apiVersion: "v1", kind: "Secret" };
const CSV = { apiVersion: "operators.coreos.com/v1alpha1", kind: "ClusterServiceVersion" };
const READ = ["get", "list", "watch"];

const cluster = useCluster({
  controllers: ["core", "selector", "annotations", "jsonpath", "type-provider"],
  crds: [crd(DATABASE.apiVersion, DATABASE.kind)],
});

function mapper(kind: string, spec: object, name = "db"): Manifest {
  return { apiVersion: MAPPING, kind, metadata: { name }, spec };
}

function selecting(matchLabels: object, choose?: string, type = DATABASE, name = "db"): Manifest {
  return mapper("ServiceSelector", { service: { ...type, selector: { matchLabels } }, choose }, name);
}

function database(name: string, labels: object = { app: "shop" }): Manifest {
  return { ...DATABASE, metadata: { name, labels }, status: { binding: { name: `${name}-secret` } } };
}

/** Timestamps hold whole seconds, so this waits for the next one. */
async function createLater(ns: Namespace, object: Manifest, earlier: Manifest) {
  await sleep(Math.max(0, Date.parse(earlier.metadata.creationTimestamp) + 1050 - Date.now()));
  return ns.create(object);
}

/** `choice` is undefined where the selector must fail, and `binding` is then what it keeps. */
function expectChoice(ns: Namespace, selector: Manifest, matches: number, choice?: string, binding = choice) {
  return eventually(async () => {
    const { metadata, status } = await ns.get(selector);
    const reason = choice ? "Selected" : matches > 0 ? "SeveralMatches" : "ServiceNotFound";
    expect(status).toMatchObject({
      matches,
      observedGeneration: metadata.generation,
      conditions: [
        { type: "Ready", status: choice ? "True" : "False", reason },
        { type: "UpToDate", status: choice ? "True" : "False" },
      ],
    });
    expect([status.service?.name, status.binding?.name]).toEqual([choice, binding && `${binding}-secret`]);
  });
}

async function grant(user: string, name: string, rules: object[]) {
  const apiVersion = "rbac.authorization.k8s.io/v1";
  const metadata = { name: `${user}-${name}` };
  const roleRef = { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: metadata.name };
  await cluster.in("default").apply([
    { apiVersion, kind: "ClusterRole", metadata, rules },
    { apiVersion, kind: "ClusterRoleBinding", metadata, roleRef, subjects: [{ kind: "User", name: user }] },
  ]);
}

function expectMounted(ns: Namespace, workload: Manifest, name: string) {
  return eventually(async () => {
    const { volumes } = (await ns.get(workload)).spec.template.spec;
    expect(volumes[0].projected.sources[0].secret.name).toBe(name);
  });
}

function binding(service: Manifest, workload: Manifest): Manifest {
  const spec = { service: ref(service), workload: ref(workload) };
  return { apiVersion: "servicebinding.io/v1", kind: "ServiceBinding", metadata: { name: "db" }, spec };
}

// "old" sorts after "new", so a choice by name alone would fail.
describe.concurrent.each([
  { choose: "Oldest", ofBoth: "old" },
  { choose: "Newest", ofBoth: "new" },
  { choose: "Only", ofBoth: undefined },
])("ServiceSelector with $choose", ({ choose, ofBoth }) => {
  async function twoServices(matchLabels: object) {
    const ns = await cluster.namespace();
    const old = await ns.create(database("old", { app: "shop", tier: "old" }));
    await createLater(ns, database("new", { app: "shop", tier: "new" }), old);
    return { ns, selector: await ns.create(selecting(matchLabels, choose)) };
  }

  test("a new match appears", async () => {
    const ns = await cluster.namespace();
    const old = await ns.create(database("old"));
    const selector = await ns.create(selecting({ app: "shop" }, choose));
    await expectChoice(ns, selector, 1, "old");
    await createLater(ns, database("new"), old);
    await expectChoice(ns, selector, 2, ofBoth, ofBoth ?? "old");
  });

  test("two match from the start", async () => {
    const { ns, selector } = await twoServices({ app: "shop" });
    await expectChoice(ns, selector, 2, ofBoth);
  });

  test("the selector widens", async () => {
    const start = ofBoth === "old" ? "new" : "old";
    const { ns, selector } = await twoServices({ app: "shop", tier: start });
    await expectChoice(ns, selector, 1, start);
    await ns.patch(selector, { spec: { service: { selector: { matchLabels: { tier: null } } } } });
    await expectChoice(ns, selector, 2, ofBoth, ofBoth ?? start);
  });

  test("the selector narrows", async () => {
    const { ns, selector } = await twoServices({ app: "shop" });
    await expectChoice(ns, selector, 2, ofBoth);
    const tier = ofBoth === "old" ? "new" : "old";
    await ns.patch(selector, { spec: { service: { selector: { matchLabels: { tier } } } } });
    await expectChoice(ns, selector, 1, tier);
  });

  test("nothing matches", async () => {
    const ns = await cluster.namespace();
    await (await cluster.namespace()).create(database("elsewhere"));
    const selector = await ns.create(selecting({ app: "shop" }, choose));
    await expectChoice(ns, selector, 0);
    const service = await ns.create(database("old"));
    await expectChoice(ns, selector, 1, "old");
    await ns.patch(service, { metadata: { labels: { app: "blog" } } });
    await expectChoice(ns, selector, 0, undefined, "old");
  });

  test("the chosen service goes", async () => {
    const { ns, selector } = await twoServices({ app: "shop" });
    await expectChoice(ns, selector, 2, ofBoth);
    const [first, second] = ofBoth === "old" ? ["old", "new"] : ["new", "old"];
    await ns.delete({ ...DATABASE, name: first });
    await expectChoice(ns, selector, 1, second);
    await ns.delete({ ...DATABASE, name: second });
    await expectChoice(ns, selector, 0, undefined, second);
  });
});

describe("ServiceSelector", () => {
  test("with Oldest, a service created later writes to no workload", async () => {
    const ns = await cluster.namespace();
    const old = await ns.create(database("old"));
    const workload = await ns.create(deployment("shop"));
    const selector = await ns.create(selecting({ app: "shop" }));
    await ns.expectReady(await ns.create(binding(selector, workload)));
    await expectMounted(ns, workload, "old-secret");
    const workloadWrites = async () =>
      (await cluster.writes("svcbind", ns.name)).filter(({ resource }) => resource === "deployments");
    const before = (await workloadWrites()).length;

    await createLater(ns, database("new"), old);
    await expectChoice(ns, selector, 2, "old");
    expect(await workloadWrites()).toHaveLength(before);

    // The core has seen the selector's earlier status once it acts on this, so no write can still be on its way.
    await ns.delete(old);
    await expectMounted(ns, workload, "new-secret");
    expect(await workloadWrites()).toHaveLength(before + 1);
  });

  test("a chosen service stays chosen until it is gone", async () => {
    const ns = await cluster.namespace();
    const selector = await ns.create(selecting({ app: "shop" }));
    const held = await ns.patch(await ns.create(database("a")), {
      metadata: { finalizers: ["example.com/hold"] },
    });
    await ns.create(database("b"));
    await expectChoice(ns, selector, 2, "a");
    await ns.setStatus(held, null);
    await ns.expectNotReady(selector, "ServiceMissingBinding");
    await ns.delete(held);
    await ns.setStatus(held, database("a").status);
    await expectChoice(ns, selector, 2, "a");
    await ns.patch(held, { metadata: { finalizers: null } });
    await expectChoice(ns, selector, 1, "b");
  });

  test("stands between mappers, and passes a new revision on", async () => {
    const ns = await cluster.namespace();
    const source = await ns.create(secret("login", { password: "first" }));
    const typed = mapper("TypeProvider", { service: ref(source), type: "mysql" }, "typed-x7k2");
    const upstream = await ns.create({ ...typed, metadata: { ...typed.metadata, labels: { app: "shop" } } });
    const selector = await ns.create(
      selecting({ app: "shop" }, "Only", { apiVersion: MAPPING, kind: "TypeProvider" }),
    );
    const last = await ns.create(mapper("TypeProvider", { service: ref(selector), provider: "acme" }));

    for (const password of ["second", "third"]) {
      await ns.patch(source, { stringData: { password } });
      await ns.expectEntries(last, { password, type: "mysql", provider: "acme" });
      await eventually(async () => {
        const { revision } = (await ns.get(upstream)).status;
        expect([typeof revision, (await ns.get(selector)).status.revision]).toEqual(["string", revision]);
      });
    }

    await ns.patch(last, { metadata: { labels: { app: "shop" } } });
    await ns.delete(upstream);
    await ns.expectNotReady(selector, "CycleDetected");
  });

  test("names a service that has no binding, which JSONPath can then read", async () => {
    const ns = await cluster.namespace();
    await ns.create({ ...database("db-x7k2"), status: { host: "db.example.com" } });
    const selector = await ns.create(selecting({ app: "shop" }));
    const sources = [{ id: "chosen", ...DATABASE, name: "{.status.service.name}" }];
    const mappings = [{ name: "host", source: "chosen", path: ".status.host" }];
    const reader = await ns.create(
      mapper("JSONPath", { service: ref(selector), inherit: false, sources, mappings }),
    );
    await ns.expectNotReady(selector, "ServiceMissingBinding");
    await ns.expectEntries(reader, { host: "db.example.com" });
  });

  test.each([{}, { matchLabels: {}, matchExpressions: [] }])(
    "the API server refuses the selector %j",
    async (selector) => {
      const created = cluster
        .in("default")
        .create(mapper("ServiceSelector", { service: { ...DATABASE, selector } }));
      await expect(created).rejects.toThrow("an empty selector");
    },
  );
});

describe("BindingAnnotations", () => {
  async function annotatedKind(kind: string, annotations: object) {
    const definition = crd("example.com/v1", kind, { plural: `all${kind.toLowerCase()}` });
    await cluster.installCrds({ ...definition, metadata: { ...definition.metadata, annotations } });
    const ns = await cluster.namespace();
    const service = await ns.create({
      ...DATABASE,
      kind,
      metadata: { name: "db" },
      spec: { host: "one", login: "login" },
    });
    return {
      ns,
      definition,
      service,
      subject: await ns.create(mapper("BindingAnnotations", { service: ref(service) })),
    };
  }

  test("a change to the CRD, the resource, the spec or a named object reaches the output by watches alone", async () => {
    const { ns, definition, service, subject } = await annotatedKind("Cache", {
      "service.binding/host": "path={.spec.host}",
      "service.binding": "path={.spec.login},objectType=Secret",
    });
    await ns.expectNotReady(subject, "SourceNotFound", 'Secret "login"');
    let entries = {};
    const expectChange = (change: object) => ns.expectEntries(subject, (entries = { ...entries, ...change }));
    const login = await ns.create(secret("login", { password: "first" }));
    await expectChange({ host: "one", password: "first" });
    const reads = async () =>
      (await cluster.requests("svcbind")).filter(
        ({ verb, resource = "", name }) =>
          ["get", "list"].includes(verb) &&
          (["customresourcedefinitions", "allcache"].includes(resource) ||
            (resource === "secrets" && (verb === "list" || name === "login"))),
      );
    const before = await reads();
    expect(before.map(({ resource }) => resource)).toContain("allcache");

    await ns.patch(login, { stringData: { password: "second" } });
    await expectChange({ password: "second" });
    await ns.patch(definition, { metadata: { annotations: { "service.binding/type": "redis" } } });
    await expectChange({ type: "redis" });
    await ns.patch(service, { metadata: { annotations: { "service.binding/host": "two" } } });
    await expectChange({ host: "two" });
    await ns.patch(subject, { spec: { annotations: { "service.binding/host": "three" } } });
    await expectChange({ host: "three" });
    expect(await reads()).toEqual(before);

    await ns.patch(service, { metadata: { annotations: { "service.binding/port": "path=port" } } });
    await ns.expectNotReady(subject, "InvalidAnnotation", '"service.binding/port: path=port"');
    expect(await ns.entries(subject)).toEqual(entries);
  });

  test("the API server refuses a key that is no binding annotation", async () => {
    const spec = { service: { ...SECRET, name: "db" }, annotations: { host: "db" } };
    await expect(cluster.in("default").create(mapper("BindingAnnotations", spec))).rejects.toThrow(
      "each key must be",
    );
  });

  test("the MongoDB Community example binds its workload, and render gives the same entries", async () => {
    const folder = join(root, "examples/binding-annotations/mongodb-community");
    const objects = readManifests(folder);
    const ofKind = (wanted: string) => objects.find(({ kind }) => kind === wanted)!;
    await cluster.installCrds(ofKind("CustomResourceDefinition"));
    const ns = await cluster.namespace("shop");
    await ns.apply(objects);
    await ns.expectReady(ofKind("ServiceBinding"));
    const output = await ns.secretOf(ofKind("BindingAnnotations"));
    await expectMounted(ns, ofKind("Deployment"), output.metadata.name);
    expect(output.type).toBe("servicebinding.io/mongodb");

    const { items } = JSON.parse(
      (await svcbind(["render", "--show-secrets", "-f", folder, "-o", "json"])).stdout,
    );
    expect(items.find(({ kind }: Manifest) => kind === "Secret").data).toEqual(output.data);
  });

  test("descriptors apply once OLM is installed, and follow an upgrade", async () => {
    const { ns, definition, subject } = await annotatedKind("Queue", {
      "service.binding/type": "queue",
      "operatorframework.io/installed-alongside-1f0c": "operators/queue.v1",
    });
    await ns.expectEntries(subject, { type: "queue" });
    await cluster.installCrds(crd(CSV.apiVersion, CSV.kind));
    await ns.expectNotReady(subject, "DescriptorsNotFound");

    const csv = (name: string, entry: string, replaces?: string) => {
      const specDescriptors = [{ path: "host", "x-descriptors": [`service.binding:${entry}`] }];
      const owned = [{ name: definition.metadata.name, kind: "Queue", version: "v1", specDescriptors }];
      return { ...CSV, metadata: { name }, spec: { replaces, customresourcedefinitions: { owned } } };
    };
    const first = await ns.create(csv("queue.v9", "host"));
    await ns.expectEntries(subject, { type: "queue", host: "one" });
    const second = await ns.create(csv("queue.v10", "server", "queue.v9"));
    await ns.expectEntries(subject, { type: "queue", server: "one" });

    await ns.delete(first);
    await ns.delete(second);
    await ns.expectNotReady(subject, "DescriptorsNotFound");
    expect(await ns.entries(subject)).toEqual({ type: "queue", server: "one" });
    await ns.patch(subject, {
      metadata: { annotations: { "svcbind.service.binding/olm-descriptors": "false" } },
    });
    await ns.expectEntries(subject, { type: "queue" });
  });
});

test.each([
  "service-selector",
  "binding-annotations/mongodb-community",
  "binding-annotations/known-operators",
])("render finds all of examples/%s Ready", async (name) => {
  expect(await svcbind(["render", "-f", join(root, "examples", name)])).toMatchObject({ code: 0 });
});

// This stops the file's controllers, so it comes last.
test("a missing right shows in the status, and never drops an entry", async () => {
  await cluster.controllers.stop();
  await cluster.installCrds(crd(CSV.apiVersion, CSV.kind));
  const user = "limited";
  const ns = await cluster.namespace();
  await grant(user, "own", [
    { apiGroups: ["mapping.service.binding", "events.k8s.io"], resources: ["*"], verbs: ["*"] },
    { apiGroups: ["example.com"], resources: ["*"], verbs: READ },
    { apiGroups: [""], resources: ["configmaps"], verbs: READ },
  ]);
  const annotations = { "service.binding/type": "mysql" };
  const service = await ns.create({
    ...database("old"),
    metadata: { name: "old", labels: { app: "shop" }, annotations },
  });
  const settings = await ns.create({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "settings", annotations },
  });
  await ns.create({ ...SECRET, metadata: { name: "old-secret", labels: { app: "shop" } } });
  const ofServices = await ns.create(selecting({ app: "shop" }));
  const ofSecrets = await ns.create(selecting({ app: "shop" }, "Only", SECRET, "secrets"));
  const custom = await ns.create(mapper("BindingAnnotations", { service: ref(service) }));
  const builtIn = await ns.create(mapper("BindingAnnotations", { service: ref(settings) }, "built-in"));
  const kubeconfig = await cluster.kubeconfigFor({ user });
  await cluster.run(["selector", "annotations", "-n", ns.name], { kubeconfig });

  await expectChoice(ns, ofServices, 1, "old");
  await ns.expectNotReady(ofSecrets, "Forbidden", "mappers.selector.readSecrets");
  await grant(user, "secrets", [{ apiGroups: [""], resources: ["secrets"], verbs: ["*"] }]);
  expect((await ns.expectReady(ofSecrets)).status.binding).toEqual({ name: "old-secret" });
  await ns.expectEntries(builtIn, { type: "mysql" });

  for (const [group, resource] of [
    ["apiextensions.k8s.io", "customresourcedefinitions"],
    ["operators.coreos.com", "clusterserviceversions"],
  ] as const) {
    expect((await ns.expectNotReady(custom, "Forbidden", resource)).status.binding).toBeUndefined();
    await grant(user, resource, [{ apiGroups: [group], resources: [resource], verbs: READ }]);
  }
  await ns.expectEntries(custom, { type: "mysql" });
});
