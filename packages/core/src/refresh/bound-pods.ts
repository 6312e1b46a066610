import { Buckets, type CollectionSpec, type KubeObject, type ObjectMeta } from "@svcbind/kube";
import { REFRESHED_ANNOTATION } from "../api/names.js";
import { RECORD_PREFIX, recordsIn } from "../projection/record.js";

export const podKey = ({ metadata }: KubeObject): string => `${metadata.namespace}/${metadata.name}`;

/** Of all the cluster's Pods, only those that may run and that carry a record, and of those only what is needed. */
export const BOUND_PODS: NonNullable<CollectionSpec["subset"]> = {
  name: "bound",
  fieldSelector: "status.phase!=Succeeded,status.phase!=Failed",
  pick({ name, namespace, uid, resourceVersion, creationTimestamp, annotations = {} }: ObjectMeta) {
    const records = Object.entries(annotations).filter(([key]) => key.startsWith(RECORD_PREFIX));
    if (records.length === 0) return undefined;
    const refreshed = annotations[REFRESHED_ANNOTATION];
    const kept = { ...Object.fromEntries(records), ...(refreshed && { [REFRESHED_ANNOTATION]: refreshed }) };
    return { name, namespace, uid, resourceVersion, creationTimestamp, annotations: kept };
  },
};

/** Names what a Pod mounts: one Secret, through one binding. `bindingId` has the namespace. */
export const mountOf = (bindingId: string, secret: string): string => `${bindingId} ${secret}`;

export function mountsOf({ metadata }: KubeObject): string[] {
  const entries = recordsIn(metadata.annotations).flatMap(({ bindings }) => bindings);
  return entries.map(({ binding, secret }) => mountOf(`${metadata.namespace}/${binding}`, secret));
}

/** Leads from a mount to the keys of the Pods that have it. */
export class PodIndex {
  readonly #pods = new Buckets<string>();

  update(pod: KubeObject | undefined, previous: KubeObject | undefined): void {
    if (previous) for (const mount of mountsOf(previous)) this.#pods.delete(mount, podKey(previous));
    if (pod) for (const mount of mountsOf(pod)) this.#pods.add(mount, podKey(pod));
  }

  mounting(mount: string): Iterable<string> {
    return this.#pods.get(mount) ?? [];
  }
}
