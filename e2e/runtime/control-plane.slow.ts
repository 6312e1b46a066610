import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ControlPlane } from "@svcbind/control-plane";
import { expect, inject, onTestFinished, test } from "vitest";
import { crd, eventually, ref, secret, useCluster } from "../support/index.js";

const cluster = useCluster({
  crdFolders: [],
  crds: [crd("example.com/v1", "Early", { statusSubresource: true })],
  apiServerFlags: ["--watch-cache=false"],
});

const secrets = { apiVersion: "v1", kind: "Secret", plural: "secrets", namespaced: true };

test.each(["Early", "Late"])("the garbage collector follows owners of the custom kind %s", async (kind) => {
  if (kind === "Late") {
    await cluster.installCrds(crd("example.com/v1", kind));
    await cluster.plane.restartControllerManager();
  }
  const ns = await cluster.namespace();
  const owner = await ns.create({ apiVersion: "example.com/v1", kind, metadata: { name: "owner" } });
  const ownerReferences = [{ ...ref(owner), uid: owner.metadata.uid }];
  const owned = await ns.create({
    ...secret("owned", { a: "1" }),
    metadata: { name: "owned", ownerReferences },
  });
  await ns.setStatus(owner, { binding: { name: "owned" } });
  expect(await ns.entries(owner)).toEqual({ a: "1" });

  await ns.delete(owner);
  await ns.expectGone(owned);
});

test("roles aggregate, users get only their rights, and the audit log tells", async () => {
  const ns = await cluster.namespace();
  await ns.apply(`
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: { name: ann }
    roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit }
    subjects: [{ kind: User, name: ann }]`);
  const kubeconfig = await cluster.kubeconfigFor({ user: "ann" }, { namespace: ns.name });
  await eventually(async () => {
    expect(await cluster.kubectl(["auth", "can-i", "create", "secrets"], { kubeconfig })).toMatchObject({
      code: 0,
    });
  });
  await cluster.in(ns.name, kubeconfig).create(secret("hers", {}));
  expect(await cluster.writes("ann", ns.name)).toMatchObject([
    { verb: "create", resource: "secrets", code: 201 },
  ]);

  const robot = cluster.in(ns.name, await cluster.serviceAccount(ns.name, "robot"));
  await expect(robot.entries("hers")).rejects.toThrow(`"system:serviceaccount:${ns.name}:robot" cannot get`);
  expect(await cluster.helm(["list", "--output=json"])).toMatchObject({ code: 0, stdout: "[]\n" });
});

test("a frozen API server answers once it is thawed", async () => {
  cluster.plane.freezeApiServer();
  onTestFinished(() => cluster.plane.thawApiServer());
  await expect(cluster.client.request("GET", "/version", { silenceMs: 500 })).rejects.toMatchObject({
    name: "ConnectionError",
  });
  cluster.plane.thawApiServer();
  expect(await cluster.client.request("GET", "/version")).toMatchObject({ major: "1" });
});

test("objects survive a restart of the API server, and old versions do not survive compaction", async () => {
  const ns = await cluster.namespace();
  const { resourceVersion } = (await ns.create(secret("kept", { a: "1" }))).metadata;
  await cluster.plane.restartApiServer(() =>
    expect(ns.entries("kept")).rejects.toMatchObject({ name: "ConnectionError" }),
  );
  expect(await ns.entries("kept")).toEqual({ a: "1" });

  await cluster.plane.compactEtcd();
  const watch = cluster.client.watch(secrets, { resourceVersion, seconds: 60 }, () => {});
  await expect(watch).rejects.toMatchObject({ status: 410 });
});

test("a port that was taken is given up for another, and any other failure is shown", async () => {
  const bin = join(cluster.plane.workspace.path, "bin");
  mkdirSync(bin);
  const etcd = `#!/bin/sh
    [ -e raced ] || { : >raced; echo "bind: address already in use"; exit 1; }
    exec '${inject("binaries").bin}/etcd' "$@"`;
  writeFileSync(join(bin, "etcd"), etcd, { mode: 0o755 });
  symlinkSync(join(inject("binaries").bin, "kube-apiserver"), join(bin, "kube-apiserver"));
  await expect(ControlPlane.start({ bin, apiServerFlags: ["--no-such-flag"] })).rejects.toThrow(
    /^kube-apiserver exited.*unknown flag: --no-such-flag/s,
  );
});
