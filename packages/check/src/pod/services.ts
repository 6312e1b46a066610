import { isIP } from "node:net";
import { fieldAt, type Client, type KubeObject } from "@svcbind/kube";
import type { BindingReport, Failure } from "../report.js";
import { ENDPOINT_SLICES, listIfAllowed, SERVICES } from "./resources.js";

type Diagnosis = Pick<Failure, "cause" | "fix">;

// NAME, NAME.NAMESPACE, or that with .svc and the cluster's domain.
const SERVICE_HOST = /^([a-z0-9-]+)(?:\.([a-z0-9-]+)(\.svc(?:\..*)?)?)?$/;

async function endpointsProblem(
  client: Client,
  service: KubeObject,
  port: number | undefined,
): Promise<Diagnosis | undefined> {
  const { name, namespace } = service.metadata;
  const what = `Service "${name}" in namespace "${namespace}"`;
  if (fieldAt(service, "spec", "type") === "ExternalName") return undefined;
  const ports = ((fieldAt(service, "spec", "ports") ?? []) as { port: number }[]).map((each) => each.port);
  if (fieldAt(service, "spec", "clusterIP") !== "None" && port !== undefined && !ports.includes(port))
    return { cause: `${what} has no port ${port}`, fix: `use one of its ports: ${ports.join(", ")}` };
  const labelSelector = `kubernetes.io/service-name=${name}`;
  const slices = await listIfAllowed(client, ENDPOINT_SLICES, { namespace, labelSelector });
  const endpoints = slices?.flatMap((slice) => (slice.endpoints ?? []) as unknown[]);
  if (!endpoints || endpoints.some((each) => fieldAt(each, "conditions", "ready") !== false))
    return undefined;
  return endpoints.length === 0
    ? { cause: `${what} has no endpoints`, fix: "start the server, or correct the Service's selector" }
    : { cause: `${what} has no endpoints that are Ready`, fix: "see why the server's Pods are not Ready" };
}

/** What the API knows about an address that could not be reached, as far as the caller may read. */
export async function serviceProblem(
  client: Client,
  home: string,
  { host = "", port, failure }: BindingReport,
): Promise<Diagnosis | undefined> {
  if (failure?.stage !== "name" && failure?.stage !== "connection") return undefined;
  if (isIP(host)) {
    const services = await listIfAllowed(client, SERVICES, { namespace: home });
    const service = services?.find(({ spec }) => fieldAt(spec, "clusterIP") === host);
    return service && endpointsProblem(client, service, port);
  }
  const [, name, given, suffix] = SERVICE_HOST.exec(host.toLowerCase()) ?? [];
  if (!name) return undefined;
  const namespace = given ?? home;
  const found = await listIfAllowed(client, SERVICES, { namespace, fieldSelector: `metadata.name=${name}` });
  if (found?.[0]) return endpointsProblem(client, found[0], port);
  // NAME.NAMESPACE may as well be a domain outside.
  if (!found || failure.stage !== "name" || (given && !suffix)) return undefined;
  return {
    cause: `there is no Service "${name}" in namespace "${namespace}"`,
    fix: "create it, or correct the host",
  };
}
