import { serviceBindingKind } from "@svcbind/core";
import type { KubeObject, Reader } from "@svcbind/kube";
import { bindingNameOf, isMapperKind, namedRef, type Mapper, type NamedRef } from "@svcbind/mapper-sdk";
import { bindingsOf, explainBinding, explainWorkload } from "./bindings.js";
import { Inspection, isBindingKind } from "./inspection.js";
import { leaseWarnings } from "./leases.js";
import { breaks, firstBroken, link, upstreamFirst, type Link, type Report } from "./report.js";
import { ServiceWalk } from "./services.js";

// A Pod, its Job, their CronJob, and room for an operator or two above.
const MAX_OWNERS = 5;

/** The object as a workload, or else the owner that is bound in its place, as a Pod's Deployment is. */
async function asWorkload(object: KubeObject, inspection: Inspection, owners = 0): Promise<Link | undefined> {
  const self = link(namedRef(object), "workload");
  const bindings = await bindingsOf(object, inspection);
  if (!bindings) return { ...self, state: "Unknown" };
  if (bindings.length > 0) return explainWorkload(object, bindings, inspection);

  const ref = object.metadata.ownerReferences?.find(({ controller }) => controller);
  if (!ref || owners === MAX_OWNERS) return undefined;
  const ownerLink = link(ref, "workload");
  const owner = await inspection.load(ownerLink);
  if (owner) return asWorkload(owner, inspection, owners + 1);
  return ownerLink.state === "Unknown" ? { ...self, state: "Unknown" } : undefined;
}

async function explainObject(subject: NamedRef, inspection: Inspection): Promise<Link> {
  const isKnownMapper = inspection.mapperFor(subject) !== undefined;
  const self = link(subject, isBindingKind(subject) ? "binding" : isKnownMapper ? "mapper" : "workload");
  const object = await inspection.load(self);
  if (!object) return self;
  if (self.role === "binding") return explainBinding(object, inspection);

  const isMapper = await isMapperKind(subject, inspection.namespace, inspection.reader);
  if (isMapper || bindingNameOf(object) !== undefined) {
    return (await new ServiceWalk(inspection).visit(subject, true))?.link ?? self;
  }
  const workload = await asWorkload(object, inspection);
  if (workload) return workload;

  const core = link({ ...serviceBindingKind, name: subject.name }, "binding");
  await inspection.load(core);
  const notInstalled = core.findings.find(({ reason }) => reason === "KindNotFound");
  const cause = `no ServiceBinding in namespace "${inspection.namespace}" names or selects it`;
  const fix =
    "create one, or correct its spec.workload; a selector matches the workload's own labels, not its Pods'";
  return breaks(self, notInstalled ?? { reason: "NotBound", cause, fix });
}

/** One look at the chain around an object. */
export async function inspect(
  subject: NamedRef,
  namespace: string,
  reader: Reader,
  mappers: readonly Mapper[],
): Promise<Report> {
  const inspection = new Inspection(reader, namespace, mappers);
  const root = await explainObject(subject, inspection);
  const links = upstreamFirst(root);
  // What cannot be seen further along has been judged by the controller that reads it.
  const ready = root.state === "Ready" && links.every(({ state }) => state !== "Broken");
  const warnings = await leaseWarnings(inspection, new Date());
  return { namespace, ready, firstBroken: firstBroken(root), unseen: [...inspection.unseen], warnings, root };
}
