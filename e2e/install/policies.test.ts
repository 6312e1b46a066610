import { join } from "node:path";
import { MAPPERS } from "@svcbind/cli";
import { groupResource, splitApiVersion } from "@svcbind/kube";
import { defineMapper, typeFields, z } from "@svcbind/mapper-sdk";
import { mapperManifests } from "@svcbind/mapper-sdk/install";
import { beforeAll, describe, expect, test } from "vitest";
import { attempt, binding, EVERYTHING, install, mapper, rule, userIn } from "./support/install.js";
import { deployment, eventually, readManifests, ref, root, secret, useCluster } from "../support/index.js";
import type { Manifest, Namespace } from "../support/index.js";

const cluster = useCluster({ crdFolders: [] });
const all = await Promise.all(Object.values(MAPPERS).map(async (load) => (await load()).default));
const writers = all.filter(({ role }) => role !== "forwarder");

const AUTHOR = [
  rule("*", "*.mapping.service.binding"),
  rule("*", "servicebindings.servicebinding.io"),
  rule("*", "legacyservicebindings.service.binding"),
];
const secretRef = (name: string) => ({ apiVersion: "v1", kind: "Secret", name });
const database = { apiVersion: "example.com/v1", kind: "Database", name: "db" };
const OWN_FIELDS: Record<string, object> = {
  TypeProvider: { type: "mysql" },
  GoV1Template: { mappings: [{ name: "a", value: "b" }] },
  HandlebarsTemplate: { mappings: [{ name: "a", value: "b" }] },
};
const of = (kind: string, service: object, spec = {}) =>
  mapper(kind, "m", { service, ...OWN_FIELDS[kind], ...spec });

let ns: Namespace;
const author = (...rules: ReturnType<typeof rule>[]) => userIn(cluster, ns, [...AUTHOR, ...rules]);
const creating = (user: Namespace, object: Manifest) => attempt(cluster, user, "POST", object);

beforeAll(async () => {
  // Not the usual names, since a policy that names the wrong account allows everything.
  await install(cluster, EVERYTHING, "blue", "platform");
  await cluster.plane.restartControllerManager();
  ns = await cluster.namespace("shop");
  // No test may pass for want of a policy, and the server loads them all at once.
  await creating(await author(), of("TypeProvider", database)).expectRefused("databases.example.com");
});

