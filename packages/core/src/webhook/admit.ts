import type { KubeObject, PatchOperation } from "@svcbind/kube";
import { byPrecedence, isImmutable, planFrom, type PlanInputs } from "../binding/plan.js";
import type { ResolvedBinding } from "../binding/resolve.js";
import { holdsOn } from "../binding/target.js";
import { PODSPECABLE } from "../mapping/mapping.js";
import type { FoundMapping } from "../mapping/sources.js";
import { isProblem } from "../problem.js";
import { jsonPatch } from "../projection/patch.js";
import {
  effectiveLayout,
  mayBeBound,
  projectionOf,
  readRecord,
  type RecordEntry,
} from "../projection/record.js";
import { bindingsTakingOver, withVariablesGivenBack } from "./handover.js";
import { isBuiltIn, type Prepared } from "./prepare.js";
import { hasPortableVariables, rejectionRisk } from "./rejection-risks.js";
import { mountedBindings, withStoredRecord } from "./stored-record.js";

/** What the webhook does to one workload. */
export interface Admission {
  patch: PatchOperation[];
  /** Why a workload that has bindings is left as it is. */
  whyUnchanged?: string;
}

/** A binding as the stored workload holds it. Changing it is left to the core, whose cache may be fresher. */
function asStored(resolved: ResolvedBinding, entry: RecordEntry): ResolvedBinding {
  const { containers } = isProblem(resolved.request) ? entry : resolved.request;
  return { ...resolved, request: { projection: projectionOf(entry), containers }, restartsOnChange: true };
}

const isProjectable = ({ resolved, isUsable }: Prepared): boolean =>
  isUsable && hasPortableVariables(resolved);

/** The bindings to project. `held` are those that the stored workload has. */
function bindingsFor(
  stored: KubeObject | undefined,
  held: readonly RecordEntry[],
  prepared: readonly Prepared[],
  takingOver: ReadonlySet<string>,
): ResolvedBinding[] {
  const entries = new Map(held.map((entry) => [entry.binding, entry]));
  return prepared.flatMap((each) => {
    const { resolved, target } = each;
    if (takingOver.has(resolved.key)) return [resolved];
    const entry = entries.get(resolved.key);
    if (entry) return [asStored(resolved, entry)];
    // If the stored workload lacks a binding that selects it, the API server may have refused that binding,
    // and a custom kind may forbid changes to its template. Adding it would then make every update fail.
    const isSafe = !stored || (target && isBuiltIn(target.resource) && !holdsOn(resolved.binding, stored));
    return isSafe && isProjectable(each) ? [resolved] : [];
  });
}

function mappingFor(workload: KubeObject, prepared: readonly Prepared[]): FoundMapping | undefined {
  // With no binding to tell the mapping, the one recorded on the stored workload replaces this guess.
  if (prepared.length === 0) return { mapping: PODSPECABLE, isGuess: true };
  return prepared.find(({ target }) => target?.resource.apiVersion === workload.apiVersion)?.mapping;
}

/**
 * What to do to a workload under admission, given the bindings that target it. `stored` is the object that an
 * update replaces. Throws NotReady where the workload cannot be understood.
 */
export function admit(
  workload: KubeObject,
  stored: KubeObject | undefined,
  prepared: readonly Prepared[],
): Admission {
  const isConcerned = prepared.length > 0 || (stored !== undefined && mayBeBound(stored));
  if (!isConcerned || workload.metadata.deletionTimestamp || (stored && isImmutable(workload)))
    return { patch: [] };
  const found = mappingFor(workload, prepared);
  if (!found) return { patch: [], whyUnchanged: `there is no usable mapping for ${workload.apiVersion}` };

  const mapping = stored ? effectiveLayout(stored, found.mapping).mapping : found.mapping;
  const held = stored && readRecord(stored, mapping);
  const inputsOf = (bindings: ResolvedBinding[]): PlanInputs => ({
    bindings: bindings.toSorted(byPrecedence),
    mapping: { ...found, mapping },
  });
  const merged = held ? withVariablesGivenBack(workload, held, mapping) : workload;
  const restored = stored ? withStoredRecord(merged, stored, mapping) : merged;
  const projectable = prepared.filter(isProjectable).map(({ resolved }) => resolved);
  const takingOver = stored
    ? bindingsTakingOver(restored, stored, held, inputsOf(projectable))
    : new Set<string>();
  const bindings = bindingsFor(stored, held?.bindings ?? [], prepared, takingOver);
  const mounted = held ? mountedBindings(workload, held, mapping) : [];
  if (bindings.length === 0 && mounted.length === 0 && restored === workload) return { patch: [] };

  // Our list of bindings may be stale, so whatever the update itself still records or mounts must stay.
  const recorded = readRecord(workload, mapping)?.bindings.map(({ binding }) => binding) ?? [];
  const kept = new Set([...recorded, ...mounted]);
  const plan = planFrom(restored, inputsOf(bindings), { keep: (key) => kept.has(key), takingOver });
  if (plan.problem) return { patch: [], whyUnchanged: plan.problem.message };

  const patch = restored === workload ? plan.patch : jsonPatch(workload, plan.workload);
  const whyUnchanged = patch.length > 0 ? rejectionRisk(workload, plan, mapping) : undefined;
  return whyUnchanged ? { patch: [], whyUnchanged } : { patch };
}
