import { execFileSync } from "node:child_process";
import { join } from "node:path";
import type { ControlPlane } from "@svcbind/control-plane";
import type { Api } from "./api.js";
import { root } from "./controller.js";
import { CLUSTER, DATABASE } from "./objects.js";

const HOME = "svcbind-system";
const CONFIGURATION = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/svcbind-webhook";

/** Applies the shipped manifests, with their roles and policies, and sends reviews to a webhook at this address. */
export async function installManifests(plane: ControlPlane, api: Api, bin: string, webhookAddress: string) {
  execFileSync(
    join(bin, "kubectl"),
    ["apply", "--server-side", "--force-conflicts", "-k", join(root, "manifests")],
    {
      env: plane.env,
    },
  );
  const labels = { "servicebinding.io/controller": "true", "svcbind.service.binding/mapper-reads": "true" };
  await api.create({
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRole",
    metadata: { name: "read-databases", labels },
    rules: [DATABASE, CLUSTER].map(({ apiVersion, kind }) => ({
      apiGroups: [apiVersion.split("/")[0]],
      resources: [`${kind.toLowerCase()}s`],
      verbs: ["get", "list", "watch"],
    })),
  });
  const value = { url: `https://${webhookAddress}` };
  const patch = [{ op: "replace", path: "/webhooks/0/clientConfig", value }];
  await api.send("PATCH", CONFIGURATION, patch, "application/json-patch+json");
}

/** A kubeconfig with the token of the account that the manifests give a controller. */
export async function accountOf(plane: ControlPlane, api: Api, controller: string) {
  const path = `/api/v1/namespaces/${HOME}/serviceaccounts/svcbind-${controller}/token`;
  const { status } = await api.send("POST", path, { spec: { expirationSeconds: 86_400 } });
  return plane.writeKubeconfig({ token: status.token }, { namespace: HOME });
}