describe("a mapper's author", () => {
  test.each([
    ...writers.filter(({ role }) => role === "service").map(({ definition }) => definition.kind),
    "BindingExport",
  ])("of a %s must be able to read Secrets", async (kind) => {
    await creating(await author(), of(kind, secretRef("db"))).expectRefused("get secrets named db");
    const mayGetService = rule("get", "databases.example.com");
    const configMaps = rule("get", "configmaps");
    await creating(await author(mayGetService, configMaps), of(kind, database)).expectRefused(
      "get secrets (all of them)",
    );
    await creating(await author(rule("get", "secrets")), of(kind, database)).expectRefused(
      "get databases.example.com",
    );
    await creating(
      await author(mayGetService, configMaps, rule("get", "secrets")),
      of(kind, database),
    ).expectAdmitted();
  });

  test("may map the one Secret that they may read, and may not then point at another", async () => {
    const user = await author(rule("get", "secrets", "mine"));
    const created = await eventually(() => user.create(of("TypeProvider", secretRef("mine"))));
    const changed = { ...created, spec: { ...created.spec, service: secretRef("theirs") } };
    await attempt(cluster, user, "PUT", changed).expectRefused("secrets named theirs");
    await ns.delete(created);
  });

  test("is checked for each of the 16 sources", async () => {
    const names = Array.from({ length: 16 }, (_, index) => `s${index}`);
    const user = await author(rule("get", "secrets", ...names));
    const reading = (names: string[]) =>
      of("JSONPath", secretRef("s0"), { sources: names.map((name) => ({ id: name, ...secretRef(name) })) });
    await creating(user, reading(names)).expectAdmitted();
    for (const index of names.keys()) {
      await creating(user, reading(names.with(index, "theirs"))).expectRefused("secrets named theirs");
    }
    await expect(ns.create(reading([...names, "s16"]))).rejects.toThrow("at most 16");
  });

  test("fits the policy's budget with 16 sources of the greatest length", async () => {
    const source = { apiVersion: `${"g".repeat(253)}/v1`, kind: "K".repeat(63), name: "n".repeat(4096) };
    const sources = Array.from({ length: 16 }, (_, index) => ({ id: `s${index}`, ...source }));
    await creating(await author(rule("get", "*.*")), of("JSONPath", database, { sources })).expectAdmitted();
  });

  test.each([
    ["a template, even one granted as a name", secretRef("{.metadata.labels.x}"), "secrets (all of them)"],
    ["a ConfigMap", { ...secretRef("theirs"), kind: "ConfigMap" }, "configmaps named theirs"],
    ["a service, whose binding Secret a key reads", database, "secrets (all of them)"],
    ["a Secret under another spelling", { ...secretRef("mine"), apiVersion: "/v1" }, "secrets (all of them)"],
  ])("is refused a source that is %s", async (_, source, message) => {
    const user = await author(
      rule("get", "secrets", "mine", "{.metadata.labels.x}"),
      rule("get", "databases.example.com"),
    );
    const sources = [{ id: "a", ...source }];
    await creating(user, of("JSONPath", secretRef("mine"), { sources })).expectRefused(message);
  });

  test("states a plural that would be guessed wrongly", async () => {
    const user = await author(rule("get", "secrets"), rule("get", "geese.example.com"));
    const goose = { ...database, kind: "Goose" };
    await creating(user, of("TypeProvider", goose)).expectRefused("gooses.example.com");
    const stated = { ...goose, resource: "geese" };
    await creating(user, of("JSONPath", stated, { sources: [{ id: "a", ...stated }] })).expectAdmitted();
  });

  test("need state no plural for any kind that Kubernetes or svcbind serves", async () => {
    const kinds = (await cluster.discovery.all()).resources.filter(
      ({ namespaced, verbs }) => namespaced && verbs.includes("get"),
    );
    expect(kinds.map(({ kind }) => kind)).toEqual(
      expect.arrayContaining(["Endpoints", "Ingress", "NetworkPolicy"]),
    );
    const user = await userIn(cluster, ns, [rule("create", "typeproviders.mapping.service.binding")]);
    for (const kind of kinds) {
      const service = { apiVersion: kind.apiVersion, kind: kind.kind, name: "x" };
      await creating(user, of("TypeProvider", service)).expectRefused(`get ${groupResource(kind)} named x`);
    }
  });

  test("of BindingAnnotations must be able to read every Secret and ConfigMap", async () => {
    const annotated = of("BindingAnnotations", secretRef("mine"));
    await creating(
      await author(rule("get", "secrets", "mine"), rule("get", "configmaps")),
      annotated,
    ).expectRefused("secrets (all of them)");
    await creating(await author(rule("get", "secrets")), annotated).expectRefused("configmaps (all of them)");
  });

  test("of a ServiceSelector must be able to list the kind", async () => {
    const { name: _, ...type } = database;
    const selector = of("ServiceSelector", { ...type, selector: { matchLabels: { a: "b" } } });
    await creating(await author(rule("get", "databases.example.com")), selector).expectRefused(
      "list databases.example.com",
    );
    await creating(await author(rule("list", "databases.example.com")), selector).expectAdmitted();
  });
});

test("a vendor's policy checks a single reference and a list, at the most that fit", async () => {
  const reference = z.object({ ...typeFields, name: z.string().max(253) });
  const spec = z.object({ namespace: reference.optional(), peers: z.array(reference).max(23) });
  const type = { apiVersion: "vendor.example.com/v1", kind: "Mesh" };
  const mesh = defineMapper({ ...type, spec, references: ["namespace", "peers"], map: () => ({}) });
  await ns.apply(mapperManifests(mesh, { image: "mesh:1", namespace: "platform" }));
  const peers = Array.from({ length: 23 }, () => database);
  const reading = (single: object) => ({ ...of("Mesh", database, { namespace: single, peers }), ...type });
  const user = await author(
    rule("create", "meshes.vendor.example.com"),
    rule("get", "secrets"),
    rule("get", "databases.example.com"),
  );
  await creating(user, reading({ ...database, kind: "Cache" })).expectRefused("caches.example.com named db");
  await creating(user, reading(database)).expectAdmitted();
});

