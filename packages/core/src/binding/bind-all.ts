import { groupKind, type KubeObject, type Reader } from "@svcbind/kube";
import type { MappingOptions } from "../mapping/sources.js";
import { asProblem, isProblem } from "../problem.js";
import { BindingIndex } from "./binding-index.js";
import type { BindingOutcome } from "./outcome.js";
import { planWorkload, type Plan } from "./plan.js";
import { resolveBinding } from "./resolve.js";
import { bindingStatus, WORKLOAD_NOT_FOUND } from "./status.js";
import { holdsOn, targetOf } from "./target.js";

export interface Bound {
  /** Each binding with its status, in the order given. */
  bindings: KubeObject[];
  /** Each workload that a binding names or selects, as bound. */
  workloads: KubeObject[];
}

/** The workloads that exist of those that a binding names or selects. Throws NotReady if their kind is unreadable. */
export async function findWorkloads(binding: KubeObject, reader: Reader): Promise<KubeObject[]> {
  const { name, selector, ...type } = targetOf(binding);
  const { namespace } = binding.metadata;
  if (selector) return reader.list(type, namespace, selector);
  const workload = name && (await reader.get({ ...type, namespace, name }));
  return workload ? [workload] : [];
}

/** What the controller would arrive at, given all the bindings there are. It writes nothing. */
export async function bindAll(
  bindings: readonly KubeObject[],
  reader: Reader,
  { now = new Date(), ...options }: MappingOptions & { now?: Date } = {},
): Promise<Bound> {
  const index = new BindingIndex();
  for (const binding of bindings) index.set(binding);

  const plans = new Map<string, Plan>();
  const planOf = async (workload: KubeObject): Promise<Plan> => {
    const { namespace = "", name } = workload.metadata;
    const id = `${namespace}/${groupKind(workload)}/${name}`;
    const keep = (key: string): boolean => {
      const other = index.get(namespace, key);
      return other !== undefined && holdsOn(other.binding, workload);
    };
    const plan =
      plans.get(id) ??
      (await planWorkload(workload, index.targeting(workload), reader, { ...options, keep }));
    plans.set(id, plan);
    return plan;
  };

  const decided: KubeObject[] = [];
  for (const binding of bindings) {
    if (binding.metadata.deletionTimestamp) {
      decided.push(binding);
      continue;
    }
    const resolved = await resolveBinding(binding, reader);
    const { name } = targetOf(binding);
    const outcomes = new Map<string, BindingOutcome>(name ? [[name, WORKLOAD_NOT_FOUND]] : []);
    try {
      for (const workload of await findWorkloads(binding, reader)) {
        outcomes.set(workload.metadata.name, (await planOf(workload)).outcomes.get(resolved.key) ?? {});
      }
    } catch (error) {
      const problem = asProblem(error);
      if (!isProblem(resolved.request)) resolved.request = problem;
    }
    decided.push({ ...binding, status: bindingStatus(resolved, outcomes, now) });
  }
  return { bindings: decided, workloads: [...plans.values()].map(({ workload }) => workload) };
}
