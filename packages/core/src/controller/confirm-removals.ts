import { hasStatus, splitApiVersion, type KubeObject } from "@svcbind/kube";
import { BINDING_KINDS } from "../api/service-binding.js";
import { holdsOn } from "../binding/target.js";
import type { Context } from "./context.js";

export interface Removals {
  /** Bindings that the API server itself says have no claim on the workload. */
  confirmed: Set<string>;
  /** The cache and the server disagree, or the server would not say, so ask again later. */
  isInDoubt: boolean;
  /** An absent binding is kept, since it may be on its way. */
  isWaiting: boolean;
}

/** The cache may lack a binding that the webhook or the last leader has seen, so nothing is unbound on its word. */
export async function confirmRemovals(
  keys: readonly string[],
  workload: KubeObject,
  mayYetArrive: (key: string) => boolean,
  { runtime, index }: Context,
): Promise<Removals> {
  const { namespace = "" } = workload.metadata;
  const removals: Removals = { confirmed: new Set(), isInDoubt: false, isWaiting: false };
  for (const key of keys) {
    const cached = index.get(namespace, key);
    if (cached && holdsOn(cached.binding, workload)) continue;

    const group = key.slice(0, key.indexOf("/"));
    const kind = BINDING_KINDS.find(({ apiVersion }) => splitApiVersion(apiVersion).group === group);
    if (!kind) continue;
    try {
      const live = await runtime.client.find(kind, { namespace, name: key.slice(group.length + 1) });
      if (live && holdsOn(live, workload)) removals.isInDoubt = true;
      else if (!live && mayYetArrive(key)) removals.isWaiting = true;
      else removals.confirmed.add(key);
    } catch (error) {
      if (!hasStatus(error, 403)) throw error;
      removals.isInDoubt = true;
    }
  }
  return removals;
}
