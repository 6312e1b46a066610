import { isDeepStrictEqual } from "node:util";
import {
  isProblem,
  planWorkload,
  prefixOf,
  type RecordEntry,
  RESTART_ANNOTATION,
  type Problem,
  type ResolvedBinding,
} from "@svcbind/core";
import { conditionOf, describeRef, isSecret, SECRET, type KubeObject, type ObjectRef } from "@svcbind/kube";
import { bindingNameOf, namedRef, serviceOf } from "@svcbind/mapper-sdk/internal";
import { keyOf, type Inspection } from "../inspection.js";
import { nameOf } from "../phrases.js";
import type { SecretInUse } from "../pods/revision.js";
import { recordedEntry } from "../records.js";
import type { Fault } from "../report.js";
import { secretReferences } from "../secret-references.js";
import { controllerFault, notRunning, statusFault } from "./controllers.js";
import { checkEntries } from "./entries.js";
import { checkVariables } from "./variables.js";

export const ENTRIES_UNCHECKED = "entries, and whether their Secrets exist";

/** Whether the workload has all that can change while the binding's spec stays. It spares the cost of a plan. */
function isInPlace(workload: KubeObject, { binding, request }: ResolvedBinding): boolean {
  const entry = recordedEntry(workload, binding);
  if (!entry || isProblem(request) || conditionOf(binding)?.status !== "True") return false;
  const essence = (each: Omit<RecordEntry, "containers">): unknown[] => [
    each.secret,
    each.revision,
    each.mode,
    each.files,
    prefixOf(each),
  ];
  return (
    isDeepStrictEqual(essence(entry), essence(request.projection)) &&
    secretReferences(workload).some(({ secret, via }) => secret === entry.secret && via === "volume")
  );
}

/** Plans each workload again, for the problems in their parts and for a workload that the core has not reached. */
async function replan(
  resolved: ResolvedBinding,
  workloads: readonly KubeObject[],
  inspection: Inspection,
): Promise<{ problems: Problem[]; unbound: KubeObject | undefined }> {
  const { binding, request, key } = resolved;
  const problems = isProblem(request) ? [request] : [];
  let unbound: KubeObject | undefined;
  for (const workload of workloads) {
    if (isInPlace(workload, resolved)) continue;
    const options = { keep: () => true, mappingsMayBeForbidden: true };
    const { patch, outcomes } = await planWorkload(workload, [binding], inspection.reader, options);
    const problem = outcomes.get(key)?.problem;
    if (problem) problems.push(problem);
    else if (patch.length > 0) unbound ??= workload;
  }
  return { problems, unbound };
}

/** What a binding's status says is wrong, or else that the core has not done what the status claims. */
export async function bindingFault(
  resolved: ResolvedBinding,
  workloads: readonly KubeObject[],
  inspection: Inspection,
): Promise<Fault | undefined> {
  const { binding } = resolved;
  const { problems, unbound } = await replan(resolved, workloads, inspection);
  const diagnosis = problems.find(({ reason }) => reason === conditionOf(binding)?.reason)?.diagnosis;
  const { request } = resolved;
  // The caller's rights are not the core's.
  const missed =
    isProblem(request) && !["Forbidden", "ApiUnavailable"].includes(request.reason) ? request : undefined;
  return (
    statusFault(binding, inspection, diagnosis) ??
    (missed && notRunning(binding, `its status says that it is Ready, but ${missed.message}`, inspection)) ??
    (unbound &&
      notRunning(
        binding,
        `${describeRef(namedRef(unbound))} is not bound as this binding asks`,
        inspection,
      )) ??
    controllerFault(binding, inspection)
  );
}

/** What the core cannot know, since it never reads a Secret. `entries` are the names in the binding's. */
export async function contentFaults(
  resolved: ResolvedBinding,
  workloads: readonly KubeObject[],
  entries: readonly string[],
  inspection: Inspection,
): Promise<Fault[]> {
  const { binding } = resolved;
  const faults = checkEntries(resolved, entries);
  for (const workload of workloads) {
    const checkup = await inspection.attempt("variables", () =>
      checkVariables({ workload, binding, entries }, inspection.reader),
    );
    if (checkup) faults.push(...inspection.accept(binding, checkup));
  }
  return faults;
}

/** A restart that the binding's author asked for and cannot have is a fault. One that is only the default is warned of. */
export function restartFault(
  { binding, request, restartsOnChange }: ResolvedBinding,
  inspection: Inspection,
): Fault | undefined {
  const restart = conditionOf(binding, "RestartOnChange");
  if (restart?.status === "False" && binding.metadata.annotations?.[RESTART_ANNOTATION] === "true")
    return {
      reason: restart.reason,
      cause: restart.message,
      fix: "mend that, or remove the annotation restart-on-change",
    };
  const { env, envFrom, files } = isProblem(request) ? {} : request.projection;
  const frozen = [(env ?? envFrom) !== undefined && "its variables", files && "its fixed files"].filter(
    Boolean,
  );
  if (frozen.length > 0 && (!restartsOnChange || restart?.status === "False")) {
    const why = restart?.status === "False" ? restart.message : "restart-on-change is off";
    inspection.warn(
      binding,
      `${frozen.join(" and ")} do not follow a rotation in a running container: ${why}`,
    );
  }
  return undefined;
}

/** The Secret that a binding has put into its workloads, as far as the caller may read it. */
export async function secretInUse(
  binding: KubeObject,
  inspection: Inspection,
): Promise<SecretInUse | undefined> {
  const [name, ref] = [bindingNameOf(binding), serviceOf(binding)];
  if (!name) return undefined;
  const secret = await inspection.find(ENTRIES_UNCHECKED, {
    ...SECRET,
    namespace: binding.metadata.namespace,
    name,
  });
  const service = ref && !isSecret(ref) ? await inspection.reader.get(ref).catch(() => undefined) : undefined;
  return {
    name,
    secret: secret ?? undefined,
    service: service && bindingNameOf(service) === name ? service : undefined,
  };
}

/** Notes workloads whose chain has lost a link. `secret` is the one that they read. */
export async function noteRisk(
  workloads: readonly ObjectRef[],
  missing: ObjectRef,
  secret: string | undefined,
  inspection: Inspection,
): Promise<void> {
  const [{ namespace } = missing] = workloads;
  if (!secret) return;
  const found = await inspection.find(ENTRIES_UNCHECKED, { ...SECRET, namespace, name: secret });
  const gone = `${nameOf(missing, namespace)} does not exist`;
  const withSecret = isSecret(missing) ? gone : `${gone}, nor does its Secret "${secret}"`;
  const risk = found
    ? `${gone}, so no rotation will reach it`
    : found === null
      ? `${withSecret}, so its next Pod cannot start`
      : `${gone}; if Secret "${secret}" has gone with it, its next Pod cannot start`;
  for (const workload of workloads)
    inspection.atRisk.set(`${keyOf(workload)} ${secret}`, { ...workload, risk });
}
