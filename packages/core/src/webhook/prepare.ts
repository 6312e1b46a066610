import {
  conditionOf,
  fieldAt,
  isObserved,
  isSecret,
  NotReady,
  splitApiVersion,
  textAt,
  type Discovery,
  type KubeObject,
  type ObjectRef,
  type Reader,
  type Resource,
  type TypeRef,
} from "@svcbind/kube";
import { RESTART_ANNOTATION } from "../api/names.js";
import { resolveBinding, type ResolvedBinding } from "../binding/resolve.js";
import { targetOf } from "../binding/target.js";
import { WORKLOAD_RULES } from "../install/roles.js";
import { findMapping, type FoundMapping, type MappingOptions } from "../mapping/sources.js";
import { asProblem, isProblem } from "../problem.js";
import type { BoundKind } from "./coverage.js";

/** All that an admission needs to know of one binding. */
export interface Prepared {
  resolved: ResolvedBinding;
  /** Undefined if the webhook must not receive this kind of workload. */
  target?: BoundKind;
  /** For the version of the kind that the binding names. */
  mapping?: FoundMapping;
  /** Whether the core would project it as it stands. */
  isUsable: boolean;
}

/** Kubernetes' own workloads, whose validation is known. */
export function isBuiltIn({ apiVersion, plural }: Resource): boolean {
  const { group } = splitApiVersion(apiVersion);
  return WORKLOAD_RULES.some(
    ({ apiGroups, resources }) => apiGroups.includes(group) && resources.includes(plural),
  );
}

/** Answers for the service from the binding's status, so that the webhook needs no right on operators' kinds. */
function serviceReader(binding: KubeObject, resource: Resource | undefined, reader: Reader): Reader {
  const revisionOf = async (ref: ObjectRef): Promise<unknown> => {
    if (binding.metadata.annotations?.[RESTART_ANNOTATION] !== "true") return undefined;
    return fieldAt(await reader.get(ref).catch(asProblem), "status", "revision");
  };
  return {
    resource: async ({ kind }) => {
      if (!resource) throw new NotReady("KindNotFound", `the cluster has no namespaced kind ${kind}`);
      return resource;
    },
    get: async (ref) => ({
      apiVersion: ref.apiVersion,
      kind: ref.kind,
      metadata: { name: ref.name },
      status: { binding: fieldAt(binding, "status", "binding"), revision: await revisionOf(ref) },
    }),
    list: (...query) => reader.list(...query),
  };
}

async function workloadResource(type: TypeRef, discovery: Discovery): Promise<Resource | undefined> {
  // A rule for Secrets would hand the webhook every one that is written.
  if (isSecret(type)) return undefined;
  const found = await discovery.resolve(type).catch(asProblem);
  return isProblem(found) || !found.namespaced ? undefined : found;
}

/** Throws only temporary errors, which should be retried. */
export async function prepare(
  binding: KubeObject,
  reader: Reader,
  discovery: Discovery,
  options: MappingOptions,
): Promise<Prepared> {
  const resource = await workloadResource(targetOf(binding), discovery);
  const resolved = await resolveBinding(binding, serviceReader(binding, resource, reader));

  // An administrator opens a kind to bindings by granting it to the core, and the webhook goes no further.
  const isForbidden = conditionOf(binding)?.reason === "Forbidden";
  const isGranted = textAt(binding, "status", "binding", "name") !== undefined && !isForbidden;
  if (!resource || !(isGranted || isBuiltIn(resource))) return { resolved, isUsable: false };

  const target = { namespace: binding.metadata.namespace ?? "", resource };
  const found = await findMapping(resource, reader, options).catch(asProblem);
  const isAvailable = isObserved(binding) && conditionOf(binding, "ServiceAvailable")?.status === "True";
  return {
    resolved,
    target,
    mapping: isProblem(found) ? undefined : found,
    isUsable: isGranted && isAvailable && !isProblem(resolved.request),
  };
}
