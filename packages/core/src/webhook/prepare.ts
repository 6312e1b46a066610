import { isMapperKind } from "@svcbind/conventions";
import {
  conditionOf,
  fieldAt,
  isObserved,
  isRecord,
  isSecret,
  NotReady,
  splitApiVersion,
  textAt,
  type Discovery,
  type KubeObject,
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

/**
 * Answers for the service from the binding's status, so that the webhook needs no right on operators' kinds.
 * The rest of the service's status is added where the webhook is meant to read it, and may.
 */
function serviceReader(binding: KubeObject, discovery: Discovery, reader: Reader): Reader {
  const { namespace = "", annotations } = binding.metadata;
  const answers: Reader = {
    resource: async (type) => {
      const resource = await namespacedResource(type, discovery);
      if (!resource) throw new NotReady("KindNotFound", `the cluster has no namespaced kind ${type.kind}`);
      return resource;
    },
    get: async (ref) => {
      const isRead =
        annotations?.[RESTART_ANNOTATION] === "true" || (await isMapperKind(ref, namespace, answers));
      const status = fieldAt(isRead && (await reader.get(ref).catch(asProblem)), "status");
      return {
        apiVersion: ref.apiVersion,
        kind: ref.kind,
        metadata: { name: ref.name },
        status: { ...(isRecord(status) && status), binding: fieldAt(binding, "status", "binding") },
      };
    },
    list: (...query) => reader.list(...query),
  };
  return answers;
}

async function namespacedResource(type: TypeRef, discovery: Discovery): Promise<Resource | undefined> {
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
  const resource = await namespacedResource(targetOf(binding), discovery);
  const resolved = await resolveBinding(binding, serviceReader(binding, discovery, reader));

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
