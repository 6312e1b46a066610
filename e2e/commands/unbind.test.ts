import { expect, test } from "vitest";
import { binding, coreAccount, expectRestored } from "../core/support/bindings.js";
import { deployment, useCluster, type Manifest } from "../support/index.js";

// Like the webhook authorizer of EKS, the node authorizer cannot list its rules for a node's account.
const cluster = useCluster({ crdFolders: ["core"], apiServerFlags: ["--authorization-mode=Node"] });

test("svcbind unbind finishes its job where the review of its rules is incomplete", async () => {
  const ns = await cluster.namespace();
  const core = await cluster.run(["core"], { kubeconfig: await coreAccount(cluster) });
  const app = await ns.create(deployment("app"));
  const db = await ns.expectReady(await ns.create(binding("db", app)));
  await core.stop();

  const kubeconfig = await cluster.kubeconfigFor({
    user: "system:node:a",
    groups: ["system:nodes", "unbinders"],
  });
  for (const name of ["svcbind-core", "svcbind-core-aggregated"]) {
    const roleBinding = { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRoleBinding", name };
    await ns.patch(roleBinding, { subjects: [{ kind: "Group", name: "unbinders" }] });
  }
  const path = "/apis/authorization.k8s.io/v1/selfsubjectrulesreviews";
  const review = await cluster
    .in(ns.name, kubeconfig)
    .client.request<Manifest>("POST", path, { body: { spec: { namespace: ns.name } } });
  expect(review.status.incomplete).toBe(true);

  expect(await cluster.svcbind(["unbind", "--all", "-A", "--probe-seconds=1"], { kubeconfig })).toMatchObject(
    {
      code: 0,
      stderr: "",
    },
  );
  await expectRestored(ns, app);
  await ns.expectNotReady(db, "Unbound");
});
