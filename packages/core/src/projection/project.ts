import { compareText, groupKind, type KubeObject } from "@svcbind/kube";
import { BOUND_LABEL, ROOT_VARIABLE } from "../api/names.js";
import type { Mapping } from "../mapping/mapping.js";
import { asProblem, isProblem, problemOf, type Problem } from "../problem.js";
import type { Container } from "./containers.js";
import { copy, Draft, itemsAt, valueAt, type Item, type FieldLocation } from "./draft.js";
import { rootItem } from "./items.js";
import { Fitter, type Fitting, type HiddenVariable, type Request } from "./fitting.js";
import {
  formatLayout,
  formatRecord,
  layoutAnnotation,
  OWN_ANNOTATIONS,
  readLayout,
  versionFor,
  recordAnnotation,
  type BindingRecord,
  projectionOf,
  type RecordEntry,
} from "./record.js";

/** `wanted` is projected whole or not at all. Failing that, as much of `previous` as still fits stays. */
export interface Claim {
  wanted?: Request | undefined;
  previous?: RecordEntry | undefined;
  /** The workload is giving its own variables up to this binding, which takes them without waiting for the rest. */
  isTakingOver?: boolean | undefined;
}

/** One list of the workload, and the items of it that bindings added, which an owner's apply may move about. */
export interface Addition {
  location: FieldLocation;
  items: Item[];
}

export interface Projected {
  workload: KubeObject;
  record: BindingRecord | undefined;
  /** Why a wanted projection was not made, by binding. */
  failures: Map<string, Problem>;
  /** The wanted variables that containers set themselves, by binding. */
  hidden: Map<string, HiddenVariable[]>;
  additions: Addition[];
}

function obstacleTo(
  fitting: Fitting,
  request: Request,
  fitter: Fitter,
  mapping: Mapping,
): Problem | undefined {
  if (fitter.containers.length === 0) {
    const paths = mapping.containers.map(({ path }) => path).join(" or ");
    return problemOf(
      "NoContainers",
      `there is no container at ${paths}`,
      "a ClusterWorkloadResourceMapping can say where they are",
    );
  }
  if (fitting.problems.length === 0 && fitting.shares.size === 0) {
    const names = fitter.containers.map(({ id }) => id).join(", ");
    return problemOf("NoContainers", `the binding's list of containers names none of: ${names}`);
  }
  if (!mapping.annotations && (request.projection.type ?? request.projection.provider) !== undefined) {
    return problemOf(
      "OverrideUnsupported",
      "a bare PodSpec has no annotations to carry spec.type or spec.provider",
      "use a TypeProvider",
    );
  }
  return fitting.problems[0];
}

/** A variable of `spec.env` that is hidden holds the whole binding back, so that all of them change at once. */
function waitingOn({ hidden, variables }: Fitting): Problem | undefined {
  if (hidden.length === 0) return undefined;
  const required = new Set(variables.filter(({ optional }) => !optional).map(({ name }) => name));
  const first = hidden.find(({ name }) => required.has(name));
  return (
    first &&
    problemOf(
      "VariableConflict",
      `in container ${JSON.stringify(first.container)}, the variable ${first.name} is already set by the workload`,
      "remove it from the workload's manifest, and the binding takes its place; or rename one of them",
    )
  );
}

function tryToFit(fitter: Fitter, wanted: Request, mapping: Mapping): Fitting | Problem {
  const listed = wanted.containers && new Set(wanted.containers);
  const isListed = ({ name }: Container): boolean => name === undefined || (listed?.has(name) ?? true);
  try {
    const fitting = fitter.fit(wanted, isListed);
    return obstacleTo(fitting, wanted, fitter, mapping) ?? fitting;
  } catch (error) {
    return asProblem(error);
  }
}

/** What stays of a binding that fails. A clash of variables leaves the others in use, so they still follow a rotation. */
function lastProjection(previous: RecordEntry, wanted: Request | undefined, failure?: Problem): Request {
  const projection = projectionOf(previous);
  const { secret, revision } = wanted?.projection ?? {};
  const follows = failure?.reason === "VariableConflict" && secret === previous.secret && revision;
  return { projection: follows ? { ...projection, revision } : projection };
}

function place(
  fitter: Fitter,
  claims: readonly Claim[],
  mapping: Mapping,
  { failures, hidden }: Pick<Projected, "failures" | "hidden">,
): Fitting[] {
  const fittings: Fitting[] = [];
  for (const { wanted, previous, isTakingOver } of claims) {
    let fitting: Fitting | undefined;
    if (wanted) {
      const { binding } = wanted.projection;
      const attempt = tryToFit(fitter, wanted, mapping);
      const failure = isProblem(attempt) ? attempt : waitingOn(attempt);
      if (failure) failures.set(binding, failure);
      if (!isProblem(attempt)) {
        if (attempt.hidden.length > 0) hidden.set(binding, attempt.hidden);
        if (!failure || isTakingOver) fitting = attempt;
      }
    }
    if (!fitting && previous) {
      const bound = new Set(previous.containers);
      const last = lastProjection(previous, wanted, failures.get(previous.binding));
      fitting = fitter.fit(last, ({ id }) => bound.has(id));
    }
    if (!fitting?.shares.size) continue;
    fitter.take(fitting);
    fittings.push(fitting);
  }
  // Age settles clashes, but not the order, or a restore from backup would roll every workload out.
  return fittings.sort((a, b) => compareText(a.entry.binding, b.entry.binding));
}

