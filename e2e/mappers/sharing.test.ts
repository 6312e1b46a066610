import { beforeAll, describe, expect, test } from "vitest";
import {
  attempt,
  binding,
  enabling,
  install,
  mapper,
  rule,
  runDeployment,
  userIn,
} from "../install/support/install.js";
import { deployment, eventually, ref, secret, svcbind, useCluster } from "../support/index.js";
import type { Command, Manifest, Namespace } from "../support/index.js";

const HOME = "svcbind-system";
const cluster = useCluster({ crdFolders: [] });
const ENTRIES = { type: "postgresql", host: "db.data.svc", password: "one", admin: "root" };
const source = secret("db", ENTRIES);
const running: Record<string, Command> = {};

beforeAll(async () => {
  await install(cluster, enabling("sharing", "go-template", "type-provider"));
  await cluster.plane.restartControllerManager();
  for (const name of ["core", "sharing", "go-template", "type-provider"])
    running[name] = await runDeployment(cluster, HOME, `svcbind-${name}`);
});

const exporting = (to: object | undefined, more: object = {}) =>
  mapper("BindingExport", "db", { service: ref(source), to, ...more });
const importing = (from: Namespace, name = "db") =>
  mapper("BindingImport", name, { from: { namespace: from.name, name } });
const label = (ns: Namespace, team: string | null) =>
  ns.patch({ apiVersion: "v1", kind: "Namespace", name: ns.name }, { metadata: { labels: { team } } });

/** Secret → export → import → template → TypeProvider → Deployment, granted by a label. */
async function shared() {
  const [data, shop] = [await cluster.namespace(), await cluster.namespace()];
  await label(shop, data.name);
  const grant = exporting({ selector: { matchLabels: { team: data.name } } });
  const borrowed = importing(data);
  const uri = mapper("GoV1Template", "db", {
    service: ref(borrowed),
    mappings: [{ name: "uri", value: "db://{{ .password }}" }],
  });
  const last = mapper("TypeProvider", "db", { service: ref(uri), provider: "acme" });
  const bound = binding("db", ref(last), ref(deployment("app")));
  await eventually(() => data.apply([source, grant]));
  await shop.apply([borrowed, uri, last, deployment("app"), bound]);
  const expectWhole = async (password = "one") => {
    await shop.expectEntries(last, { ...ENTRIES, password, uri: `db://${password}`, provider: "acme" });
    await shop.expectCondition(bound, { type: "UpToDate", status: "True" });
  };
  const expectEmptied = async (...links: Manifest[]) => {
    for (const link of links) {
      await shop.expectEntries(link, {});
      await shop.expectNotReady(link, "Revoked");
    }
    await shop.expectCondition(bound, { type: "UpToDate", status: "False", reason: "Revoked" });
  };
  await expectWhole();
  return { data, shop, grant, borrowed, uri, last, bound, expectWhole, expectEmptied };
}

type Shared = Awaited<ReturnType<typeof shared>>;

test("a rotation crosses, the export lists its importer, and nothing of the source's metadata is copied", async () => {
  const { data, shop, grant, borrowed, expectWhole } = await shared();
  const tracking = {
    labels: { "app.kubernetes.io/instance": "data" },
    annotations: { "argocd.argoproj.io/tracking-id": "data" },
  };
  await data.patch(source, { metadata: tracking, stringData: { password: "two" } });
  await expectWhole("two");
  expect(JSON.stringify((await shop.secretOf(borrowed)).metadata)).not.toMatch(/app\.kubernetes|argocd/);
  await eventually(async () =>
    expect((await data.expectReady(grant)).status).toMatchObject({
      importers: [{ namespace: shop.name, name: "db", since: expect.stringMatching(/Z$/) }],
      importerCount: 1,
    }),
  );
});

