import { hasStatus, type KubeObject, type Reader, type Resource } from "@svcbind/kube";
import type { BindingOutcome } from "../binding/outcome.js";
import { gatherInputs, planFrom } from "../binding/plan.js";
import { resolveBinding } from "../binding/resolve.js";
import { WORKLOAD_NOT_FOUND } from "../binding/status.js";
import { targetOf } from "../binding/target.js";
import { isProblem, type Problem } from "../problem.js";
import { confirmRemovals } from "./confirm-removals.js";
import type { Context } from "./context.js";
import type { Tracked } from "./ledger.js";
import { knownBindings, locate, type Subject } from "./locate-workload.js";
import { trimOwnership } from "./patch-workload.js";
import { withSeen } from "./restore-grace.js";
import { conclude, decide, flapsForMs, planFor, stampOf, stateOf } from "./workload-step.js";
import type { Observed, StampedOutcome } from "./workload-step.js";
import { WorkloadWriter } from "./workload-writer.js";

const SETBACKS_BEFORE_REPORT = 3;

/** The next pass reads nothing, which lets go of the cache. */
function release(tracked: Tracked, { ledger, repairs, workloads }: Context): void {
  const wait = (tracked.memory.keepUntil ?? 0) - Date.now();
  if (wait > 0) return workloads.addAfter(tracked.key, wait);
  ledger.forget(tracked);
  repairs.forget(tracked.key);
  workloads.add(tracked.key);
}

async function reportAbsence(
  tracked: Tracked,
  problem: Problem | undefined,
  reader: Reader,
  context: Context,
): Promise<void> {
  const isGone = !problem || problem.reason === "KindNotFound";
  const outcome: BindingOutcome = problem ? { problem } : WORKLOAD_NOT_FOUND;
  const outcomes = new Map<string, StampedOutcome>();
  for (const binding of knownBindings(tracked, context)) {
    if (isGone && !targetOf(binding).name) continue;
    const resolved = await resolveBinding(binding, reader);
    outcomes.set(resolved.key, { ...outcome, stamp: stampOf(resolved) });
  }
  tracked.memory = { ...tracked.memory, settledState: undefined };
  context.ledger.publish(tracked, outcomes);
  // One that cannot be read may still need unbinding, so it stays until it can.
  if (isGone && outcomes.size === 0 && !tracked.isRequested) release(tracked, context);
}

async function giveUpFields(resource: Resource, workload: KubeObject, { runtime }: Context): Promise<void> {
  try {
    const live = await runtime.client.get(resource, workload.metadata);
    runtime.cache.observe(await trimOwnership(runtime.client, resource, live));
  } catch (error) {
    // The bindings are in place all the same, and the workload's next change brings another try.
    if (!hasStatus(error, 400, 403, 404, 409, 422)) throw error;
  }
}

/** Reads, asks workload-step.ts what to do, and does it. */
async function bind(
  tracked: Tracked,
  { resource, workload }: Subject,
  reader: Reader,
  context: Context,
): Promise<void> {
  const { runtime, index, ledger, options, repairs, restoreGrace, workloads } = context;
  const { key, memory } = tracked;
  const inputs = await gatherInputs(workload, index.targeting(workload), reader, options);
  tracked.memory = { ...memory, settledState: undefined };
  const seen = withSeen(
    tracked.seen,
    workload,
    inputs.bindings.map((each) => each.key),
    restoreGrace,
  );
  tracked.seen = seen;
  if (memory.settledState && memory.settledState === stateOf(workload, inputs)) return;

  const proposal = planFrom(workload, inputs);
  const graceMs = seen.graceEndsAt - Date.now();
  const mayYetArrive = (binding: string): boolean => graceMs > 0 && !seen.keys.has(binding);
  const { confirmed, isInDoubt, isWaiting } = await confirmRemovals(
    proposal.removed,
    workload,
    mayYetArrive,
    context,
  );
  if (isWaiting) workloads.addAfter(key, graceMs);
  const observe = (): Observed => ({
    workload,
    inputs,
    memory,
    confirmedRemovals: confirmed,
    isInDoubt,
    repairWaitMs: repairs.delay(key),
    now: Date.now(),
  });
  let step = decide(observe(), confirmed.size === proposal.removed.length ? proposal : planFor(observe()));

  if (step.action === "patch") {
    const writer = new WorkloadWriter(
      runtime.client,
      resource,
      workload,
      memory.setbacks >= SETBACKS_BEFORE_REPORT,
    );
    const written = await writer.write(step.plan, (held) => planFor(observe(), held));
    if (written.answer) {
      runtime.log.debug({ key, bindings: written.plan.changed }, step.isRepair ? "repaired" : "patched");
      runtime.cache.observe(written.answer);
      if (step.isRepair) repairs.record(key);
    }
    step = conclude(observe(), written);
  }

  const { outcomes, wakeInMs, warning } = step;
  if (warning) runtime.log.warn({ key, reason: warning.reason }, warning.message);
  if (step.trimsOwnership) await giveUpFields(resource, workload, context);
  tracked.memory = step.memory;
  if (wakeInMs !== undefined) workloads.addAfter(key, wakeInMs);
  if (outcomes) ledger.publish(tracked, outcomes);
  if (outcomes?.size === 0 && wakeInMs === undefined && !tracked.isRequested) release(tracked, context);
}

export async function reconcileWorkload(key: string, reader: Reader, context: Context): Promise<void> {
  const tracked = context.ledger.get(key);
  if (!tracked) return;
  tracked.isRequested = false;
  const found = await locate(tracked, reader, context);
  if (!found || isProblem(found)) return reportAbsence(tracked, found, reader, context);
  try {
    await bind(tracked, found, reader, context);
    const flapMs = flapsForMs(tracked.memory, Date.now());
    if (flapMs > 0) context.workloads.addAfter(key, flapMs);
  } catch (error) {
    if (!hasStatus(error, 404, 409))
      tracked.memory = { ...tracked.memory, setbacks: tracked.memory.setbacks + 1 };
    throw error;
  }
}
