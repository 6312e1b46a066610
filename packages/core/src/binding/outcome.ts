import type { KubeObject } from "@svcbind/kube";
import type { Mapping } from "../mapping/mapping.js";
import { isProblem, type Problem } from "../problem.js";
import { findContainers } from "../projection/containers.js";
import { itemsAt } from "../projection/draft.js";
import type { HiddenVariable } from "../projection/fitting.js";
import type { RecordEntry } from "../projection/record.js";
import { hasLostService, type ResolvedBinding } from "./resolve.js";

/** How one binding fares on one workload. With no `problem`, it is projected as it asks. */
export interface BindingOutcome {
  problem?: Problem;
  /** The workload has no pod annotations, so nothing can roll it out. */
  cannotRestart?: boolean;
  /** Something that is wrong, although the binding is in place. */
  remark?: string;
  /** The binding's variables that a container sets itself. Those of `spec.env` are a `problem` too. */
  hidden?: HiddenVariable[];
  /** The template has no revision yet, and gets one with the next rotation. */
  awaitsRotation?: boolean;
  /** The workload mounts the Secret of a service that is gone, so its next Pod may not start. */
  isAtRisk?: boolean;
}

/** What a plan did with one binding. */
interface Fate {
  problem: Problem | undefined;
  /** What the workload has of it afterwards. */
  entry: RecordEntry | undefined;
  hidden: HiddenVariable[] | undefined;
}

const MAX_NAMED_VARIABLES = 5;

function hiddenRemark(hidden: readonly HiddenVariable[]): string {
  const names = [...new Set(hidden.map(({ name }) => name))];
  const more = names.length > MAX_NAMED_VARIABLES ? " and more" : "";
  return `the workload sets ${names.slice(0, MAX_NAMED_VARIABLES).join(", ")}${more} itself, and its own values win`;
}

/** A source hides its names from the core, and shares an atomic list with the container's own. */
function sourceRemark(entry: RecordEntry, unbound: KubeObject, mapping: Mapping): string | undefined {
  const isBesideOwn = findContainers(unbound, mapping).some(
    ({ id, envFrom }) => entry.containers.includes(id) && itemsAt(unbound, envFrom).length > 0,
  );
  if (!isBesideOwn) return undefined;
  return "a container has an envFrom of its own, which wins over the binding's and replaces it at each apply; bind through a mapper, which names its entries";
}

export function outcomeOf(
  resolved: ResolvedBinding,
  { problem, entry, hidden }: Fate,
  unbound: KubeObject,
  mapping: Mapping,
): BindingOutcome {
  const request = isProblem(resolved.request) ? undefined : resolved.request;
  const isUntracked = entry && !entry.revision && request?.projection.revision && mapping.annotations;
  const facts = {
    ...(hidden && { hidden }),
    ...(isUntracked && { awaitsRotation: true }),
    ...(entry && hasLostService(resolved) && { isAtRisk: true }),
  };
  if (problem) return { problem, ...facts };
  const isNameless = entry?.envFrom !== undefined && !request?.entries;
  const remark = hidden ? hiddenRemark(hidden) : isNameless && sourceRemark(entry, unbound, mapping);
  return { ...facts, ...(remark && { remark }), ...(!mapping.annotations && { cannotRestart: true }) };
}
