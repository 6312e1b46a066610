import { isDeepStrictEqual } from "node:util";
import { lastOtherWriter } from "@svcbind/conventions";
import { backoff, describeRef, shortHash, type KubeObject, type PatchOperation } from "@svcbind/kube";
import type { BindingOutcome } from "../binding/outcome.js";
import { isImmutable, planFrom, type Plan, type PlanInputs } from "../binding/plan.js";
import type { ResolvedBinding } from "../binding/resolve.js";
import { problemOf, type Problem } from "../problem.js";
import { formatRecord } from "../projection/record.js";
import { isCustomKind } from "../projection/replaced-lists.js";
import { ownsTooMuch } from "./field-ownership.js";

// What a pass over one workload decides. Nothing here reads or writes: reconcile-workload.ts does that.

const FIRST_RETRY_MS = 500;
const MAX_RETRY_MS = 20_000;
const REMEMBER_MS = 60_000;
/** Longer than delivery tools wait between two attempts to undo what they take for drift. */
export const FLAP_MS = 15 * 60_000;

/** What one pass leaves for the next. None of it needs to survive a restart. */
export interface Memory {
  /** Passes in a row that could not finish. */
  readonly setbacks: number;
  /** A hash of the record that the workload last had in good order. Having to write that again is a repair. */
  readonly settledRecord?: string | undefined;
  /** A hash of the version that the last pass wrote, and of its inputs, if they left nothing to do. */
  readonly settledState?: string | undefined;
  /** What the server did not keep of the last patch. */
  readonly dropped?: Problem | undefined;
  /** Until then the workload is remembered even with no binding, in case somebody keeps putting a projection back. */
  readonly keepUntil?: number | undefined;
  /** The last repair of a list that an apply replaces whole, and whether it followed another one within `FLAP_MS`. */
  readonly lastRepair?: { at: number; isFlap: boolean } | undefined;
}

/** An outcome, and the state of the binding that it is true of. */
export interface StampedOutcome extends BindingOutcome {
  stamp: string;
}

export interface Observed {
  workload: KubeObject;
  inputs: PlanInputs;
  memory: Memory;
  /** Recorded bindings that the API server itself says have no claim on the workload. All others stay. */
  confirmedRemovals: ReadonlySet<string>;
  /** The cache and the server disagree about a recorded binding, or the server would not say. */
  isInDoubt: boolean;
  /** How long a repair must wait, because earlier ones were undone. */
  repairWaitMs: number;
  now: number;
}

/** What became of a patch. */
export interface Written {
  /** What was sent in the end. */
  plan: Plan;
  /** The server's answer, if it took a patch. */
  answer?: KubeObject;
  /** The server's first refusal, if it made one. */
  refusal?: Problem;
  /** Bindings that were left as they were, because the server refuses what they ask. */
  held: Map<string, Problem>;
}

export interface Patch {
  action: "patch";
  plan: Plan;
  isRepair: boolean;
}

/** The end of a pass. */
export interface Rest {
  action: "rest";
  /** By `bindingKey`. Undefined while it is too early to say how the bindings fare. */
  outcomes: Map<string, StampedOutcome> | undefined;
  memory: Memory;
  /** When to try again, though nothing that we watch may change. */
  wakeInMs: number | undefined;
  /** For the log, where no status would say it. */
  warning: Problem | undefined;
  /** Whether to give up fields that would conflict with the owner's server-side apply. */
  trimsOwnership: boolean;
}

export function stampOf({ binding, request }: ResolvedBinding): string {
  return shortHash(JSON.stringify([binding.metadata.uid, binding.metadata.generation, request]));
}

/** Stands for everything that a plan depends on. */
export function stateOf({ apiVersion, metadata }: KubeObject, { bindings, mapping }: PlanInputs): string {
  const wishes = bindings.map((resolved) => [stampOf(resolved), resolved.restartsOnChange]);
  return shortHash(JSON.stringify([apiVersion, metadata.uid, metadata.resourceVersion, wishes, mapping]));
}

