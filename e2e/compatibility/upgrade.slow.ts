import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { createAuthority } from "../../packages/control-plane/src/authority.js";
import { crd, deployment, eventually, readManifests, root, secret, useCluster } from "../support/index.js";
import type { Manifest } from "../support/index.js";
import { expectPasswordsKept, isOurs } from "./support/stored.js";

// RELEASE is a built checkout of an earlier release. RECORD names a file for fixtures/stored.
const { RELEASE, RECORD } = process.env;

describe.runIf(RELEASE)("a cluster that an earlier release has filled", () => {
  const cluster = useCluster({ crdFolders: [], crds: [crd("db.example.com/v1", "Database")] });

  test("upgrades with no rollout and no changed Secret", async () => {
    await cluster.installCrds(...readManifests(join(RELEASE!, "crds")));
    const ns = await cluster.namespace("stored");
    const kubeconfig = await cluster.kubeconfigFor({ user: "earlier", groups: ["system:masters"] });
    const given = readManifests(join(import.meta.dirname, "fixtures/filling"));
    const created: Manifest[] = [];
    for (const object of given) created.push(await ns.create(object));
    const earlier = cluster.start([process.execPath, join(RELEASE!, "dist/svcbind.js"), "run", "all"], {
      kubeconfig,
    });
    const ours = given.filter(isOurs);
    for (const object of ours) await ns.expectReady(object);

    const password = ours.find(({ kind }) => kind === "Password")!;
    await ns.expectReady(await ns.patch(password, { spec: { rotation: "2" } }));
    const rotated = (await ns.entries(password)).password;
    const workloads = created.filter(({ kind }) => kind === "Deployment");
    await eventually(async () => {
      const last = ours.findLast(({ kind }) => kind === "GoV1Template")!;
      expect(await ns.entries(last)).toMatchObject({ PASSWORD: rotated });
      expect(JSON.stringify(await ns.get(workloads[0]!))).toContain((await ns.get(last)).status.revision);
    });
    const paused = ours.findLast(({ kind }) => kind === "Password")!;
    await ns.patch(paused, { metadata: { annotations: { "svcbind.service.binding/paused": "true" } } });
    await ns.expectCondition(paused, { type: "UpToDate", status: "False", reason: "Paused" });
    await earlier.stop();

    const secrets = await ns.list({ apiVersion: "v1", kind: "Secret" });
    const others = await Promise.all(
      given.filter(({ kind }) => kind !== "Secret").map((each) => ns.get(each)),
    );
    if (RECORD) {
      const [stored, unbound] = [[...secrets, ...others].map(asBackedUp), workloads.map(asBackedUp)];
      writeFileSync(
        RECORD,
        stringify({ namespace: ns.name, stored, unbound }, { aliasDuplicateObjects: false, lineWidth: 0 }),
      );
    }

    await cluster.installCrds(...readManifests(join(root, "crds")));
    await cluster.run(["all"]);
    // Earlier releases publish no status.entries, so it shows that a mapper has had its turn.
    for (const object of ours.filter(({ kind }) => !["ServiceBinding", "BindingExport"].includes(kind)))
      await eventually(async () => expect((await ns.expectReady(object)).status.entries).toBeDefined());
    await ns.expectCondition(
      ours.find(({ metadata }) => metadata.name === "files")!,
      { type: "RestartOnChange", status: "True" },
    );
    await expectPasswordsKept(ns, ours);
    for (const object of ours) await ns.expectReady(object);
    for (const { metadata, data } of secrets) {
      const now = await ns.secretOf(metadata.name);
      expect([now.data, now.metadata.uid]).toEqual([data, metadata.uid]);
    }
    for (const { spec, ...workload } of others.filter(({ kind }) => kind === "Deployment"))
      expect((await ns.get(workload)).spec.template).toEqual(spec.template);

    // What was stored still works: a password rotates, and a revocation passes.
    await ns.expectReady(await ns.patch(password, { spec: { rotation: "3" } }));
    expect((await ns.entries(password)).password).not.toBe(rotated);
    await ns.delete(ours.find(({ kind }) => kind === "BindingExport")!);
    await ns.expectEntries(
      ours.findLast(({ kind }) => kind === "GoV1Template")!,
      {},
    );
  });
});

