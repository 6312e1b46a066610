import { serviceBindingKind } from "@svcbind/core";
import { fieldAt, type KubeObject, type Reader, type TypeRef } from "@svcbind/kube";
import type { Mapper } from "@svcbind/mapper-sdk";
import { bindingNameOf, isMapperKind, namedRef, type NamedRef } from "@svcbind/mapper-sdk/internal";
import { bindingsOf, explainBinding, explainWorkload } from "./bindings.js";
import { Inspection, isBindingKind } from "./inspection.js";
import { leaseWarnings } from "./leases.js";
import { podOf } from "./pods.js";
import { breaks, firstBroken, link, upstreamFirst, type ChainLink, type Report } from "./report.js";
import { ServiceWalk } from "./services.js";
import { UserWalk } from "./users.js";

// A Pod, its Job, their CronJob, and room for an operator or two above.
const MAX_OWNERS = 5;

export interface InspectOptions {
  namespace: string;
  reader: Reader;
  mappers: readonly Mapper[];
  /** The kinds of all mappers that are installed. It is asked only about a service's users. */
  mapperKinds(this: void): Promise<TypeRef[]>;
}

/** The object as a workload, or else the owner that is bound in its place, as a Pod's Deployment is. */
async function asWorkload(
  object: KubeObject,
  inspection: Inspection,
  owners = 0,
): Promise<ChainLink | undefined> {
  const self = link(namedRef(object), "workload");
  const bindings = await bindingsOf(object, inspection);
  if (!bindings) return { ...self, state: "Unknown" };
  const ref = object.metadata.ownerReferences?.find(({ controller }) => controller);
  // A ReplicaSet has its Deployment's template, and the Deployment is what people know.
  if (bindings.length > 0 || !ref || owners === MAX_OWNERS)
    return explainWorkload(object, bindings, inspection);

  const ownerLink = link(ref, "workload");
  const owner = await inspection.load(ownerLink);
  const found =
    (owner && (await asWorkload(owner, inspection, owners + 1))) ??
    (await explainWorkload(object, [], inspection));
  return found ?? (ownerLink.state === "Unknown" ? { ...self, state: "Unknown" } : undefined);
}

async function notBound(subject: NamedRef, inspection: Inspection): Promise<ChainLink> {
  const core = link({ ...serviceBindingKind, name: subject.name }, "binding");
  await inspection.load(core);
  const notInstalled = core.findings.find(({ reason }) => reason === "KindNotFound");
  const cause = `no ServiceBinding in namespace "${inspection.namespace}" names or selects it`;
  const fix =
    "create one, or correct its spec.workload; a selector matches the workload's own labels, not its Pods'";
  return breaks(link(subject, "workload"), notInstalled ?? { reason: "NotBound", cause, fix });
}

function hasContainers(object: KubeObject): boolean {
  return fieldAt(object, "spec", "containers") !== undefined || podOf(object) !== undefined;
}

async function explainObject(
  subject: NamedRef,
  inspection: Inspection,
  options: InspectOptions,
): Promise<Pick<Report, "root" | "users">> {
  const isKnownMapper = inspection.ownerOf(subject) !== undefined;
  const self = link(subject, isBindingKind(subject) ? "binding" : isKnownMapper ? "mapper" : "workload");
  const object = await inspection.load(self);
  if (!object) return { root: self };
  if (self.role === "binding") return { root: await explainBinding(object, inspection) };

  const isService =
    isKnownMapper ||
    bindingNameOf(object) !== undefined ||
    (await isMapperKind(subject, inspection.namespace, inspection.reader));
  const workload = isService ? undefined : await asWorkload(object, inspection);
  if (workload) return { root: workload };

  const users = await new UserWalk(inspection, await options.mapperKinds()).usersOf(object);
  if (!isService && users.length === 0 && hasContainers(object))
    return { root: await notBound(subject, inspection) };
  return { root: (await new ServiceWalk(inspection).visit(subject, true))?.link ?? self, users };
}

/** One look at the chain around an object. */
export async function inspect(subject: NamedRef, options: InspectOptions): Promise<Report> {
  const { namespace, reader, mappers } = options;
  const inspection = new Inspection(reader, namespace, mappers);
  const { root, users } = await explainObject(subject, inspection, options);
  // What cannot be seen further along has been judged by the controller that reads it.
  const ready = root.state === "Ready" && upstreamFirst(root).every(({ state }) => state !== "Broken");
  const warnings = [...inspection.warnings, ...(await leaseWarnings(inspection, new Date()))];
  return {
    namespace,
    ready,
    firstBroken: firstBroken(root),
    unseen: [...inspection.unseen],
    warnings,
    root,
    ...(users && { users }),
  };
}
