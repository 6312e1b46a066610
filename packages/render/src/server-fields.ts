import { textAt, timestamp, type KubeObject } from "@svcbind/kube";
import type { Kinds } from "./kinds.js";

/** Marks what stands in for a value that only a cluster can make up. No name or UID has a "%". */
const PLACEHOLDER = "%";
const NOT_YET_CREATED = timestamp(new Date("9999-01-01"));

/** Like `kubectl apply` of `later` over `earlier`: what the cluster keeps for itself stays. */
export function appliedOver(earlier: KubeObject, later: KubeObject): KubeObject {
  const kept = Object.entries(earlier.metadata).filter(([field]) =>
    ["uid", "resourceVersion", "generation", "creationTimestamp"].includes(field),
  );
  return {
    ...("status" in earlier && { status: earlier.status }),
    ...later,
    metadata: { ...Object.fromEntries(kept), ...later.metadata },
  };
}

/** Adds what the API server would, and controllers rely on. */
export function withServerFields(objects: readonly KubeObject[], kinds: Kinds): KubeObject[] {
  const areSomeLive = objects.some(({ metadata }) => metadata.creationTimestamp);
  return objects.map((object, index) => {
    const { managedFields: _, ...metadata } = object.metadata;
    metadata.name ||= `${textAt(metadata, "generateName")}${PLACEHOLDER}${index}`;
    // An object from a file would be younger than all that were exported from a cluster.
    if (areSomeLive) metadata.creationTimestamp ||= NOT_YET_CREATED;
    if (kinds.definitionOf(object)) metadata.generation ??= 1;
    // An output's owner reference is how a cycle through that Secret is found.
    if (kinds.mapperOf(object)) metadata.uid ||= `${PLACEHOLDER}${index}`;
    return { ...object, metadata };
  });
}

/** A made-up owner would have the garbage collector delete the Secret, were it applied. */
export function withoutPlaceholders(object: KubeObject): KubeObject {
  const { name, uid, creationTimestamp, ownerReferences = [], ...rest } = object.metadata;
  const owners = ownerReferences.filter((owner) => !owner.uid.startsWith(PLACEHOLDER));
  const metadata = {
    ...rest,
    ...(!name.includes(PLACEHOLDER) && { name }),
    ...(uid && !uid.startsWith(PLACEHOLDER) && { uid }),
    ...(creationTimestamp && creationTimestamp !== NOT_YET_CREATED && { creationTimestamp }),
    ...(owners.length > 0 && { ownerReferences: owners }),
  };
  return { ...object, metadata } as KubeObject;
}
