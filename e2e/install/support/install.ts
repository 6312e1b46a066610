import { randomUUID } from "node:crypto";
import { MAPPERS } from "@svcbind/cli";
import { resourcePath, type PolicyRule } from "@svcbind/kube";
import { expect } from "vitest";
import { eventually, type Cluster, type Manifest, type Namespace } from "../../support/index.js";

export const CHART = "charts/svcbind";
export const MAPPING = "mapping.service.binding/v1alpha2";
export const DEPLOYMENT = { apiVersion: "apps/v1", kind: "Deployment" };
const RBAC = "rbac.authorization.k8s.io";

export const enabling = (...names: string[]) => ({
  mappers: Object.fromEntries(names.map((name) => [name, { enabled: true }])),
});
export const EVERYTHING = {
  webhook: { enabled: true },
  refresh: { enabled: true },
  ...enabling(...Object.keys(MAPPERS)),
};

export function mapper(kind: string, name: string, spec: object): Manifest {
  return { apiVersion: MAPPING, kind, metadata: { name }, spec };
}

export function binding(name: string, service: object, workload: object): Manifest {
  const metadata = { name };
  return {
    apiVersion: "servicebinding.io/v1",
    kind: "ServiceBinding",
    metadata,
    spec: { service, workload },
  };
}

export function rule(verbs: string, resource: string, ...resourceNames: string[]): PolicyRule {
  const [plural = "", ...group] = resource.split(".");
  return { apiGroups: [group.join(".")], resources: [plural], verbs: verbs.split(" "), resourceNames };
}

/** Installs or upgrades a release. */
export async function install(
  cluster: Cluster,
  values: object,
  release = "svcbind",
  home = "svcbind-system",
) {
  const args = ["upgrade", "--install", release, CHART, "-n", home, "--create-namespace", "-f", "-"];
  const { code, stderr } = await cluster.helm(args, { input: JSON.stringify(values) });
  expect(code, stderr).toBe(0);
}

/** Stands in for the kubelet: runs a Deployment's arguments under its account, with no probes or metrics. */
export async function runDeployment(cluster: Cluster, home: string, name: string, program?: string) {
  const pod = (await cluster.in(home).get({ ...DEPLOYMENT, name })).spec.template.spec;
  const args = pod.containers[0].args.filter((arg: string) => !/^--(health|metrics)/.test(arg));
  const kubeconfig = await cluster.serviceAccount(home, pod.serviceAccountName);
  if (!program) return cluster.run(args.slice(1), { kubeconfig });
  const command = cluster.start([process.execPath, program, ...args], { kubeconfig });
  await command.expectLog('"msg":"started"');
  return command;
}

/** What `kubectl auth can-i` asks. `resource` is written as in `deployments.apps` or `jobs.batch/status`. */
export async function can(
  cluster: Cluster,
  user: string,
  verb: string,
  resource: string,
  namespace?: string,
) {
  const [whole = "", subresource] = resource.split("/");
  const { apiGroups, resources } = rule(verb, whole);
  const resourceAttributes = { verb, namespace, subresource, group: apiGroups[0], resource: resources[0] };
  const path = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
  const body = { spec: { user, resourceAttributes } };
  return (await cluster.client.request<Manifest>("POST", path, { body })).status.allowed as boolean;
}

/** The namespace as a new user sees it, who has these rules there, or a ClusterRole of this name. */
export async function userIn(cluster: Cluster, ns: Namespace, rights: PolicyRule[] | string) {
  const user = `user-${randomUUID()}`;
  const metadata = { name: user };
  const isOwn = typeof rights !== "string";
  if (isOwn) await ns.create({ apiVersion: `${RBAC}/v1`, kind: "Role", metadata, rules: rights });
  await ns.create({
    apiVersion: `${RBAC}/v1`,
    kind: "RoleBinding",
    metadata,
    roleRef: { apiGroup: RBAC, kind: isOwn ? "Role" : "ClusterRole", name: isOwn ? user : rights },
    subjects: [{ apiGroup: RBAC, kind: "User", name: user }],
  });
  const kubeconfig = await cluster.kubeconfigFor({ user });
  return Object.assign(cluster.in(ns.name, kubeconfig), { kubeconfig });
}

/** A write that is only tried. Roles and policies take a moment to act, so the expectations retry. */
export function attempt(
  cluster: Cluster,
  as: Namespace,
  method: "POST" | "PUT" | "PATCH" | "DELETE",
  object: Manifest,
  patch?: object,
) {
  const send = async () => {
    const resource = await cluster.discovery.resolve(object);
    const path = resourcePath(resource, as.name, ...(method === "POST" ? [] : [object.metadata.name]));
    const body = method === "DELETE" ? undefined : (patch ?? object);
    const contentType = patch && `application/${Array.isArray(patch) ? "json" : "merge"}-patch+json`;
    return as.client.request(method, path, { body, contentType, query: { dryRun: "All" } });
  };
  return {
    expectAdmitted: () => eventually(send),
    expectRefused: (message: string) =>
      eventually(async () => {
        const outcome = await send().then(() => "admitted", String);
        expect(outcome).toContain("ValidatingAdmissionPolicy");
        expect(outcome).toContain(message);
      }),
  };
}