/** `plan`, with a problem for each binding that had none. */
export function failAll(plan: Plan, problem: Problem): Plan {
  const outcomes = [...plan.outcomes].map(([key, outcome]) => [key, { problem, ...outcome }] as const);
  return { ...plan, outcomes: new Map(outcomes) };
}

/** The plan that unbinds only what is confirmed, and leaves the `held` bindings as they are. */
export function planFor(observed: Observed, held?: Written["held"], workload = observed.workload): Plan {
  return planFrom(workload, observed.inputs, { keep: (key) => !observed.confirmedRemovals.has(key), held });
}

const hashOf = ({ record }: Plan): string => (record ? shortHash(formatRecord(record)) : "");
const contentOf = ({ metadata, status: _, ...fields }: KubeObject): unknown => [
  metadata.labels,
  metadata.annotations,
  fields,
];
const nextTry = ({ setbacks }: Memory): number => backoff(setbacks + 1, FIRST_RETRY_MS, MAX_RETRY_MS);
const mayTrim = (workload: KubeObject): boolean => !isImmutable(workload) && ownsTooMuch(workload);

/** Kubernetes records who set a field but not who removed one, so the last other writer is only the likeliest. */
function contested(workload: KubeObject, effect = ", so repairs are slowing down"): Problem {
  const writer = lastOtherWriter(workload);
  const owner = workload.metadata.ownerReferences?.find(({ controller }) => controller);
  const suspect = writer ? `, probably the field manager ${JSON.stringify(writer)},` : "";
  const source = owner ? `its owner ${describeRef(owner)}` : "the resource that the workload is made from";
  const lists = isCustomKind(workload) ? ", since an apply replaces a custom resource's lists whole" : "";
  return problemOf(
    "ProjectionContested",
    `another writer${suspect} keeps undoing the projection${effect}`,
    `run the webhook${lists}, or bind ${source}, or bind its Pods by label`,
  );
}

/** For how much longer the workload counts as flapping. A rival that backs off is never slowed down, yet must be named. */
export function flapsForMs({ lastRepair }: Memory, now: number): number {
  return lastRepair?.isFlap ? Math.max(0, lastRepair.at + FLAP_MS - now) : 0;
}

const hasSource = ({ record }: Plan): boolean =>
  record?.bindings.some(({ envFrom }) => envFrom !== undefined) ?? false;

/** A command undoes a source once for each release, but a controller never stops, and so the bindings fail. */
function withContestedSources(plan: Plan, workload: KubeObject): Plan {
  const writer = lastOtherWriter(workload) ?? "";
  if (/^(kubectl|helm$)/.test(writer)) return plan;
  const problem = problemOf(
    "ProjectionContested",
    `another writer, probably the field manager ${JSON.stringify(writer)}, keeps replacing envFrom, which holds the binding's source`,
    "bind through a mapper, which names its entries, or list the variables in spec.env",
  );
  const outcomes = new Map(plan.outcomes);
  for (const { binding, envFrom } of plan.record?.bindings ?? []) {
    const outcome = outcomes.get(binding);
    if (outcome && envFrom !== undefined) outcomes.set(binding, { problem, ...outcome });
  }
  return { ...plan, outcomes };
}

function afterWrite({ workload, memory, now }: Observed, plan: Plan): Memory["lastRepair"] {
  const { lastRepair, settledRecord } = memory;
  if (!(isCustomKind(workload) || hasSource(plan)) || hashOf(plan) !== settledRecord) return lastRepair;
  return { at: now, isFlap: lastRepair !== undefined && now - lastRepair.at < FLAP_MS };
}

function dropped({ path }: PatchOperation): Problem {
  const cause = `the API server does not keep what is written at ${path}`;
  return problemOf(
    "ProjectionDropped",
    cause,
    "check the kind's schema, its mapping, and admission webhooks",
  );
}

