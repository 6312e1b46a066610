import {
  backoff,
  describeRef,
  hasStatus,
  lastOtherWriter,
  shortHash,
  type KubeObject,
  type PatchOperation,
  type Resource,
} from "@svcbind/kube";
import { isImmutable, planFrom, type Plan, type PlanInputs } from "../binding/plan.js";
import type { Problem } from "../problem.js";
import { formatRecord } from "../projection/record.js";
import { confirmRemovals } from "./confirm-removals.js";
import type { Context } from "./context.js";
import type { Tracked } from "./ledger.js";
import { ownsTooMuch } from "./field-ownership.js";
import { trimOwnership } from "./patch-workload.js";
import { failAll, WorkloadWriter, type Written } from "./workload-writer.js";

const FIRST_RETRY_MS = 500;
const MAX_RETRY_MS = 20_000;
const REMEMBER_MS = 60_000;
const SETBACKS_BEFORE_REPORT = 3;

export interface Subject {
  tracked: Tracked;
  resource: Resource;
  workload: KubeObject;
}

export interface Convergence {
  /** Undefined while it is too early to say how the bindings fare. */
  plan: Plan | undefined;
  /** When to try again, though nothing that we watch may change. */
  retryInMs?: number | undefined;
  /** The server's answer, if planning from it was seen to change nothing. */
  settled?: KubeObject;
}

const hashOf = ({ record }: Plan): string => (record ? shortHash(formatRecord(record)) : "");

/** Kubernetes records who set a field but not who removed one, so the last other writer is only the likeliest. */
function contested(workload: KubeObject): Problem {
  const writer = lastOtherWriter(workload);
  const owner = workload.metadata.ownerReferences?.find(({ controller }) => controller);
  const suspect = writer ? `, probably the field manager ${JSON.stringify(writer)},` : "";
  const source = owner ? `its owner ${describeRef(owner)}` : "the resource that the workload is made from";
  const message = `another writer${suspect} keeps undoing the projection, so repairs are slowing down; bind ${source}, or have the writer ignore the added fields`;
  return { reason: "ProjectionContested", message };
}

function dropped({ path }: PatchOperation): Problem {
  const message = `the API server does not keep what is written at ${path}; check the kind's schema, its mapping, and admission webhooks`;
  return { reason: "ProjectionDropped", message };
}

async function disown({ resource, workload }: Subject, { runtime }: Context): Promise<void> {
  if (isImmutable(workload) || !ownsTooMuch(workload)) return;
  try {
    const live = await runtime.client.get(resource, workload.metadata);
    runtime.cache.observe(await trimOwnership(runtime.client, resource, live));
  } catch (error) {
    // The bindings are in place all the same, and the workload's next change brings another try.
    if (!hasStatus(error, 400, 403, 404, 409, 422)) throw error;
  }
}

/** Brings one workload in line with its bindings, as far as the server and its other writers allow. */
export async function converge(subject: Subject, inputs: PlanInputs, context: Context): Promise<Convergence> {
  const { tracked, resource, workload } = subject;
  const { runtime, repairs } = context;

  let plan = planFrom(workload, inputs);
  const { confirmed, isInDoubt } = await confirmRemovals(plan.removed, workload, context);
  const keep = (key: string): boolean => !confirmed.has(key);
  const replan = (held?: Written["held"], from = workload): Plan => planFrom(from, inputs, { keep, held });
  if (plan.removed.some(keep)) plan = replan();
  const later = backoff(tracked.setbacks + 1, FIRST_RETRY_MS, MAX_RETRY_MS);
  const retryInMs = isInDoubt ? later : undefined;

  if (plan.problem) {
    runtime.log.warn({ key: tracked.key, reason: plan.problem.reason }, plan.problem.message);
    return { plan };
  }
  if (plan.patch.length === 0) {
    tracked.settledRecord = hashOf(plan);
    tracked.dropped = undefined;
    // The process may have died between the two patches, or the owner may have turned to server-side apply since.
    await disown(subject, context);
    return { plan, retryInMs };
  }

  const isRepair = hashOf(plan) === tracked.settledRecord;
  const wait = isRepair ? repairs.delay(tracked.key) : 0;
  if (wait > 0) {
    const problem = tracked.dropped ?? contested(workload);
    // With no binding left, there is no status to say it in.
    if (plan.outcomes.size === 0)
      runtime.log.warn({ key: tracked.key, reason: problem.reason }, problem.message);
    return { plan: failAll(plan, problem), retryInMs: wait };
  }

  const writer = new WorkloadWriter(
    runtime.client,
    resource,
    workload,
    tracked.setbacks >= SETBACKS_BEFORE_REPORT,
  );
  const { plan: sent, answer, refusal, held } = await writer.write(plan, replan);
  if (refusal) runtime.log[tracked.setbacks === 0 ? "warn" : "debug"]({ key: tracked.key }, refusal.message);
  if (!answer) return { plan: sent, retryInMs: later };

  runtime.log.debug({ key: tracked.key, bindings: sent.changed }, isRepair ? "repaired" : "patched");
  runtime.cache.observe(answer);
  if (isRepair) repairs.record(tracked.key);
  tracked.settledRecord = hashOf(sent);
  tracked.keepUntil = Date.now() + repairs.delay(tracked.key) + REMEMBER_MS;
  const [lost] = replan(held, answer).patch;
  tracked.dropped = lost && dropped(lost);
  // A webhook whose view is a moment old does this too. If it lasts, the repairs back off and report it.
  if (lost) return { plan: undefined, retryInMs: FIRST_RETRY_MS };
  await disown({ ...subject, workload: answer }, context);
  if (refusal) return { plan: sent, retryInMs: later };
  return { plan: sent, retryInMs, settled: answer };
}
