import { conditionOf, isRecord, type KubeObject } from "@svcbind/kube";
import { planFrom, type PlanInputs } from "../binding/plan.js";
import type { ResolvedBinding } from "../binding/resolve.js";
import { holdsOn } from "../binding/target.js";
import type { Mapping } from "../mapping/mapping.js";
import { findContainers } from "../projection/containers.js";
import { copy, itemsAt, type Item } from "../projection/draft.js";
import { isAsWritten, itemsOf } from "../projection/items.js";
import type { BindingRecord } from "../projection/record.js";

// A variable passes between a workload's manifest and a binding within one write, so that no Pod is made without it.

const CONFLICTS = new Set<unknown>(["VariableConflict", "MountPathConflict"]);

/** The bindings that wait behind a variable or a mount which the stored workload has, and this update gives up. */
export function bindingsTakingOver(
  workload: KubeObject,
  stored: KubeObject,
  held: BindingRecord | undefined,
  inputs: PlanInputs,
): Set<string> {
  const projected = new Set(held?.bindings.map(({ binding }) => binding));
  const mayWait = ({ key, binding }: ResolvedBinding): boolean =>
    holdsOn(binding, stored) && (!projected.has(key) || conditionOf(binding)?.status !== "True");
  const candidates = inputs.bindings.filter(mayWait).map(({ key }) => key);
  if (candidates.length === 0) return new Set();

  const before = planFrom(stored, inputs, { keep: () => true }).outcomes;
  const after = planFrom(workload, inputs, { keep: () => true }).outcomes;
  return new Set(
    candidates.filter((key) => {
      const [was, is] = [before.get(key), after.get(key)];
      const hidesFewer = (is?.hidden?.length ?? 0) < (was?.hidden?.length ?? 0);
      return CONFLICTS.has(was?.problem?.reason) && (!is?.problem || hidesFewer);
    }),
  );
}

/** Removes our half of a variable that has two values, and tells whether it had. */
function removeOurValue(merged: Item, ours: Item): boolean {
  const { value, valueFrom } = merged;
  if (!isRecord(valueFrom)) return false;
  if (!ours.valueFrom) return delete merged.value;
  if (value) return delete merged.valueFrom;
  return Object.keys(valueFrom).length > 1 && delete valueFrom.secretKeyRef;
}

/**
 * An apply merges a variable of the manifest's into ours of that name. If one is a literal and the other a reference,
 * the result has both, and is invalid. This leaves the manifest's. Gives the same object if there is no such variable.
 */
export function withVariablesGivenBack(
  workload: KubeObject,
  held: BindingRecord,
  mapping: Mapping,
): KubeObject {
  const ours = new Map(
    held.bindings.flatMap((entry) => itemsOf(entry, held.kind).env).map((item) => [item.name, item]),
  );
  if (ours.size === 0) return workload;
  const result = copy(workload);
  let isChanged = false;
  for (const item of findContainers(result, mapping).flatMap(({ env }) => itemsAt(result, env))) {
    const written = ours.get(item.name);
    if (written && isAsWritten(item, written) && removeOurValue(item, written)) isChanged = true;
  }
  return isChanged ? result : workload;
}