test("a stranger cannot tell an export that does not grant from none, and nothing is pushed", async () => {
  const [data, shop, similar, nothing] = [
    await cluster.namespace(),
    await cluster.namespace("shop"),
    await cluster.namespace("shop-test"),
    await cluster.namespace(),
  ];
  await data.apply([source, exporting({ namespaces: ["shop"] })]);
  const statusFrom = async (from: Namespace) => {
    const object = await similar.create(importing(from));
    const { status } = await similar.expectNotReady(object, "NotGranted");
    await similar.delete(object);
    return JSON.stringify(status).replaceAll(/"lastTransitionTime":"[^"]*"/g, "");
  };
  expect(await statusFrom(data)).toBe(await statusFrom(nothing));
  for (const ns of [shop, similar]) expect(await ns.list(ref(source))).toEqual([]);
  await expect(data.apply(exporting({ namespaces: ["shop*"] }))).rejects.toThrow("spec.to.namespaces");
});

test.each([
  [undefined, false],
  [{}, false],
  [{ namespaces: [] }, false],
  [{ selector: {} }, false],
  [{ selector: { matchLabels: {}, matchExpressions: [] } }, false],
  [{ selector: { matchExpressions: [{ key: "kubernetes.io/metadata.name", operator: "Exists" }] } }, true],
])("to: %j grants: %s", async (to, isGranted) => {
  const [data, shop] = [await cluster.namespace(), await cluster.namespace()];
  await data.apply([source, exporting(to)]);
  await data.expectCondition(exporting(to), { status: "True" });
  await shop.expectCondition(await shop.create(importing(data)), {
    status: isGranted ? "True" : "False",
    reason: isGranted ? "Mapped" : "NotGranted",
  });
});

test.each([
  { matchLabels: { team: "a b" } },
  { matchLabels: { "a b": "team" } },
  { matchExpressions: [{ key: "a b", operator: "Exists" }] },
  { matchExpressions: [{ key: "team", operator: "Nope" }] },
  { matchExpressions: [{ key: "team", operator: "In" }] },
  { matchExpressions: [{ key: "team", operator: "In", values: ["a,b"] }] },
  { matchExpressions: [{ key: "team", operator: "Exists", values: ["a"] }] },
])("the API server refuses the selector %j", async (selector) => {
  await expect(cluster.in("default").create(exporting({ selector }))).rejects.toThrow("spec.to.selector");
});

test("the owner's namespace learns when an import starts and ends, even of an export that is gone", async () => {
  const { data, shop, grant, borrowed, uri, last, expectWhole, expectEmptied } = await shared();
  const expectEvents = (...reasons: string[]) =>
    eventually(async () => {
      const events = await data.list({ apiVersion: "v1", kind: "Event" });
      const ours = events.filter(({ message }) => message.includes(`"db" in namespace "${shop.name}"`));
      expect(ours.map(({ reason }) => String(reason)).sort()).toEqual(reasons);
    });
  await expectEvents("ImportStarted");
  await running.sharing!.stop();
  await data.delete(grant);
  await running.sharing!.restart();
  await expectEvents("ImportRevoked", "ImportStarted");
  await data.apply(grant);
  await expectWhole();
  await shop.delete(borrowed);
  await expectEmptied(uri, last);
  await expectEvents("ImportEnded", "ImportRevoked", "ImportStarted", "ImportStarted");
});

test("a revocation passes through a mapper that a finalizer holds", async () => {
  const { shop, uri } = await shared();
  await shop.delete(await shop.patch(uri, { metadata: { finalizers: ["example.com/hold"] } }));
  await label(shop, null);
  await shop.expectEntries(uri, {});
});

