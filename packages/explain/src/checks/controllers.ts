import { LEASE_LABEL } from "@svcbind/conventions";
import { conditionOf, isObserved, LEASES, splitApiVersion, textAt } from "@svcbind/kube";
import type { Diagnosis, KubeObject, TypeRef } from "@svcbind/kube";
import type { AccessQuestion } from "../cluster/access.js";
import { faultOf } from "../faults.js";
import { chartValue, type Inspection } from "../inspection.js";
import { POD } from "../pods/template.js";
import type { Fault } from "../report.js";
import { endOfTerm, holderOf, isHeld, lastStatusWrite, mayServe } from "./leases.js";

/** The reason of faults that a running controller clears within moments. */
export const NOT_RUNNING = "ControllerNotRunning";
/** The controller holds its Lease, and may not do its work. */
export const NO_RIGHTS = "ControllerForbidden";

const UNCHECKED = "whether the controllers run";

export function notRunning(type: TypeRef, cause: string, inspection: Inspection): Fault {
  const name = inspection.controllerOf(type);
  const start = name
    ? `start the ${name} controller (svcbind run ${name}, or the chart's ${chartValue(name)})`
    : `start the controller of ${type.kind}`;
  return {
    reason: NOT_RUNNING,
    cause,
    fix: `${start}; if it runs, see its log, that it has its rights, and that it watches this namespace`,
  };
}

/** What the status of a mapper or binding says is wrong, or that nobody has written it. */
export function statusFault(
  object: KubeObject,
  inspection: Inspection,
  diagnosis?: Diagnosis,
): Fault | undefined {
  const ready = conditionOf(object);
  if (object.metadata.deletionTimestamp) {
    const cause = `it is being deleted, and waits for: ${object.metadata.finalizers?.join(", ")}`;
    return { reason: "Terminating", cause, fix: "let the deletion finish, then create it again" };
  }
  if (!ready) return notRunning(object, "no controller has written its status", inspection);
  if (!isObserved(object)) return notRunning(object, "its status is for an earlier spec", inspection);
  return ready.status === "True" ? undefined : faultOf({ ...ready, diagnosis });
}

/** The account of the Pod that holds a Lease. A holder's identity begins with its host's name. */
async function accountOf(
  lease: KubeObject,
  inspection: Inspection,
): Promise<AccessQuestion["account"] | undefined> {
  const { namespace = "" } = lease.metadata;
  const [host = ""] = holderOf(lease)?.split("_") ?? [];
  const pod = await inspection.find("the controllers' rights", { ...POD, namespace, name: host });
  const name = textAt(pod, "spec", "serviceAccountName");
  return name ? { namespace, name } : undefined;
}

async function lostRight(
  lease: KubeObject,
  object: KubeObject,
  inspection: Inspection,
): Promise<Fault | undefined> {
  const account = await accountOf(lease, inspection);
  if (!account) return undefined;
  const { namespace } = object.metadata;
  const { group } = splitApiVersion(object.apiVersion);
  const { plural } = await inspection.reader.resource(object, namespace);
  const rights = [
    { verb: "watch", group, resource: plural },
    { verb: "patch", group, resource: plural, subresource: "status" },
    ...(inspection.mapperFor(object) ? [{ verb: "watch", group: "", resource: "secrets" }] : []),
  ];
  const may = (question: AccessQuestion): Promise<boolean | undefined> =>
    inspection.once(JSON.stringify(question), () => inspection.means.review(question));
  for (const right of rights) {
    let isAllowed = await may({ account, ...right });
    if (isAllowed === false) isAllowed = await may({ account, ...right, namespace });
    if (isAllowed === undefined)
      inspection.unseen.add("the controllers' rights: you may not create subjectaccessreviews");
    if (isAllowed === false)
      return {
        reason: NO_RIGHTS,
        cause: `its controller's account, ${account.namespace}/${account.name}, may not ${right.verb} ${[right.resource, right.subresource].filter(Boolean).join("/")}`,
        fix: "restore the controller's roles and their bindings, as an upgrade of the chart does",
      };
  }
  return undefined;
}

async function leaseFault(
  object: KubeObject,
  controller: string,
  inspection: Inspection,
): Promise<Fault | undefined> {
  const { namespace } = object.metadata;
  const selector = { matchExpressions: [{ key: LEASE_LABEL, operator: "Exists" }] };
  const leases = (await inspection.list(UNCHECKED, LEASES, undefined, selector))?.filter(
    (lease) => lease.metadata.labels?.[LEASE_LABEL] === controller && mayServe(lease, namespace),
  );
  if (!leases?.length) return undefined;
  const held = leases.filter((lease) => isHeld(lease, inspection.now, inspection.means.renewals));
  if (held.length > 0) {
    const faults = await Promise.all(held.map((lease) => lostRight(lease, object, inspection)));
    return faults.every(Boolean) ? faults[0] : undefined;
  }

  // One that runs with no Lease may have taken over, which its writes show.
  const siblings = (await inspection.list(UNCHECKED, object, namespace)) ?? [object];
  if (lastStatusWrite(siblings) > Math.max(...leases.map(endOfTerm))) return undefined;
  const where = leases.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`).join(", ");
  const fault = notRunning(object, `nobody renews its controller's Lease (${where})`, inspection);
  return { ...fault, fix: `${fault.fix}; if it runs without --leader-elect, delete the Lease` };
}

/** A controller that stopped with its work done leaves no sign but its Lease, if it had one. */
export async function controllerFault(
  object: KubeObject,
  inspection: Inspection,
): Promise<Fault | undefined> {
  const controller = inspection.controllerOf(object);
  if (!controller) return undefined;
  return inspection.once(`controller ${object.kind} ${controller} ${object.metadata.namespace}`, () =>
    leaseFault(object, controller, inspection),
  );
}