describe("a binding's author", () => {
  const app = ref(deployment("app"));
  const { name: _, ...anyApp } = { ...app, selector: {} };
  const bind = (workload: object) => binding("b", secretRef("db"), workload);
  const legacy = (application: object) => ({
    ...bind({}),
    apiVersion: "service.binding/v1alpha2",
    spec: { service: secretRef("db"), application },
  });
  const beta = (workload: object) => ({ ...bind(workload), apiVersion: "servicebinding.io/v1beta1" });

  test.each([
    ["v1", bind],
    ["v1beta1", beta],
    ["legacy", legacy],
  ])("must be able to patch the workload (%s)", async (_, make) => {
    await creating(await author(rule("get", "deployments.apps")), make(app)).expectRefused(
      "patch deployments.apps named app",
    );
    const user = await author(rule("patch", "deployments.apps", "app"));
    await creating(user, make(app)).expectAdmitted();
    await creating(user, make(anyApp)).expectRefused("deployments.apps (all of them)");
    await creating(user, make({ ...app, selector: {} })).expectRefused("exactly one of name and selector");
    await creating(await author(rule("patch", "deployments.apps")), make(anyApp)).expectAdmitted();
  });

  test("states a plural in an annotation", async () => {
    const user = await author(rule("patch", "geese.example.com"));
    const goose = bind({ ...database, kind: "Goose" });
    await creating(user, goose).expectRefused("svcbind.service.binding/workload-resource");
    goose.metadata.annotations = { "svcbind.service.binding/workload-resource": "geese" };
    await creating(user, goose).expectAdmitted();
  });

  test("without that right may label a binding, but may not change what it does to the workload", async () => {
    const user = await author();
    const mode = { "svcbind.service.binding/file-mode": "0400" };
    const existing = await ns.create({ ...bind(app), metadata: { name: "theirs", annotations: mode } });
    const updating = (metadata: object) =>
      attempt(cluster, user, "PUT", { ...existing, metadata: { ...existing.metadata, ...metadata } });
    await updating({ labels: { a: "b" }, annotations: { ...mode, note: "x" } }).expectAdmitted();
    await updating({ annotations: {} }).expectRefused("patch deployments.apps");
    await updating({
      annotations: { ...mode, "svcbind.service.binding/restart-on-change": "true" },
    }).expectRefused("patch deployments.apps");
  });
});

test("a user with the edit role can apply the hand-written chain of examples/", async () => {
  const objects = readManifests(join(root, "examples/chain"));
  await ns.apply(objects.filter(({ kind }) => kind === "ClusterRole"));
  const user = await userIn(cluster, ns, "edit");
  const ours = objects.filter(({ apiVersion }) => /service\.?binding/.test(apiVersion));
  expect(ours.length).toBeGreaterThan(1);
  for (const object of ours) await creating(user, object).expectAdmitted();
});

describe.each(writers)("the account of the $name mapper", ({ name, definition: { apiVersion, kind } }) => {
  const MARK = "svcbind.service.binding/mapper";
  const output = (owner: string, ownerKind = kind): Manifest => ({
    ...secret("", {}),
    metadata: {
      name: `${owner}-${ownerKind.toLowerCase()}`,
      annotations: { [MARK]: `${ownerKind}.${splitApiVersion(apiVersion).group}/${owner}` },
      ownerReferences: [{ apiVersion, kind: ownerKind, name: owner, uid: "1", controller: true }],
    },
  });
  const withMetadata = (object: Manifest, metadata: object) => ({
    ...object,
    metadata: { ...object.metadata, ...metadata },
  });
  let account: Namespace;
  beforeAll(async () => {
    account = cluster.in(ns.name, await cluster.serviceAccount("platform", `blue-svcbind-${name}`));
  });

  test("cannot change, adopt or delete a stranger's Secret", async () => {
    const adopted = output("stranger");
    const theirs = await ns.create(secret(adopted.metadata.name, { password: "theirs" }));
    await attempt(cluster, account, "PUT", { ...theirs, data: {} }).expectRefused("only its own");
    await attempt(cluster, account, "PUT", adopted).expectRefused("only its own");
    await attempt(cluster, account, "DELETE", theirs).expectRefused("only its own");
  });

  test("can create only what looks like its output", async () => {
    await creating(account, output("new")).expectAdmitted();
    await creating(account, secret("new", {})).expectRefused("only its own");
    await creating(account, output("new", "Other")).expectRefused("only its own");
    await creating(account, withMetadata(output("new"), { name: "tls" })).expectRefused("only its own");
    const token = { ...output("new"), type: "kubernetes.io/service-account-token" };
    token.metadata.annotations["kubernetes.io/service-account.name"] = "default";
    await creating(account, token).expectRefused("only Secrets of type");
  });

  test("can reclaim its restored output by the annotation, and not another mapper's", async () => {
    await ns.create(withMetadata(output("restored"), { ownerReferences: [] }));
    await attempt(cluster, account, "PUT", output("restored")).expectAdmitted();
    const other = await ns.create(withMetadata(output(name, "Other"), { ownerReferences: [] }));
    await attempt(cluster, account, "DELETE", other).expectRefused("only its own");
  });
});

