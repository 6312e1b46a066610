import { BINDING_KINDS } from "@svcbind/core";
import { fieldAt, groupKind, isObserved, isSecret, NotReady, refOf, SECRET } from "@svcbind/kube";
import type { KubeObject, ObjectRef } from "@svcbind/kube";
import { bindingNameOf, serviceOf, upstreamRefs } from "@svcbind/mapper-sdk/internal";
import { previewOf } from "../checks/drift.js";
import { addTo } from "../cluster/listing.js";
import { keyOf, listIfServed, type Inspection } from "../inspection.js";
import { recordsAt } from "../secret-references.js";

/** The mappers, grants and bindings of a namespace. */
async function listConsumers(namespace: string, inspection: Inspection): Promise<KubeObject[]> {
  const { mappers, mapperKinds } = inspection.means;
  const otherKinds = mappers.flatMap(({ otherKinds }) => otherKinds.filter((kind) => kind.namespaced));
  const consumers: KubeObject[] = [];
  for (const kind of [...otherKinds, ...(await mapperKinds()), ...BINDING_KINDS]) {
    const objects = await inspection.list(`users in namespace "${namespace}"`, kind, namespace);
    if (!objects) inspection.noteBlindSpot("outputs", namespace);
    // A caller who may list none of them needs to hear that only once.
    if (!objects && namespace !== inspection.home) break;
    consumers.push(...(objects ?? []));
  }
  return consumers;
}

/** What a mapper asks for when it is worked out again. */
export async function previewedReads(object: KubeObject, inspection: Inspection): Promise<ObjectRef[]> {
  const preview = await previewOf(object, inspection);
  if (preview?.problem?.reason === "Forbidden") {
    inspection.unseen.add(`all that mappers read: ${preview.problem.cause}`);
    inspection.noteBlindSpot("outputs", object.metadata.namespace);
  }
  return preview?.reads ?? [];
}

async function readsOf(
  object: KubeObject,
  ofMappersOnly: boolean,
  inspection: Inspection,
): Promise<ObjectRef[]> {
  const { namespace } = object.metadata;
  const mapper = inspection.mapperFor(object);
  const service = serviceOf(object, mapper);
  const stated = [
    ...(service ? [service] : []),
    ...upstreamRefs(object).map((ref) => ({ namespace, ...ref })),
  ];
  if (mapper && mapper.role !== "forwarder") {
    // A status lists the mappers that were read, and nothing else.
    const isComplete = mapper.role === "import" || (ofMappersOnly && isObserved(object));
    return isComplete ? stated : [...stated, ...(await previewedReads(object, inspection))];
  }

  // The others use their service's binding Secret. That of a mapper is found from the mapper.
  if (!service || isSecret(service)) return stated;
  if ((await inspection.means.mapperKinds()).some((kind) => groupKind(kind) === groupKind(service)))
    return stated;
  const provisioned = await inspection.find("services", service);
  const name = provisioned && bindingNameOf(provisioned);
  return name ? [...stated, { ...SECRET, namespace, name }] : stated;
}

/** The consumers of a namespace, by the key of what they read. `ofMappersOnly` spares working each one out again. */
export function consumersByInput(
  namespace: string,
  ofMappersOnly: boolean,
  inspection: Inspection,
): Promise<Map<string, KubeObject[]>> {
  return inspection.once(`consumers ${namespace} ${ofMappersOnly}`, async () => {
    const index = new Map<string, KubeObject[]>();
    for (const consumer of await listConsumers(namespace, inspection))
      for (const key of new Set((await readsOf(consumer, ofMappersOnly, inspection)).map(keyOf)))
        addTo(index, key, consumer);
    return index;
  });
}

/** The mappers in other namespaces that hold entries of a grant. One that the caller may not read is only named. */
export async function borrowersOf(grant: KubeObject, inspection: Inspection): Promise<KubeObject[]> {
  const owner = inspection.ownerOf(grant);
  const usersOf = owner?.otherKinds.find((kind) => groupKind(kind) === groupKind(grant))?.usersOf;
  if (!owner || !usersOf) return [];
  try {
    return (await listIfServed(inspection.reader, owner.definition, undefined)).filter((each) => {
      const service = serviceOf(each, owner);
      return service && keyOf(service) === keyOf(refOf(grant)) && bindingNameOf(each) !== undefined;
    });
  } catch (error) {
    if (!(error instanceof NotReady)) throw error;
  }
  const listed = usersOf(grant);
  const unlisted = Number(fieldAt(grant, "status", "importerCount")) - listed.length;
  if (unlisted > 0)
    inspection.unseen.add(
      `${unlisted} more users of ${grant.kind}/${grant.metadata.name}: you may not list them in all namespaces`,
    );
  const sinceOf = (ref: ObjectRef): unknown =>
    recordsAt(grant, "status", "importers").find(
      ({ namespace, name }) => namespace === ref.namespace && name === ref.name,
    )?.since;
  const borrowers: KubeObject[] = [];
  for (const ref of listed) {
    const { apiVersion, kind, namespace = "", name } = ref;
    const found = await inspection.find(`users in namespace "${namespace}"`, ref);
    if (found !== null)
      borrowers.push(
        found ?? {
          apiVersion,
          kind,
          metadata: { namespace, name },
          status: { grant: { since: sinceOf(ref) } },
        },
      );
  }
  return borrowers;
}