function stamped(
  { record, outcomes }: Plan,
  { bindings }: PlanInputs,
  remark: string | undefined,
): Map<string, StampedOutcome> {
  // A binding that is kept without targeting the workload needs a way back to it, for when it changes.
  const all = new Map<string, StampedOutcome>(
    record?.bindings.map(({ binding }) => [binding, { stamp: "" }]),
  );
  for (const resolved of bindings)
    all.set(resolved.key, {
      ...outcomes.get(resolved.key),
      ...(remark && { remark }),
      stamp: stampOf(resolved),
    });
  return all;
}

function rest(
  observed: Observed,
  plan: Plan | undefined,
  changes: Partial<Omit<Rest, "memory"> & { memory: Partial<Memory> }>,
): Rest {
  const { workload, memory, inputs, isInDoubt, now } = observed;
  const { wakeInMs = isInDoubt ? nextTry(memory) : undefined, warning, trimsOwnership = false } = changes;
  const setbacks = wakeInMs === undefined ? 0 : memory.setbacks + 1;
  const next = { ...memory, settledState: undefined, setbacks, ...changes.memory };
  const isFlapping = flapsForMs(next, now) > 0;
  const remark = isFlapping && isCustomKind(workload) ? contested(workload, "").message : undefined;
  const judged = plan && isFlapping && !remark ? withContestedSources(plan, workload) : plan;
  return {
    action: "rest",
    outcomes: judged && stamped(judged, inputs, remark),
    memory: next,
    wakeInMs,
    warning,
    trimsOwnership,
  };
}

/** The first step of a pass: whether to write `plan`, which must be the one that `planFor` would give. */
export function decide(observed: Observed, plan: Plan): Patch | Rest {
  const { workload, memory, repairWaitMs } = observed;
  if (plan.problem) return rest(observed, plan, { warning: plan.problem });
  if (plan.patch.length === 0) {
    // The process may have died between the two patches, or the owner may have turned to server-side apply since.
    const trimsOwnership = mayTrim(workload);
    return rest(observed, plan, {
      trimsOwnership,
      memory: { settledRecord: hashOf(plan), dropped: undefined },
    });
  }

  const isRepair = hashOf(plan) === memory.settledRecord;
  if (!isRepair || repairWaitMs === 0) return { action: "patch", plan, isRepair };
  const problem = memory.dropped ?? contested(workload);
  const warning = plan.outcomes.size === 0 ? problem : undefined;
  return rest(observed, failAll(plan, problem), { wakeInMs: repairWaitMs, warning });
}

/** The second step, once the server has answered. `observed.repairWaitMs` must count this write. */
export function conclude(observed: Observed, { plan, answer, refusal, held }: Written): Rest {
  const { memory, inputs, isInDoubt, repairWaitMs, now } = observed;
  const warning = memory.setbacks === 0 ? refusal : undefined;
  if (!answer) return rest(observed, plan, { wakeInMs: nextTry(memory), warning });

  // Planning again is a tenth of a binding's cost, and is needed only if the server changed something.
  const isAsSent = isDeepStrictEqual(contentOf(answer), contentOf(plan.workload));
  const [lost] = isAsSent ? [] : planFor(observed, held, answer).patch;
  const learned = {
    settledRecord: hashOf(plan),
    keepUntil: now + repairWaitMs + REMEMBER_MS,
    dropped: lost && dropped(lost),
    lastRepair: afterWrite(observed, plan),
  };
  // A webhook whose view is a moment old does this too. If it lasts, the repairs back off and report it.
  if (lost) return rest(observed, undefined, { wakeInMs: FIRST_RETRY_MS, warning, memory: learned });

  const trimsOwnership = mayTrim(answer);
  if (refusal)
    return rest(observed, plan, { wakeInMs: nextTry(memory), warning, trimsOwnership, memory: learned });
  // Our own patch wakes us. If its answer holds only bindings that we know, that pass has nothing to do.
  const isSettled =
    !isInDoubt &&
    inputs.bindings.length > 0 &&
    plan.record?.bindings.every(({ binding }) => plan.outcomes.has(binding)) !== false;
  const settledState = isSettled ? stateOf(answer, inputs) : undefined;
  return rest(observed, plan, { trimsOwnership, memory: { ...learned, settledState } });
}