test("a gate holds a change until it accepts it, and neither it nor an empty password holds a revocation", async () => {
  const { data, shop, borrowed, uri, last, bound, expectWhole, expectEmptied } = await shared();
  const candidate = { ...ref(source), name: "db-gov1template-candidate" };
  const annotate = (object: any, key: string, value: string) =>
    shop.patch(object, { metadata: { annotations: { [`svcbind.service.binding/${key}`]: value } } });
  async function offer(password: string, verdict: object) {
    await data.patch(source, { stringData: { password } });
    await eventually(async () => expect(await shop.entries(candidate)).toMatchObject({ password }));
    await annotate(candidate, "verdict", JSON.stringify(verdict));
  }
  const rejection = { hold: true, until: "2999-01-01T00:00:00Z", message: "the server refuses it" };

  await annotate(uri, "gate", "true");
  // The controller has seen the annotation once it has seen a later edit.
  await shop.expectReady(await shop.patch(uri, { spec: { service: { resource: "bindingimports" } } }));
  await offer("typo", rejection);
  await shop.expectNotReady(uri, "LoginRejected", rejection.message);
  await shop.expectCondition(bound, { type: "UpToDate", status: "False", reason: "LinkBroken" });
  expect(await shop.entries(last)).toMatchObject({ password: "one" });
  await offer("two", { hold: false, message: "" });
  await expectWhole("two");
  await shop.expectGone(candidate);

  await offer("typo", rejection);
  await shop.expectNotReady(uri, "LoginRejected");
  await data.patch(source, { stringData: { password: "" } });
  await shop.expectNotReady(borrowed, "EntryEmptied");
  await label(shop, null);
  await expectEmptied(borrowed, uri, last);
  await shop.expectGone(candidate);
});

test("a candidate that has outlasted its gate and the revocation is deleted", async () => {
  const { shop, borrowed, uri, last, expectEmptied } = await shared();
  const { metadata, data } = await shop.secretOf(uri);
  await label(shop, null);
  await expectEmptied(borrowed, uri, last);

  const { annotations, ownerReferences } = metadata;
  const name = `${metadata.name}-candidate`;
  const leftover = {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name, annotations, ownerReferences },
    data,
  };
  await shop.expectGone(await shop.create(leftover));
});

const endings: [string, (chain: Shared) => Promise<unknown>][] = [
  [
    "the export is edited",
    ({ data, grant }) => data.patch(grant, { spec: { to: { selector: null, namespaces: ["other"] } } }),
  ],
  ["the export is deleted", ({ data, grant }) => data.delete(grant)],
  ["the namespace loses its label", ({ shop }) => label(shop, null)],
];

describe.each(endings)("when %s", (_, end) => {
  test.each(["running", "down"])(
    "with the controllers %s, every Secret downstream is emptied, and a new grant restores it",
    async (state) => {
      const chain = await shared();
      const { data, shop, grant, borrowed, uri, last } = chain;
      const { uid } = (await shop.secretOf(last)).metadata;
      const stopped = state === "down" ? [running.sharing!, running["go-template"]!] : [];
      for (const each of stopped) await each.stop();
      await end(chain);
      for (const each of stopped) await each.restart();
      await chain.expectEmptied(borrowed, uri, last);
      // Only emptying reaches the files in running Pods.
      expect((await shop.secretOf(last)).metadata.uid).toBe(uid);

      await label(shop, data.name);
      await data.apply(grant);
      await chain.expectWhole();
    },
  );
});

test("a revocation passes through a mapper that is paused, and one that is broken", async () => {
  const chain = await shared();
  const { shop, borrowed, uri, last } = chain;
  await shop.expectNotReady(
    await shop.patch(uri, { spec: { service: { name: "typo" } } }),
    "ServiceNotFound",
  );
  for (const link of [borrowed, last])
    await shop.patch(link, { metadata: { annotations: { "svcbind.service.binding/paused": "true" } } });
  await label(shop, null);
  await chain.expectEmptied(borrowed, uri, last);
});

test("an entry that leaves the list goes everywhere, even where a template then fails", async () => {
  const chain = await shared();
  const { data, shop, grant, borrowed, uri, last } = chain;
  await data.patch(grant, { spec: { entries: ["type", "host", "password"] } });
  await shop.expectEntries(last, {
    type: "postgresql",
    host: ENTRIES.host,
    password: "one",
    uri: "db://one",
    provider: "acme",
  });
  await data.patch(grant, { spec: { entries: ["type", "host"] } });
  await shop.expectEntries(borrowed, { type: "postgresql", host: ENTRIES.host });
  await chain.expectEmptied(uri, last);
  await data.patch(grant, { spec: { entries: null } });
  await chain.expectWhole();
});