describe("a Pod that requires bindings", () => {
  const mount = (mountPath: string, more = {}) => ({ name: "svcbind-0123456789ab", mountPath, ...more });
  function pod(requires: string | undefined, mounts: object[], initMounts: object[] = []): Manifest {
    const container = (name: string, volumeMounts: object[]) => ({ name, image: "app", volumeMounts });
    return {
      apiVersion: "v1",
      kind: "Pod",
      metadata: { name: "app", annotations: { "svcbind.service.binding/requires": requires } },
      spec: {
        automountServiceAccountToken: false,
        initContainers: [container("init", initMounts)],
        containers: [container("app", mounts)],
        volumes: ["svcbind-0123456789ab", "own"].map((name) => ({ name, emptyDir: {} })),
      },
    };
  }

  test.each([
    ["nothing mounted", pod("db,cache", []), "lists: db, cache"],
    ["one of two", pod("db, cache", [mount("/bindings/db")]), "lists: cache"],
    ["a longer name", pod("db", [mount("/bindings/mydb"), mount("/bindings/db-2")]), "lists: db"],
    ["a volume of its own", pod("db", [mount("/bindings/db", { name: "own" })]), "lists: db"],
    ["a fixed file", pod("db", [mount("/etc/db", { subPath: "uri" })]), "lists: db"],
    ["a missing comma", pod("db\ncache\n", [mount("/bindings/db")]), "lists: db cache"],
  ])("is refused with %s", async (_, object, message) => {
    await creating(ns, object).expectRefused(message);
  });

  test.each([
    ["all of them", pod(" db,\n cache,\n", [mount("/bindings/db"), mount("/bindings/cache")])],
    ["another root", pod("db", [mount("/var/run/bindings/db")])],
    ["one in an init container", pod("db", [], [mount("/bindings/db")])],
    ["an empty list", pod("", [])],
    ["no annotation", pod(undefined, [])],
  ])("is admitted with %s", async (_, object) => {
    await creating(ns, object).expectAdmitted();
  });

  test("of a Job is told the way forward", async () => {
    const object = pod("db", []);
    object.metadata.ownerReferences = [{ apiVersion: "batch/v1", kind: "Job", name: "migrate", uid: "1" }];
    await creating(ns, object).expectRefused("delete it and create it again, or bind its Pods by label");
  });
});

test("policies that fail block no other Secret, no garbage collection and no namespace's deletion", async () => {
  const doomed = await cluster.namespace();
  const owner = await doomed.create(of("TypeProvider", secretRef("db")));
  await doomed.create(binding("b", secretRef("db"), ref(deployment("app"))));
  const type = { apiVersion: "admissionregistration.k8s.io/v1", kind: "ValidatingAdmissionPolicy" };
  const policies = await ns.list(type);
  for (const policy of policies)
    await ns.patch(policy, { spec: { validations: [{ expression: "1 / 0 == 1" }] } });
  try {
    await creating(doomed, { ...owner, metadata: { name: "next" } }).expectRefused("division by zero");
    const ownerReferences = [{ ...ref(owner), uid: owner.metadata.uid, blockOwnerDeletion: true }];
    const owned = await doomed.create({ ...secret("", {}), metadata: { name: "owned", ownerReferences } });
    await doomed.patch(owned, { stringData: { a: "b" } });
    await cluster.kubectl([
      "delete",
      "typeprovider",
      "m",
      "-n",
      doomed.name,
      "--cascade=foreground",
      "--wait=false",
    ]);
    await doomed.expectGone(owned);
    await doomed.expectGone(owner);

    await doomed.create(secret("last", {}));
    const namespace = { apiVersion: "v1", kind: "Namespace", name: doomed.name };
    await ns.delete(namespace);
    await ns.expectGone(namespace);
  } finally {
    for (const policy of policies) await ns.patch(policy, { spec: { validations: policy.spec.validations } });
  }
});
