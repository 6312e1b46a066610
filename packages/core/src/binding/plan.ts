import { isDeepStrictEqual } from "node:util";
import {
  byAge,
  compareText,
  groupKind,
  textAt,
  type KubeObject,
  type PatchOperation,
  type Reader,
  type TypeRef,
} from "@svcbind/kube";
import { PODSPECABLE } from "../mapping/mapping.js";
import { builtInMapping, findMapping, type FoundMapping, type MappingOptions } from "../mapping/sources.js";
import { asProblem, isProblem, problemOf, type Problem } from "../problem.js";
import { jsonPatch } from "../projection/patch.js";
import { prefixOf } from "../projection/env-from.js";
import { project, type Claim, type Projected } from "../projection/project.js";
import { readLayout, readRecord, type BindingRecord, type RecordEntry } from "../projection/record.js";
import { settle } from "../projection/settle.js";
import { unproject } from "../projection/unproject.js";
import { outcomeOf, type BindingOutcome } from "./outcome.js";
import { formsOf, type RequestForms } from "./request-forms.js";
import { resolveBinding, type ResolvedBinding } from "./resolve.js";

export interface Plan {
  /** The workload as it should be. */
  workload: KubeObject;
  /** Empty if it is so already. It does not carry the resourceVersion, and fits no other version. */
  patch: PatchOperation[];
  /** By `bindingKey`, for each binding that was given. */
  outcomes: Map<string, BindingOutcome>;
  record: BindingRecord | undefined;
  /** Recorded bindings that were not given, and that the plan unbinds. */
  removed: string[];
  /** Bindings whose entry in the record the plan adds, alters or removes. */
  changed: string[];
  /** Why the workload cannot be planned at all, and is left alone. */
  problem?: Problem;
}

/** All that a plan needs from the cluster. */
export interface PlanInputs {
  /** The oldest first. */
  bindings: ResolvedBinding[];
  mapping: FoundMapping & { problem?: Problem };
}

export interface PlanOptions {
  /** Whether to leave a recorded binding that was not given. A view that may be stale says yes. Default: no. */
  keep?: (key: string) => boolean;
  /** Bindings to leave as they are recorded, and the problem to give each. */
  held?: ReadonlyMap<string, Problem>;
  /** Bindings that take each variable as the workload gives it up, although it still sets others of theirs. */
  takingOver?: ReadonlySet<string>;
}

/** Kinds whose pod template is fixed at creation. */
export function isImmutable(type: TypeRef): boolean {
  return ["Job.batch", "Pod"].includes(groupKind(type));
}

/** The order in which bindings win a clash. */
export function byPrecedence(a: ResolvedBinding, b: ResolvedBinding): number {
  return byAge(a.binding, b.binding) || compareText(b.key, a.key);
}

export async function gatherInputs(
  workload: KubeObject,
  bindings: readonly KubeObject[],
  reader: Reader,
  options: MappingOptions = {},
): Promise<PlanInputs> {
  const resolved: ResolvedBinding[] = [];
  for (const binding of bindings) resolved.push(await resolveBinding(binding, reader));
  resolved.sort(byPrecedence);

  const { apiVersion, kind, metadata } = workload;
  let fallback = PODSPECABLE;
  try {
    const resource = await reader.resource({ apiVersion, kind }, metadata.namespace);
    fallback = builtInMapping(resource) ?? fallback;
    return { bindings: resolved, mapping: await findMapping(resource, reader, options) };
  } catch (error) {
    return { bindings: resolved, mapping: { mapping: fallback, isGuess: true, problem: asProblem(error) } };
  }
}

function leftAlone(
  workload: KubeObject,
  inputs: PlanInputs,
  outcomeFor: (key: string) => BindingOutcome,
): Plan {
  const outcomes = new Map(inputs.bindings.map(({ key }) => [key, outcomeFor(key)]));
  return { workload, patch: [], outcomes, record: undefined, removed: [], changed: [] };
}

function entriesOf(record: BindingRecord | undefined): Map<string, RecordEntry> {
  return new Map(record?.bindings.map((entry) => [entry.binding, entry]));
}

/** Whether the patch reaches beyond the workload's own metadata. */
const replacesPods = (patch: PatchOperation[]): boolean =>
  patch.some(({ path }) => !path.startsWith("/metadata/"));

/** What a Job or Pod must have to count as bound. The service's revision and its entries move on without it. */
function essenceOf(entry: RecordEntry | undefined): unknown {
  if (!entry) return undefined;
  const env = entry.env?.filter(({ optional }) => !optional) ?? [];
  return { ...entry, env, envFrom: prefixOf(entry), revision: "", skipped: [] };
}

