import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import {
  eventually,
  parseManifests,
  ref,
  root,
  type Cluster,
  type Manifest,
  type Namespace,
  type Target,
} from "../../support/index.js";

export const CORE_USER = "system:serviceaccount:default:svcbind-core";
export const READ = ["get", "list", "watch"];
export const SECRET = { apiVersion: "v1", kind: "Secret", name: "db-secret" };

const RBAC = "rbac.authorization.k8s.io/v1";

export function roleBinding(role: Manifest, account: string, kind = "ClusterRoleBinding"): Manifest {
  return {
    apiVersion: RBAC,
    kind,
    metadata: { name: role.metadata.name },
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: role.kind, name: role.metadata.name },
    subjects: [{ kind: "ServiceAccount", namespace: "default", name: account }],
  };
}

/** Grants the core a right as an operator's author would, and waits until it holds. */
export async function grant(cluster: Cluster, group: string, resource: string, verbs: string[]) {
  await cluster.in("default").apply({
    apiVersion: RBAC,
    kind: "ClusterRole",
    metadata: { name: `${resource}.${group}`, labels: { "servicebinding.io/controller": "true" } },
    rules: [{ apiGroups: [group], resources: [resource], verbs }],
  });
  await expectRight(cluster, { group, resource, verb: verbs.at(-1) });
}

export function expectRight(cluster: Cluster, resourceAttributes: object, user = CORE_USER) {
  return eventually(async () => {
    const path = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
    const review = await cluster.client.request<Manifest>("POST", path, {
      body: { spec: { user, resourceAttributes } },
    });
    expect(review.status.allowed).toBe(true);
  });
}

/** A kubeconfig for the core's account, with the roles that are installed and no others. */
export async function coreAccount(cluster: Cluster) {
  const roles = parseManifests(readFileSync(join(root, "manifests/core.yaml"), "utf8"))
    .filter(({ kind }) => kind === "ClusterRole" || kind === "ClusterRoleBinding")
    .map((object) => ({
      ...object,
      subjects: object.subjects?.map((subject: object) => ({ ...subject, namespace: "default" })),
    }));
  await cluster.in("default").apply(roles);
  await expectRight(cluster, { group: "apps", resource: "deployments", verb: "patch" });
  return cluster.serviceAccount("default", "svcbind-core");
}

/** A binding of the Secret `db-secret`, unless `spec` says otherwise. */
export function binding(
  name: string,
  workload: Target | object,
  spec: object = {},
  metadata: object = {},
): Manifest {
  return {
    apiVersion: "servicebinding.io/v1",
    kind: "ServiceBinding",
    metadata: { name, ...metadata },
    spec: {
      service: SECRET,
      workload: "metadata" in workload ? ref(workload as Manifest) : workload,
      ...spec,
    },
  };
}

export function database(name: string, status?: object): Manifest {
  return { apiVersion: "example.com/v1", kind: "Database", metadata: { name }, status };
}

export const podSpecOf = (workload: Manifest) => workload.spec.template.spec;

export function mountPaths(podSpec: Manifest["spec"]): string[] {
  return (podSpec.containers[0].volumeMounts ?? []).map(({ mountPath }: Manifest) => mountPath).sort();
}

/** Waits until the first container has exactly these mounts, and gives the workload. */
export function expectMounts(ns: Namespace, target: Target, paths: string[], find = podSpecOf) {
  return eventually(async () => {
    const workload = await ns.get(target);
    expect(mountPaths(find(workload))).toEqual(paths);
    return workload;
  });
}

/** Waits until nothing of the bindings is left. */
export function expectRestored(ns: Namespace, original: Manifest) {
  return eventually(async () => {
    const { spec, metadata } = await ns.get(original);
    expect(spec).toEqual(original.spec);
    expect(metadata.labels).toEqual(original.metadata.labels);
    expect(metadata.annotations).toEqual(original.metadata.annotations);
  });
}
