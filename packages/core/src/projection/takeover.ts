import { fieldAt, textAt, type KubeObject } from "@svcbind/kube";
import type { Mapping } from "../mapping/mapping.js";
import type { Container } from "./containers.js";
import { itemsAt, type Item, type FieldLocation } from "./draft.js";
import { filesVolumeName, isAsWritten, rootItem, type Items } from "./items.js";
import { OWN_ANNOTATIONS, type Projection } from "./record.js";

const REFERENCE_VOLUME = "servicebinding-";
const REFERENCE_ANNOTATION = "projector.servicebinding.io/";
const OPERATOR_FINALIZER = "finalizer.servicebinding.openshift.io";
const MOST_VOLUMES = 4;
const OPERATOR_SECRET = /-[0-9a-f]{8}$/;

/** What another implementation knew a binding by. */
export interface Identity {
  uid?: string | undefined;
  finalizers?: string[] | undefined;
}

/** An earlier projection of the same binding, which the new one replaces. */
export interface Leftovers {
  items: Set<Item>;
  annotations: FieldLocation[];
}

export interface Newcomer {
  projection: Projection;
  items: Items;
  identity: Identity;
  /** The mounts that stand where this binding's would. */
  occupants: Item[];
}

function secretOf(volume: Item): string | undefined {
  const sources = fieldAt(volume, "projected", "sources");
  return (
    textAt(volume, "secret", "secretName") ?? textAt(Array.isArray(sources) && sources[0], "secret", "name")
  );
}

/** The reference implementation names its volume after the binding's UID, which a restore changes. */
function isFromReference(volume: Item, { identity, occupants }: Newcomer): boolean {
  const name = textAt(volume, "name") ?? "";
  if (!/^servicebinding-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(name)) return false;
  return name === `${REFERENCE_VOLUME}${identity.uid}` || occupants.some((mount) => mount.name === name);
}

/** Service Binding Operator leaves no mark on a workload, so only the exact shape of its work is taken. */
function isFromOperator(volume: Item, { projection, identity, occupants }: Newcomer): boolean {
  const secret = textAt(volume, "secret", "secretName");
  if (volume.name !== projection.directory || !secret || fieldAt(volume, "secret", "items")) return false;
  return (
    occupants.some((mount) => mount.name === volume.name && Object.keys(mount).length === 2) &&
    (secret === projection.secret ||
      OPERATOR_SECRET.test(secret) ||
      (identity.finalizers ?? []).includes(OPERATOR_FINALIZER))
  );
}

/** Finds what the reference implementation, Service Binding Operator, or svcbind with a lost record left. */
export function findLeftovers(
  workload: KubeObject,
  mapping: Mapping,
  containers: readonly Container[],
  newcomer: Newcomer,
): Leftovers {
  const { items } = newcomer;
  const leftovers: Leftovers = { items: new Set(), annotations: [] };
  const successors = new Map(items.env.map((item) => [item.name, item]));
  const seen = new Set<unknown>();
  for (const volume of itemsAt(workload, mapping.volumes)) {
    const isOurs = volume.name === items.volumeName;
    const uid = isFromReference(volume, newcomer) && String(volume.name).slice(REFERENCE_VOLUME.length);
    const holdsOurFiles = volume.name === filesVolumeName(items.volumeName);
    if (!isOurs && !holdsOurFiles && !uid && !isFromOperator(volume, newcomer)) continue;
    leftovers.items.add(volume);
    // No binding has left more than a few volumes, and each costs a look at every variable.
    if (seen.has(volume.name) || seen.add(volume.name).size > MOST_VOLUMES) continue;

    const isItsVariable = (item: Item, index: number): boolean => {
      if (uid && textAt(item, "valueFrom", "fieldRef", "fieldPath")?.endsWith(`-${uid}']`)) return true;
      // With the record and its copy both lost, our root is known by its place.
      if (isOurs && index === 0 && isAsWritten(item, rootItem())) return true;
      // Other variables that read the same Secret are the user's.
      const successor = successors.get(item.name);
      if (!successor) return false;
      const secret = textAt(item, "valueFrom", "secretKeyRef", "name");
      return secret ? secret === secretOf(volume) : isOurs && isAsWritten(item, successor);
    };
    for (const { env, envFrom, volumeMounts } of containers) {
      const mounts = itemsAt(workload, volumeMounts).filter(({ name }) => name === volume.name);
      const isBound = mounts.length > 0 && !holdsOurFiles;
      const variables = isBound ? itemsAt(workload, env).filter(isItsVariable) : [];
      const sources = isBound && isOurs && items.envFrom ? itemsAt(workload, envFrom) : [];
      const ourSources = sources.filter((item) => isAsWritten(item, items.envFrom));
      for (const item of [...mounts, ...variables, ...ourSources]) leftovers.items.add(item);
    }

    if (!uid) continue;
    const key = (topic: string): string => `${REFERENCE_ANNOTATION}${topic}-${uid}`;
    const { annotations = OWN_ANNOTATIONS } = mapping;
    leftovers.annotations.push([...OWN_ANNOTATIONS, key("mapping")]);
    for (const topic of ["secret", "type", "provider"])
      leftovers.annotations.push([...annotations, key(topic)]);
  }
  return leftovers;
}
