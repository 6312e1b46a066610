import { hasStatus, type Client, type KubeObject, type ListOptions, type Resource } from "@svcbind/kube";

const resource = (apiVersion: string, kind: string, plural: string, namespaced = true): Resource => ({
  apiVersion,
  kind,
  plural,
  namespaced,
});

export const PODS = resource("v1", "Pod", "pods");
export const EVENTS = resource("v1", "Event", "events");
export const SERVICES = resource("v1", "Service", "services");
export const JOBS = resource("batch/v1", "Job", "jobs");
export const DEPLOYMENTS = resource("apps/v1", "Deployment", "deployments");
export const ENDPOINT_SLICES = resource("discovery.k8s.io/v1", "EndpointSlice", "endpointslices");
export const NETWORK_POLICIES = resource("networking.k8s.io/v1", "NetworkPolicy", "networkpolicies");
export const CLUSTER_ROLE_BINDINGS = resource(
  "rbac.authorization.k8s.io/v1",
  "ClusterRoleBinding",
  "clusterrolebindings",
  false,
);

/** Undefined if the caller may not list the kind, or the cluster lacks it. */
export async function listIfAllowed(
  client: Client,
  kind: Resource,
  options: ListOptions,
): Promise<KubeObject[] | undefined> {
  try {
    return await client.list(kind, options);
  } catch (error) {
    if (hasStatus(error, 403, 404)) return undefined;
    throw error;
  }
}
