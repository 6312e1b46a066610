import { isMapperKind } from "@svcbind/conventions";
import { serviceBindingKind } from "@svcbind/core";
import { fieldAt, type KubeObject } from "@svcbind/kube";
import { bindingNameOf, namedRef, outputName, type NamedRef } from "@svcbind/mapper-sdk/internal";
import { noteRisk } from "../checks/binding.js";
import { NO_RIGHTS, NOT_RUNNING } from "../checks/controllers.js";
import { Inspection, isBindingKind, type Means } from "../inspection.js";
import { podOf } from "../pods/template.js";
import {
  allUsers,
  breaks,
  firstBroken,
  link,
  upstreamFirst,
  type ChainLink,
  type Report,
} from "../report.js";
import { bindingsOf, explainBinding, explainWorkload } from "./bindings.js";
import { ServiceWalk } from "./services.js";
import { UserWalk } from "./users.js";

// A Pod, its Job, their CronJob, and room for an operator or two above.
const MAX_OWNERS = 5;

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
  const cause = `no ServiceBinding in namespace "${inspection.home}" names or selects it`;
  const fix =
    "create one, or correct its spec.workload; a selector matches the workload's own labels, not its Pods'";
  return breaks(link(subject, "workload"), notInstalled ?? { reason: "NotBound", cause, fix });
}

function hasContainers(object: KubeObject): boolean {
  return fieldAt(object, "spec", "containers") !== undefined || podOf(object) !== undefined;
}

/** Who still depends on a mapper or a Secret that was deleted. */
async function usersOfAbsent(
  subject: NamedRef,
  namespace: string,
  inspection: Inspection,
): Promise<ChainLink[]> {
  const { apiVersion, kind, name } = subject;
  const standIn = {
    apiVersion,
    kind,
    metadata: { namespace, name },
    status: { binding: { name: outputName(subject) } },
  };
  const users = await new UserWalk(inspection).usersOf(standIn);
  for (const user of allUsers(users).filter(({ role }) => role !== "mapper")) {
    const workloads = (user.role === "binding" ? user.links : [user]).map((each) => ({
      apiVersion: each.apiVersion,
      kind: each.kind,
      namespace: each.namespace ?? namespace,
      name: each.name,
    }));
    await noteRisk(workloads, { ...subject, namespace }, user.secret, inspection);
  }
  return users;
}

async function explainObject(
  subject: NamedRef,
  namespace: string,
  inspection: Inspection,
): Promise<Pick<Report, "root" | "users">> {
  const isKnownMapper = inspection.ownerOf(subject) !== undefined;
  const self = link(subject, isBindingKind(subject) ? "binding" : isKnownMapper ? "mapper" : "workload");
  const object = await inspection.load(self);
  if (!object) {
    const mayHaveUsers = self.findings[0]?.reason === "NotFound" && self.role !== "binding";
    const users = mayHaveUsers ? await usersOfAbsent(subject, namespace, inspection) : [];
    return { root: self, ...(users.length > 0 && { users }) };
  }
  if (self.role === "binding") return { root: await explainBinding(object, inspection) };

  const isService =
    isKnownMapper ||
    bindingNameOf(object) !== undefined ||
    (await isMapperKind(subject, namespace, inspection.reader));
  const workload = isService ? undefined : await asWorkload(object, inspection);
  if (workload) return { root: workload };

  const users = await new UserWalk(inspection).usersOf(object);
  if (!isService && users.length === 0 && hasContainers(object))
    return { root: await notBound(subject, inspection) };
  return { root: (await new ServiceWalk(inspection).visit(subject, true))?.link ?? self, users };
}

/** One look at the chain around an object. */
export async function inspect(subject: NamedRef, namespace: string, means: Means): Promise<Report> {
  const inspection = new Inspection(means, namespace);
  const { root, users } = await explainObject(subject, namespace, inspection);
  // A user's own mistake is not the service's. But a change that does not reach a user concerns its source.
  const neglected = allUsers(users).filter(
    ({ findings: [fault] }) => fault?.reason === NOT_RUNNING || fault?.reason === NO_RIGHTS,
  );
  const broken = firstBroken([...upstreamFirst(root), ...neglected]);
  return {
    namespace,
    // What cannot be seen further along has been judged by the controller that reads it.
    ready: root.state === "Ready" && !broken,
    firstBroken: broken,
    atRisk: [...inspection.atRisk.values()],
    unseen: [...inspection.unseen],
    blindSpots: [...(inspection.blindSpots.get(namespace) ?? [])].sort(),
    warnings: [...inspection.warnings],
    root,
    ...(users && { users }),
  };
}
