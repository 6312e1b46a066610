import { describeRef, fieldAt, textAt, type KubeObject, type Reader } from "@svcbind/kube";
import { parseClusterHost } from "../cluster-host.js";
import type { Fault } from "../report.js";
import { recordsAt } from "../secret-references.js";
import { attempt, emptyCheckup, type Checkup } from "./checkup.js";

export const SERVICE = { apiVersion: "v1", kind: "Service" };

export interface AddressQuestion {
  /** Where the application runs. */
  namespace: string;
  host: string;
  port?: string | number | undefined;
}

function portFault(service: KubeObject, port: number): Fault | undefined {
  const ports = recordsAt(service, "spec", "ports");
  // These lead straight to Pods or to another name, so their list of ports binds nobody.
  const isDirect =
    fieldAt(service, "spec", "clusterIP") === "None" || textAt(service, "spec", "type") === "ExternalName";
  const offered = ports.flatMap((each) => (isDirect ? [each.port, each.targetPort] : [each.port]));
  if (offered.includes(port) || (isDirect && ports.length === 0)) return undefined;
  const { name, namespace } = service.metadata;
  return {
    reason: "PortNotServed",
    cause: `${describeRef({ ...SERVICE, name })} in namespace "${namespace}" has no port ${port}, only ${ports.map((each) => String(each.port)).join(", ")}`,
    fix: "correct the entry port, or the Service",
  };
}

/** Warns of a host in the cluster that is no Service, or lacks the port. An operator may yet make it. */
export async function checkAddress(
  { namespace, host, port }: AddressQuestion,
  reader: Reader,
): Promise<Checkup> {
  const checkup = emptyCheckup();
  const target = parseClusterHost(host, namespace);
  if (!target) return checkup;
  const ref = { ...SERVICE, namespace: target.namespace, name: target.service };
  const found = await attempt(
    "whether the host is a Service",
    async () => ({ service: await reader.get(ref) }),
    (note) => target.isCertain && checkup.unseen.push(note),
  );
  if (found && !found.service && target.isCertain)
    checkup.warnings.push({
      reason: "HostNotFound",
      cause: `the host is a name in the cluster, but namespace "${ref.namespace}" has no ${describeRef(ref)}`,
      fix: "wait if its operator is still making it, or correct the entry host",
    });
  const fault = found?.service && Number(port) > 0 && portFault(found.service, Number(port));
  if (fault) checkup.warnings.push(fault);
  return checkup;
}
