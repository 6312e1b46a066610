import { findWorkloads, resolveBinding, targetOf } from "@svcbind/core";
import { conditionOf, describeRef, isObserved, refOf, SECRET, textAt } from "@svcbind/kube";
import type { KubeObject, ObjectRef } from "@svcbind/kube";
import { bindingNameOf, serviceOf } from "@svcbind/mapper-sdk/internal";
import { bindingFault, contentFaults, ENTRIES_UNCHECKED, noteRisk, secretInUse } from "../checks/binding.js";
import { NO_RIGHTS, NOT_RUNNING, statusFault } from "../checks/controllers.js";
import type { Inspection } from "../inspection.js";
import { podFaults } from "../pods/faults.js";
import { readBoundPods, tallyOf, type PodReading } from "../pods/tally.js";
import type { PodTally } from "../report.js";
import { chainHealth, healthFor, READY, trouble, troubleOf, worstOf, type Health } from "./health.js";

/** One binding. `svcbind status -o json` prints this, so its fields are public. */
export interface BindingHealth extends Health {
  namespace: string;
  name: string;
  service: ObjectRef | undefined;
  workloads: ObjectRef[];
  /** When the credentials last changed, if the service says. A new authority or host does not count. */
  lastRotation: string | undefined;
  pods: PodTally | undefined;
}

export const absent = (ref: ObjectRef): Health =>
  trouble("Broken", ref, "NotFound", `${describeRef(ref)} does not exist`);

export function podTrouble(
  workload: KubeObject | undefined,
  readings: readonly PodReading[],
): Health | undefined {
  const [first] = workload ? podFaults(workload, readings) : [];
  return first && troubleOf("Stale", ...first);
}

/** What the core cannot know of a Ready binding, or would have mended if it ran. */
async function hiddenTrouble(
  binding: KubeObject,
  service: KubeObject | undefined,
  workloads: readonly KubeObject[],
  inspection: Inspection,
): Promise<{ ofSecret?: Health | undefined; ofCore?: Health | undefined }> {
  const resolved = await resolveBinding(binding, inspection.reader);
  const fault = await bindingFault(resolved, workloads, inspection);
  const isNeglect = fault?.reason === NOT_RUNNING || fault?.reason === NO_RIGHTS;
  const ofCore = troubleOf(isNeglect ? "Stale" : "Broken", binding, fault);
  if (!service) return { ofCore };
  const ref = { ...SECRET, namespace: binding.metadata.namespace, name: bindingNameOf(service) ?? "" };
  const secret = await inspection.find(ENTRIES_UNCHECKED, ref);
  if (secret === null) return { ofSecret: absent(ref), ofCore };
  const faults = secret
    ? await contentFaults(resolved, workloads, Object.keys(secret.data ?? {}), inspection)
    : [];
  return { ofSecret: troubleOf("Broken", binding, faults[0]), ofCore };
}

async function healthOf(
  binding: KubeObject,
  service: KubeObject | undefined,
  workloads: readonly KubeObject[],
  inspection: Inspection,
): Promise<Health> {
  const ready = conditionOf(binding);
  if (!ready || !isObserved(binding))
    return worstOf(troubleOf("Broken", binding, statusFault(binding, inspection)));
  const upstream = service ? await chainHealth(service, inspection) : READY;
  if (ready.status !== "True") {
    const isServices = conditionOf(binding, "ServiceAvailable")?.status === "False";
    return isServices && upstream.brokenLink
      ? { ...upstream, health: "Broken" }
      : trouble("Broken", refOf(binding), ready.reason, ready.message);
  }
  if (upstream.health === "Revoked") return upstream;
  const { ofSecret, ofCore } = await hiddenTrouble(binding, service, workloads, inspection);
  const upToDate = conditionOf(binding, "UpToDate");
  // The caller may not see the chain, and the core has.
  const reported =
    !service && upToDate?.status === "False"
      ? trouble(healthFor(upToDate.reason), refOf(binding), upToDate.reason, upToDate.message)
      : undefined;
  return worstOf(ofSecret, upstream, reported, ofCore);
}

/** The object whose absence has broken the chain, if that is what has. */
export async function missingLink(
  { brokenLink }: Health,
  inspection: Inspection,
): Promise<ObjectRef | undefined> {
  if (brokenLink?.reason === "NotFound") return brokenLink;
  if (brokenLink?.reason !== "ServiceNotFound") return undefined;
  const mapper = await inspection.reader.get(brokenLink).catch(() => undefined);
  return mapper && serviceOf(mapper, inspection.mapperFor(mapper));
}

export async function bindingHealth(binding: KubeObject, inspection: Inspection): Promise<BindingHealth> {
  const { namespace = "", name } = binding.metadata;
  const ref = serviceOf(binding);
  const service = ref && (await inspection.find("services", ref));
  const found = await inspection.attempt("the workloads", () => findWorkloads(binding, inspection.reader));
  const { apiVersion, kind, name: named } = targetOf(binding);
  const workloads = named ? [{ apiVersion, kind, namespace, name: named }] : (found ?? []).map(refOf);
  const own =
    ref && service === null
      ? absent(ref)
      : await healthOf(binding, service ?? undefined, found ?? [], inspection);
  const missing = await missingLink(own, inspection);
  if (missing) await noteRisk(found?.map(refOf) ?? workloads, missing, bindingNameOf(binding), inspection);

  const used = await secretInUse(binding, inspection);
  const troubles: (Health | undefined)[] = [
    own,
    found?.length === 0 && workloads[0] ? absent(workloads[0]) : undefined,
  ];
  const readings: PodReading[] = [];
  for (const workload of used ? (found ?? []) : []) {
    const ofWorkload = await readBoundPods(workload, { binding, used }, inspection);
    readings.push(...ofWorkload);
    troubles.push(podTrouble(workload, ofWorkload));
  }
  const lastRotation = textAt(service, "status", "rotationTime") ?? textAt(service, "status", "revisionTime");
  return {
    namespace,
    name,
    service: ref,
    workloads,
    lastRotation,
    pods: tallyOf(readings),
    ...worstOf(...troubles),
  };
}
