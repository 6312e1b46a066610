import { isObserved, pause, textAt, type KubeObject, type Reader } from "@svcbind/kube";
import { bindingKindOf } from "../api/service-binding.js";
import type { BindingOutcome } from "../binding/outcome.js";
import { hasLostService, resolveBinding, type ResolvedBinding } from "../binding/resolve.js";
import { bindingStatus } from "../binding/status.js";
import type { Target } from "../binding/target.js";
import { asProblem, isProblem } from "../problem.js";
import type { Context } from "./context.js";
import type { Tracked } from "./ledger.js";
import { stampOf } from "./workload-step.js";

const MANY_WORKLOADS = 100;
const REST_MS_PER_WORKLOAD = 0.1;

/** A binding that has nothing to project needs no workload, unless it has lost a service that workloads may mount. */
async function workloadNames(resolved: ResolvedBinding, target: Target, reader: Reader): Promise<string[]> {
  const { name, selector, ...type } = target;
  const isAtRisk = hasLostService(resolved) && textAt(resolved.binding, "status", "binding", "name");
  if (isProblem(resolved.request) && !isAtRisk) return [];
  if (!selector) return name ? [name] : [];
  try {
    const workloads = await reader.list(type, resolved.binding.metadata.namespace, selector);
    return workloads.map(({ metadata }) => metadata.name);
  } catch (error) {
    const problem = asProblem(error);
    if (!isAtRisk) resolved.request = problem;
    return [];
  }
}

/** Fetches a new binding's workload while its service is fetched. The workload's own pass reports any failure. */
async function preload(
  binding: KubeObject,
  { apiVersion, kind, name }: Target,
  reader: Reader,
  { ledger, sweep }: Context,
): Promise<void> {
  const { namespace = "" } = binding.metadata;
  if (!name || isObserved(binding)) return;
  const ref = { apiVersion, kind, namespace, name };
  if (sweep.watches(ref, namespace) && !ledger.find(ref)) await reader.get(ref).catch(() => {});
}

/** Queues the workloads that have not yet seen this binding as it is, and writes its status once all have. */
export async function reconcileBinding(id: string, reader: Reader, context: Context): Promise<void> {
  const { runtime, index, ledger, sweep, workloads } = context;
  const namespace = id.slice(0, id.indexOf("/"));
  const key = id.slice(namespace.length + 1);
  const indexed = index.get(namespace, key);
  if (!indexed) {
    ledger.awaitOutcomes(id, []);
    for (const tracked of ledger.workloadsOf(id)) workloads.add(tracked.key);
    return;
  }

  const { binding, target } = indexed;
  const type = { apiVersion: target.apiVersion, kind: target.kind };
  const [resolved] = await Promise.all([
    resolveBinding(binding, reader),
    preload(binding, target, reader, context),
  ]);
  const stamp = stampOf(resolved);
  const names = await workloadNames(resolved, target, reader);
  if (!isProblem(resolved.request)) sweep.include(type, namespace);

  const outcomes = new Map<string, BindingOutcome>();
  const awaited: Tracked[] = [];
  for (const name of names) {
    const ref = { ...type, namespace, name };
    const outcome = ledger.find(ref)?.outcomes.get(key);
    if (outcome?.stamp === stamp) outcomes.set(name, outcome);
    else awaited.push(ledger.track(ref));
  }
  ledger.awaitOutcomes(id, awaited);
  for (const tracked of [...awaited, ...ledger.workloadsOf(id)]) {
    if (tracked.outcomes.get(key)?.stamp !== stamp) workloads.add(tracked.key);
  }

  if (awaited.length === 0 && index.get(namespace, key) === indexed) {
    await runtime.writeStatus(bindingKindOf(binding), binding, bindingStatus(resolved, outcomes, new Date()));
  }
  // Each change of a selected workload brings a pass over all of them. A rest lets changes gather, so the cost stays linear.
  if (names.length > MANY_WORKLOADS) await pause(names.length * REST_MS_PER_WORKLOAD, runtime.signal);
}
