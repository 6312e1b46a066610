import { BINDING_KINDS, targetOf, unproject } from "@svcbind/core";
import {
  fieldAt,
  formatSelector,
  isRecord,
  NotReady,
  refOf,
  requirements,
  splitApiVersion,
  textAt,
} from "@svcbind/kube";
import type { KubeObject, Reader, TypeRef } from "@svcbind/kube";
import {
  bindingNameOf,
  namedRef,
  serviceOf,
  upstreamRefs,
  type NamedRef,
} from "@svcbind/mapper-sdk/internal";
import { originSchema, type ServiceOrigin } from "@svcbind/mapper-sharing";
import { EXPORT, IMPORT, RECIPE } from "./kinds.js";
import { ifReadable } from "./lookups.js";
import { isKind, isLocal, isSame } from "./request.js";
import type { Pairing, Surroundings, WorkloadTarget } from "./request.js";

/** The mappers that `bind` puts between a service and a binding. */
export interface Mappers {
  recipe?: KubeObject | undefined;
  import?: KubeObject | undefined;
}

/** A binding of a workload that leads to the service in one of the ways that `bind` makes, by any release. */
export interface EarlierBinding extends Mappers {
  binding: KubeObject;
}

export function directoryOf(binding: KubeObject): string {
  return textAt(binding, "spec", "name") ?? binding.metadata.name;
}

export function originOf(bindingImport: KubeObject | undefined): ServiceOrigin | undefined {
  return originSchema.safeParse(fieldAt(bindingImport, "status", "origin")).data;
}

/** The start of the name of each export that `bind` asks the service's owner for. */
export function exportPrefix({ service, namespace }: Pairing): string {
  return `${service.name.slice(0, 100)}-${service.kind.toLowerCase()}-for-${namespace}-`;
}

/** An import that has no grant says nothing of its origin, so there the export's name decides. */
function imports(bindingImport: KubeObject, pairing: Pairing): boolean {
  const { service } = pairing;
  const from = fieldAt(bindingImport, "spec", "from");
  const name = textAt(from, "name") ?? "";
  if (textAt(from, "namespace") !== service.namespace) return false;
  if (isKind(service, EXPORT)) return name === service.name;
  const origin = originOf(bindingImport);
  if (origin) return origin.chain.some((link) => isSame(link, service));
  if (name.includes(`-for-${pairing.namespace}-`)) return name.startsWith(exportPrefix(pairing));
  return name === pairing.name || `${name}-`.startsWith(`${service.name}-`);
}

/** The mappers from `start` on, if they lead to the service. */
export async function mappersTowards(
  pairing: Pairing,
  start: NamedRef | undefined,
  reader: Reader,
): Promise<Mappers | undefined> {
  if (!start) return undefined;
  if (isLocal(pairing) && isSame(start, pairing.service)) return {};
  if (!isKind(start, RECIPE) && !isKind(start, IMPORT)) return undefined;
  const link = await ifReadable(reader.get({ ...start, namespace: pairing.namespace }));
  if (!link) return undefined;
  if (isKind(link, IMPORT)) return imports(link, pairing) ? { import: link } : undefined;
  const next = serviceOf(link);
  const isLast = isLocal(pairing) && isSame(next, pairing.service);
  const rest = isLast ? {} : isKind(next, IMPORT) && (await mappersTowards(pairing, next, reader));
  return rest ? { ...rest, recipe: link } : undefined;
}

function sameTarget(a: WorkloadTarget, b: WorkloadTarget): boolean {
  const terms = ({ selector = {} }: WorkloadTarget): string =>
    requirements(selector)
      .map((term) => formatSelector({ matchExpressions: [term] }))
      .sort()
      .join();
  return isKind(a, b) && a.name === b.name && terms(a) === terms(b);
}

export async function earlierBindings(
  pairing: Pairing,
  bindings: readonly KubeObject[],
  reader: Reader,
): Promise<EarlierBinding[]> {
  const found = bindings
    .filter(
      (binding) => !binding.metadata.deletionTimestamp && sameTarget(targetOf(binding), pairing.workload),
    )
    .map(async (binding) => {
      const mappers = await mappersTowards(pairing, serviceOf(binding), reader);
      return mappers ? [{ ...mappers, binding }] : [];
    });
  return (await Promise.all(found)).flat();
}

/** The objects that can name a mapper as their service or source, and the kinds that the caller may not list. */
export async function listConsumers(
  namespace: string,
  { reader, mapperKinds }: Surroundings,
  furtherKinds: readonly TypeRef[] = [],
): Promise<{ objects: KubeObject[]; unseen: string[] }> {
  const unseen: string[] = [];
  const lists = [...BINDING_KINDS, EXPORT, ...mapperKinds, ...furtherKinds].map(({ apiVersion, kind }) =>
    reader.list({ apiVersion, kind }, namespace, {}).catch((error: unknown) => {
      if (!(error instanceof NotReady)) throw error;
      if (error.reason !== "KindNotFound") unseen.push(kind);
      return [];
    }),
  );
  return { objects: (await Promise.all(lists)).flat(), unseen };
}

/** These follow their owner's template, which is looked at in their place. */
export const isMadeFromTemplate = ({ kind, metadata }: KubeObject): boolean =>
  ["ReplicaSet", "Pod", "Job"].includes(kind) &&
  (metadata.ownerReferences ?? []).some(({ controller }) => controller);

/** Mappers and workloads name a Secret in many ways, so any mention of its name counts. */
function mentions(value: unknown, mapper: NamedRef, secret: string | undefined): boolean {
  if (typeof value === "string") return value === secret;
  if (isRecord(value) && value.kind === mapper.kind && value.name === mapper.name) {
    const { group } = splitApiVersion(textAt(value, "apiVersion") ?? "");
    if (group === splitApiVersion(mapper.apiVersion).group) return true;
  }
  return (
    typeof value === "object" &&
    value !== null &&
    Object.values(value).some((each) => mentions(each, mapper, secret))
  );
}

/** Those of `objects` that read the mapper or its Secret. What a binding has put into a workload does not count. */
export function usersOf(mapper: KubeObject, objects: readonly KubeObject[]): KubeObject[] {
  const ref = namedRef(mapper);
  const secret = bindingNameOf(mapper);
  return objects.filter((object) => {
    if (isSame(refOf(object), ref) || object.metadata.deletionTimestamp) return false;
    if (upstreamRefs(object).some((each) => !each.namespace && isSame(each, ref))) return true;
    return mentions(object.spec, ref, secret) && mentions(unproject(object).spec, ref, secret);
  });
}