function rebind(workload: KubeObject, inputs: PlanInputs, { keep, held, takingOver }: PlanOptions): Plan {
  const found = inputs.mapping;
  const mapping = (found.isGuess ? readLayout(workload)?.mapping : undefined) ?? found.mapping;
  const before = entriesOf(readRecord(workload, mapping));
  const given = new Set(inputs.bindings.map(({ key }) => key));
  const strays = [...before.values()].filter(({ binding }) => !given.has(binding));
  const kept = new Set(strays.filter(({ binding }) => keep?.(binding) || held?.has(binding)));

  const problems = new Map<string, Problem>();
  const claims = inputs.bindings.map(({ key, request, restartsOnChange }): Claim & Partial<RequestForms> => {
    const previous = before.get(key);
    const wanted = isProblem(request) ? request : (found.problem ?? held?.get(key) ?? request);
    if (isProblem(wanted)) problems.set(key, wanted);
    const forms = isProblem(wanted) ? undefined : formsOf(wanted, restartsOnChange, mapping, previous);
    return { previous, isTakingOver: takingOver?.has(key), ...forms };
  });

  const unbound = unproject(workload, mapping);
  const projectAs = (form: keyof RequestForms): Projected & Pick<Plan, "patch"> => {
    const stay = [...kept].map((previous) => ({ previous }));
    const wanted = claims.map((claim) => ({ ...claim, wanted: claim[form] }));
    const result = project(unbound, [...stay, ...wanted], mapping, workload);
    settle(result, workload);
    return { ...result, patch: jsonPatch(workload, result.workload) };
  };
  const sparing = projectAs("sparing");
  const spares = claims.some((claim) => claim.sparing !== claim.full);
  const projected = spares && replacesPods(sparing.patch) ? projectAs("full") : sparing;

  const after = entriesOf(projected.record);
  const outcomes = new Map(
    inputs.bindings.map((resolved) => {
      const problem = problems.get(resolved.key) ?? projected.failures.get(resolved.key);
      const fate = { problem, entry: after.get(resolved.key), hidden: projected.hidden.get(resolved.key) };
      return [resolved.key, outcomeOf(resolved, fate, unbound, mapping)];
    }),
  );
  // An object with no resourceVersion is being created, or comes from a file.
  if (isImmutable(workload) && workload.metadata.resourceVersion) {
    return leftAlone(workload, inputs, (key) => {
      if (isOver(workload)) return {};
      const { awaitsRotation: _, ...outcome } = outcomes.get(key) ?? {};
      const isSame = isDeepStrictEqual(essenceOf(before.get(key)), essenceOf(after.get(key)));
      return outcome.problem || isSame ? outcome : { problem: immutability(workload) };
    });
  }
  const keys = [...new Set([...before.keys(), ...given])];
  return {
    workload: projected.workload,
    patch: projected.patch,
    outcomes,
    record: projected.record,
    removed: strays.filter((entry) => !kept.has(entry)).map(({ binding }) => binding),
    changed: keys.filter((key) => !isDeepStrictEqual(before.get(key), after.get(key))),
  };
}

/** A Pod that has ended, or is going, says nothing about a binding that selects it. */
function isOver(workload: KubeObject): boolean {
  const hasEnded = ["Succeeded", "Failed"].includes(textAt(workload, "status", "phase") ?? "");
  return groupKind(workload) === "Pod" && (hasEnded || workload.metadata.deletionTimestamp !== undefined);
}

function immutability({ kind, metadata }: KubeObject): Problem {
  const isReplaced = kind === "Pod" && metadata.ownerReferences?.some(({ controller }) => controller);
  const fix = isReplaced
    ? "run the webhook, and delete the Pod, so that its owner makes one that is bound"
    : "run the webhook, and create it after the binding's service is available";
  return problemOf("WorkloadImmutable", `a ${kind} cannot be changed once it exists`, fix);
}

/** A Deployment answers a change in one of its ReplicaSets by making another, without end. */
function ownership(workload: KubeObject): Problem | undefined {
  const owner = workload.metadata.ownerReferences?.find(({ controller }) => controller);
  if (!owner || groupKind(workload) !== "ReplicaSet.apps") return undefined;
  return problemOf("WorkloadOwned", `it belongs to ${owner.kind} "${owner.name}"`, "bind that instead");
}

/** Decides all of a workload's bindings at once, so that it rolls out once. */
export function planFrom(workload: KubeObject, inputs: PlanInputs, options: PlanOptions = {}): Plan {
  const owned = ownership(workload);
  if (owned) return leftAlone(workload, inputs, () => ({ problem: owned }));
  try {
    return rebind(workload, inputs, options);
  } catch (error) {
    const problem = asProblem(error);
    return { ...leftAlone(workload, inputs, () => ({ problem })), problem };
  }
}

/** `bindings` are those that target the workload, in any order. Throws only what should be retried. */
export async function planWorkload(
  workload: KubeObject,
  bindings: readonly KubeObject[],
  reader: Reader,
  options: MappingOptions & PlanOptions = {},
): Promise<Plan> {
  return planFrom(workload, await gatherInputs(workload, bindings, reader, options), options);
}
