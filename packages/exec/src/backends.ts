import { isIP } from "node:net";
import { parseClusterHost, recordsAt, SERVICE } from "@svcbind/explain";
import { ApiError, conditionOf, fieldAt, formatSelector, isRecord, NotReady, textAt } from "@svcbind/kube";
import type { Client, KubeObject, Resource } from "@svcbind/kube";
import type { Endpoint } from "@svcbind/service-model";

const SERVICES: Resource = { ...SERVICE, plural: "services", namespaced: true };
const PODS: Resource = { apiVersion: "v1", kind: "Pod", plural: "pods", namespaced: true };
const SLICES: Resource = {
  apiVersion: "discovery.k8s.io/v1",
  kind: "EndpointSlice",
  plural: "endpointslices",
  namespaced: true,
};

/** A port of a Service, or of one Pod behind it. */
export interface ServicePort {
  service: KubeObject;
  port: number;
  hostname?: string | undefined;
}

export interface Backend {
  pod: { namespace: string; name: string };
  port: number;
}

const unlessRefused = <T>(answer: Promise<T>): Promise<T | undefined> =>
  answer.catch((error: unknown) =>
    error instanceof ApiError && error.status !== 401 ? undefined : Promise.reject(error),
  );

async function serviceAt(address: string, home: string, client: Client): Promise<KubeObject | undefined> {
  const has = (service: KubeObject): boolean =>
    [fieldAt(service, "spec", "clusterIPs")].flat().includes(address);
  for (const where of [{ namespace: home }, { fieldSelector: `spec.clusterIP=${address}` }]) {
    const found = (await unlessRefused(client.list(SERVICES, where)))?.find(has);
    if (found) return found;
  }
  return undefined;
}

/** The Service that an address leads to from a namespace. Undefined if it is outside the cluster. Throws NotReady. */
export async function findService(
  { host, port }: Endpoint,
  namespace: string,
  client: Client,
  isAlias = false,
): Promise<ServicePort | undefined> {
  const target = parseClusterHost(host, namespace);
  const asked = target && client.find(SERVICES, { namespace: target.namespace, name: target.service });
  const service = isIP(host)
    ? await serviceAt(host, namespace, client)
    : await (asked && !target.isCertain ? unlessRefused(asked) : asked);
  if (!service && target?.isCertain)
    throw new NotReady("HostNotFound", `namespace "${target.namespace}" has no Service "${target.service}"`);
  if (!service) return undefined;
  const alias = textAt(service, "spec", "externalName");
  if (alias) {
    const further = isAlias ? undefined : await findService({ host: alias, port }, namespace, client, true);
    if (further) return further;
    throw new NotReady(
      "HostNotFound",
      `Service "${service.metadata.name}" is only another name for ${alias}`,
    );
  }
  const [only, ...others] = recordsAt(service, "spec", "ports");
  const known = port ?? (others.length === 0 ? Number(only?.port) : undefined);
  if (!known)
    throw new NotReady(
      "PortNotServed",
      `nothing says which port of Service "${service.metadata.name}" is meant`,
    );
  return { service, port: known, hostname: target?.pod };
}

async function bySelector(
  { service, hostname }: ServicePort,
  target: unknown,
  client: Client,
): Promise<Backend | undefined> {
  const { namespace = "" } = service.metadata;
  const labelSelector = formatSelector({
    matchLabels: fieldAt(service, "spec", "selector") as Record<string, string>,
  });
  const pod = (await client.list(PODS, { namespace, labelSelector })).find(
    (each) =>
      conditionOf(each)?.status === "True" &&
      !each.metadata.deletionTimestamp &&
      (hostname === undefined || hostname === textAt(each, "spec", "hostname")),
  );
  const declared = recordsAt(pod, "spec", "containers").flatMap((container) => recordsAt(container, "ports"));
  const port = Number(
    typeof target === "string" ? declared.find(({ name }) => name === target)?.containerPort : target,
  );
  return pod && port ? { pod: { namespace, name: pod.metadata.name }, port } : undefined;
}

/** Patroni, for one, keeps the endpoints of its Service itself. */
async function byEndpoints(
  { service, hostname }: ServicePort,
  portName: unknown,
  client: Client,
): Promise<Backend | undefined> {
  const { namespace = "", name } = service.metadata;
  for (const slice of await client.list(SLICES, {
    namespace,
    labelSelector: `kubernetes.io/service-name=${name}`,
  })) {
    const port = Number(
      recordsAt(slice, "ports").find((each) => (each.name ?? "") === (portName ?? ""))?.port,
    );
    const endpoint = recordsAt(slice, "endpoints").find(
      (each) =>
        fieldAt(each, "conditions", "ready") !== false &&
        textAt(each, "targetRef", "kind") === PODS.kind &&
        (hostname === undefined || hostname === each.hostname),
    );
    const pod = textAt(endpoint, "targetRef", "name");
    if (pod && port) return { pod: { namespace, name: pod }, port };
  }
  return undefined;
}

/** A ready Pod behind the Service now, as kube-proxy would choose one. Throws NotReady. */
export async function findBackend(target: ServicePort, client: Client): Promise<Backend> {
  const { service, port } = target;
  const { name, namespace } = service.metadata;
  const isHeadless = fieldAt(service, "spec", "clusterIP") === "None";
  const declared = recordsAt(service, "spec", "ports").find((each) => each.port === port);
  if (!declared && !isHeadless)
    throw new NotReady("PortNotServed", `Service "${name}" in namespace "${namespace}" has no port ${port}`);
  const backend = isRecord(fieldAt(service, "spec", "selector"))
    ? await bySelector(target, isHeadless ? port : (declared?.targetPort ?? port), client)
    : await byEndpoints(target, declared?.name, client);
  if (!backend)
    throw new NotReady("PortNotServed", `Service "${name}" in namespace "${namespace}" has no ready Pod`);
  return backend;
}