describe.runIf(RELEASE)("what an earlier release's bind made from built-in recipes", () => {
  const cluster = useCluster({
    crdFolders: [],
    crds: [crd("postgresql.cnpg.io/v1", "Cluster"), crd("k8s.mariadb.com/v1alpha1", "MariaDB")],
  });

  test("gains TLS with no rollout, keeps its account, and follows the next rotation", async () => {
    await cluster.installCrds(...readManifests(join(RELEASE!, "crds")));
    const ns = await cluster.namespace();
    const kubeconfig = await cluster.kubeconfigFor({ user: "earlier", groups: ["system:masters"] });
    const earlier = (...args: string[]) =>
      cluster.start([process.execPath, join(RELEASE!, "dist/svcbind.js"), ...args], { kubeconfig });
    const named = (apiVersion: string, kind: string, name: string, spec = {}) => ({
      apiVersion,
      kind,
      metadata: { name },
      spec,
    });
    const mariadb = named("k8s.mariadb.com/v1alpha1", "MariaDB", "stock", {
      username: "clerk",
      database: "stock",
    });
    const login = secret("orders-app", { username: "app", password: "first", dbname: "app" });
    const { cert } = await createAuthority();
    await ns.apply([
      named("postgresql.cnpg.io/v1", "Cluster", "orders"),
      login,
      secret("orders-ca", { "ca.crt": cert }),
      mariadb,
      secret("stock-password", { password: "clerk's" }),
      secret("stock-root", { password: "root's" }),
      secret("stock-ca-bundle", { "ca.crt": cert }),
      deployment("shop"),
      deployment("site"),
    ]);
    const controllers = earlier("run", "all");
    for (const pair of [
      ["cluster/orders", "deploy/shop"],
      ["mariadb/stock", "deploy/site"],
    ]) {
      const flags = ["-n", ns.name, "--env-from", "DB_", "--timeout", "60"];
      expect(await earlier("bind", ...pair, ...flags).result()).toMatchObject({ code: 0 });
    }
    await controllers.stop();
    const templates = () =>
      Promise.all(["shop", "site"].map(async (name) => (await ns.get(deployment(name))).spec.template));
    const before = await templates();

    await cluster.installCrds(...readManifests(join(root, "crds")));
    await cluster.run(["all"]);
    const [orders, stock] = ["orders", "stock"].map((name) =>
      named("mapping.service.binding/v1alpha2", "Recipe", name),
    );
    await eventually(async () => {
      expect(await ns.entries(orders!)).toMatchObject({
        password: "first",
        uri: expect.stringMatching(/sslmode=require$/),
      });
      expect((await ns.get(stock!)).status.account).toBe("clerk");
    });
    await ns.patch(mariadb, { spec: { username: null } });
    await ns.expectCondition(stock!, { type: "Ready", status: "False", reason: "ChoiceGone" });
    expect(await ns.entries(stock!)).toMatchObject({ username: "clerk", password: "clerk's" });
    const site = named("servicebinding.io/v1", "ServiceBinding", "site-stock");
    await ns.expectCondition(site, { type: "UpToDate", status: "False" });
    expect(await templates()).toEqual(before);

    await ns.patch(login, { stringData: { password: "second" } });
    await eventually(async () => expect((await templates())[0]).not.toEqual(before[0]));
  });
});

/** With no identity and no owners. */
function asBackedUp({ metadata: { name, labels, annotations }, ...rest }: Manifest): Manifest {
  const { status: _, ...withoutStatus } = rest;
  const { apiVersion, kind, ...fields } = rest.kind === "Deployment" ? withoutStatus : rest;
  return { apiVersion, kind, metadata: { name, labels, annotations }, ...fields };
}
