import { FIELD_MANAGER, PREFIX } from "@svcbind/conventions";
import { fieldAt, refOf, textAt, type KubeObject } from "@svcbind/kube";
import { keyOf } from "../inspection.js";

const NAMESPACES_ANNOTATION = `${PREFIX}/namespaces`;

const latest = (times: (string | undefined)[]): number =>
  Math.max(0, ...times.map((time) => Date.parse(time ?? "") || 0));

/** Whether the Lease's controller may serve the namespace. A shard's Lease lists its own. */
export function mayServe(lease: KubeObject, namespace: string | undefined): boolean {
  return lease.metadata.annotations?.[NAMESPACES_ANNOTATION]?.split(",").includes(namespace ?? "") ?? true;
}

export const holderOf = (lease: KubeObject): string | undefined => textAt(lease, "spec", "holderIdentity");

/** When its last holder gave it up, or must stop writing. */
export function endOfTerm(lease: KubeObject): number {
  const renewedAt = latest([textAt(lease, "spec", "renewTime")]);
  if (holderOf(lease)) return renewedAt + Number(fieldAt(lease, "spec", "leaseDurationSeconds")) * 1000;
  return Math.max(renewedAt, latest(lease.metadata.managedFields?.map(({ time }) => time) ?? []));
}

/** The caller's clock may be ahead, so a Lease that was renewed between two looks is held too. */
export function isHeld(lease: KubeObject, now: Date, renewals: Map<string, string | undefined>): boolean {
  const [key, renewal] = [keyOf(refOf(lease)), textAt(lease, "spec", "renewTime")];
  if (!renewals.has(key)) renewals.set(key, renewal);
  return holderOf(lease) !== undefined && (now.getTime() < endOfTerm(lease) || renewals.get(key) !== renewal);
}

/** When a controller last wrote the status of any of these. */
export function lastStatusWrite(objects: readonly KubeObject[]): number {
  let last = 0;
  for (const { metadata } of objects)
    for (const { manager, subresource, time } of metadata.managedFields ?? [])
      if (manager === FIELD_MANAGER && subresource === "status") last = Math.max(last, latest([time]));
  return last;
}