test("a broken service, a typo in the import and an outage keep the last good Secret, and the old grant can still end", async () => {
  const chain = await shared();
  const { data, shop, borrowed, uri, last, bound } = chain;
  const before = await shop.secretOf(last);
  await data.delete(source);
  await shop.expectNotReady(borrowed, "ServiceNotFound");
  await shop.expectCondition(bound, { type: "UpToDate", status: "False", reason: "LinkBroken" });
  await cluster.plane.restartApiServer();
  await shop.expectNotReady(
    await eventually(() => shop.patch(borrowed, { spec: { from: { name: "typo" } } })),
    "NotGranted",
  );
  expect(await shop.entries(borrowed)).toEqual(ENTRIES);
  expect(await shop.secretOf(last)).toEqual(before);
  await label(shop, null);
  await chain.expectEmptied(borrowed, uri, last);
});

test("an export to its own namespace never costs the source, and a token is copied as plain data", async () => {
  const data = await cluster.namespace();
  const token = { ...secret("db", { token: "abc" }), type: "kubernetes.io/service-account-token" };
  token.metadata.annotations = { "kubernetes.io/service-account.name": "default" };
  const grant = exporting({ namespaces: [data.name] });
  await data.apply([token, grant, importing(data)]);
  await data.expectEntries(importing(data), { token: "abc" });
  expect((await data.secretOf(importing(data))).type).toBe("Opaque");
  await data.delete(grant);
  await data.expectEntries(importing(data), {});
  await data.delete(importing(data));
  await data.expectGone({ ...ref(source), name: "db-bindingimport" });
  expect(await data.entries(source)).toEqual({ token: "abc" });
});

test("an export's author must be allowed to read what it shares, also to widen it", async () => {
  const data = await cluster.namespace();
  const author = await userIn(cluster, data, [
    rule("*", "*.mapping.service.binding"),
    rule("get", "secrets", "mine"),
  ]);
  const mine = mapper("BindingExport", "mine", { service: { ...ref(source), name: "mine" } });
  await attempt(cluster, author, "POST", mine).expectAdmitted();
  await attempt(cluster, author, "POST", exporting({})).expectRefused("get secrets named db");
  const existing = await data.expectNotReady(await data.create(exporting({})));
  await attempt(cluster, author, "PUT", {
    ...existing,
    spec: exporting({ namespaces: ["mine"] }).spec,
  }).expectRefused("get secrets named db");
});

test("explain follows the chain across as far as the caller may read, both ways, and warns of a bare host", async () => {
  const { data, shop, borrowed } = await shared();
  await data.patch(source, { stringData: { host: "db" } });
  await shop.expectEntries(borrowed, { ...ENTRIES, host: "db" });
  const explain = (ns: Namespace, subject: string, kubeconfig?: string) =>
    cluster.svcbind(["explain", subject, "-n", ns.name], { kubeconfig });

  expect((await explain(shop, "deploy/app")).stdout).toMatch(
    new RegExp(
      `BindingImport/db[^]*BindingExport/db in ${data.name}[^]*Secret/db in ${data.name}[^]*bare name`,
    ),
  );
  const asTenant = await explain(shop, "deploy/app", (await userIn(cluster, shop, "edit")).kubeconfig);
  expect(asTenant.code).toBe(0);
  expect(asTenant.stdout).toMatch(/\? BindingExport\/db in \S+ +Not visible[^]*bare name/);

  expect((await explain(data, "secret/db")).stdout).toMatch(
    new RegExp(
      `Used by:[^]*BindingExport/db[^]*BindingImport/db in ${shop.name}[^]*Deployment/app in ${shop.name}`,
    ),
  );
  const owner = await userIn(cluster, data, "edit");
  await eventually(async () =>
    expect((await explain(data, "secret/db", owner.kubeconfig)).stdout).toContain(
      `? BindingImport/db in ${shop.name}`,
    ),
  );
});