/** The record rides in the pod template. A template that the workload lacks would be pruned, and the record with it. */
function recordHome(workload: KubeObject, { annotations }: Mapping): FieldLocation {
  return annotations && valueAt(workload, annotations.slice(0, -2)) ? annotations : OWN_ANNOTATIONS;
}

/** The layout's copy of the record. A workload that was bound without one is not written to just to gain it. */
function copyToKeep(
  record: BindingRecord,
  location: FieldLocation,
  bound: KubeObject,
): BindingRecord | undefined {
  const isBesideLayout = location.length === OWN_ANNOTATIONS.length + 1 && location[0] === "metadata";
  const layout = readLayout(bound);
  const isUnchanged = layout && !layout.record && valueAt(bound, location) === formatRecord(record);
  return isBesideLayout || isUnchanged ? undefined : record;
}

/**
 * Projects claims, the strongest first, into a workload that has none: what `unproject` made of `bound`.
 * Throws NotReady (`InvalidWorkload`, `InvalidMapping`).
 */
export function project(
  workload: KubeObject,
  claims: readonly Claim[],
  mapping: Mapping,
  bound: KubeObject,
): Projected {
  const results: Omit<Projected, "workload" | "record"> = {
    failures: new Map(),
    hidden: new Map(),
    additions: [],
  };
  if (claims.length === 0) return { workload, record: undefined, ...results };

  const draft = new Draft(workload);
  const fitter = new Fitter(draft.workload, mapping, bound, claims.length);
  const fittings = place(fitter, claims, mapping, results);
  if (fittings.length === 0) return { workload, record: undefined, ...results };

  const leftovers = new Set(fittings.flatMap(({ leftovers }) => [...leftovers.items]));
  const add = (location: FieldLocation, shared: Item[], end: "first" | "last"): Item[] => {
    if (leftovers.size > 0) draft.removeItems(location, (item) => leftovers.has(item));
    if (shared.length === 0) return [];
    // Each container gets items of its own, so that editing one never edits another.
    const items = copy(shared);
    const own = itemsAt(draft.workload, location);
    draft.put(location, end === "first" ? [...items, ...own] : [...own, ...items]);
    return items;
  };
  const addMovable = (location: FieldLocation, shared: Item[], end: "first" | "last"): void => {
    const items = add(location, shared, end);
    if (items.length > 0) results.additions.push({ location, items });
  };

  const roots: string[] = [];
  for (const container of fitter.containers) {
    const shares = fittings.flatMap((fitting) => fitting.shares.get(container) ?? []);
    const isOwnRoot = (item: Item): boolean => item.name === ROOT_VARIABLE && !leftovers.has(item);
    const needsRoot = shares.length > 0 && !itemsAt(draft.workload, container.env).some(isOwnRoot);
    if (needsRoot) roots.push(container.id);
    // A variable can use $(NAME) only of those before it.
    addMovable(
      container.env,
      [...(needsRoot ? [rootItem()] : []), ...shares.flatMap(({ env }) => env)],
      "first",
    );
    // A later source wins, so ours go before the container's own.
    add(
      container.envFrom,
      shares.flatMap(({ envFrom }) => envFrom),
      "first",
    );
    addMovable(
      container.volumeMounts,
      shares.flatMap(({ mounts }) => mounts),
      "last",
    );
  }
  addMovable(
    mapping.volumes,
    fittings.flatMap(({ items }) => items.volumes),
    "last",
  );

  const record: BindingRecord = {
    version: versionFor(fittings.map(({ entry }) => entry)),
    kind: groupKind(workload),
    bindings: fittings.map(({ entry }) => entry),
    roots: roots.sort(),
  };
  for (const location of fittings.flatMap((fitting) => fitting.leftovers.annotations)) draft.remove(location);
  for (const [key, value] of fittings.flatMap(({ items }) => items.annotations)) {
    draft.put([...(mapping.annotations ?? OWN_ANNOTATIONS), key], value);
  }
  const recordLocation = [...recordHome(workload, mapping), recordAnnotation(workload)];
  draft.put(recordLocation, formatRecord(record));
  draft.put(["metadata", "labels", BOUND_LABEL], "true");
  const layoutLocation = [...OWN_ANNOTATIONS, layoutAnnotation(workload)];
  // Making room for the layout can add a blank to it.
  draft.put(layoutLocation, "");
  draft.put(
    layoutLocation,
    formatLayout({ mapping, blanks: draft.blanks, record: copyToKeep(record, recordLocation, bound) }),
  );
  return { workload: draft.workload, record, ...results };
}