test("render resolves imports across the namespaces in its files", async () => {
  const placed = (namespace: string, object: Manifest) => ({
    ...object,
    metadata: { ...object.metadata, namespace },
  });
  const borrowed = mapper("BindingImport", "db", { from: { namespace: "data", name: "db" } });
  const items = [
    { apiVersion: "v1", kind: "Namespace", metadata: { name: "shop", labels: { team: "a" } } },
    placed("data", source),
    placed("data", exporting({ selector: { matchLabels: { team: "a" } } }, { entries: ["host"] })),
    placed("shop", borrowed),
    placed("other", borrowed),
  ];
  const { code, stdout } = await svcbind(["render", "--show-secrets", "-f", "-", "-o", "json"], {
    input: JSON.stringify({ apiVersion: "v1", kind: "List", items }),
  });
  expect(code).toBe(1);
  expect(JSON.parse(stdout).items).toMatchObject([
    { kind: "BindingExport", status: { importers: [{ namespace: "shop" }] } },
    { metadata: { namespace: "other" }, status: { conditions: [{ reason: "NotGranted" }, {}] } },
    { metadata: { namespace: "shop" }, status: { conditions: [{ reason: "Mapped" }, {}] } },
    { kind: "Secret", data: { host: source.data.host } },
  ]);
});

test("render changes nothing in an export of the cluster that lacks the Namespace objects", async () => {
  const { data, shop, grant, borrowed } = await shared();
  const selector = { matchLabels: { team: null, "kubernetes.io/metadata.name": shop.name } };
  const granting = await data.expectReady(await data.patch(grant, { spec: { to: { selector } } }));
  const output = await shop.secretOf(borrowed);
  const crd = {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    name: "bindingexports.mapping.service.binding",
  };
  const items = [await data.get(source), granting, await shop.get(borrowed), output, await data.get(crd)];
  const input = JSON.stringify({ apiVersion: "v1", kind: "List", items });
  const { stdout } = await svcbind(["render", "--show-secrets", "-f", "-", "-o", "json"], { input });
  expect(JSON.parse(stdout).items.at(-1).metadata.annotations).toEqual(output.metadata.annotations);
});

const CLUSTER_RIGHTS = {
  apiVersion: "rbac.authorization.k8s.io/v1",
  kind: "ClusterRole",
  name: "svcbind-sharing-cluster",
};

test("a revocation that could not be confirmed for want of a right passes once the right is back", async () => {
  const { shop, borrowed, uri, last, expectEmptied } = await shared();
  const { rules } = await shop.get(CLUSTER_RIGHTS);
  await shop.patch(CLUSTER_RIGHTS, { rules: [] });
  await label(shop, null);
  await eventually(async () =>
    expect((await shop.get(borrowed)).status.conditions[0]).toMatchObject({ status: "False" }),
  );
  await shop.patch(CLUSTER_RIGHTS, { rules });
  await expectEmptied(borrowed, uri, last);
});

test("a lost right, a deleted CRD and the moment after it is installed again revoke nothing", async () => {
  const { data, shop, grant, borrowed, last } = await shared();
  const before = await shop.secretOf(last);
  const clusterRights = await shop.get(CLUSTER_RIGHTS);
  await shop.patch(clusterRights, { rules: [] });
  await running.sharing!.restart();
  await shop.expectNotReady(borrowed, "Forbidden", "namespaces");
  await shop.patch(clusterRights, { rules: clusterRights.rules });
  await shop.expectReady(borrowed);

  const definition = {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    name: "bindingexports.mapping.service.binding",
  };
  const { spec, metadata } = await shop.get(definition);
  await shop.delete(definition);
  await shop.expectGone(definition);
  await shop.expectNotReady(borrowed, "KindNotFound");
  await cluster.installCrds({
    apiVersion: definition.apiVersion,
    kind: definition.kind,
    metadata: { name: metadata.name },
    spec,
  });
  await running.sharing!.restart();
  await shop.expectNotReady(borrowed, "NotGranted");
  expect(await shop.entries(borrowed)).toEqual(ENTRIES);
  expect(await shop.secretOf(last)).toEqual(before);

  await eventually(() => data.apply(grant));
  await shop.expectReady(borrowed);
  await data.delete(grant);
  await shop.expectEntries(borrowed, {});
});
