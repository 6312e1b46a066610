import type { KubeObject } from "@svcbind/kube";
import { BOUND_LABEL } from "../api/names.js";
import { CORE_LIMITS, enforceLimit } from "../limits.js";
import { PODSPECABLE, type Mapping } from "../mapping/mapping.js";
import { findContainers, type Container } from "./containers.js";
import { declaredVariables } from "./declared-variables.js";
import { Draft, itemsAt, valueAt, type Item } from "./draft.js";
import { isAsWritten, itemsOf, rootItem, sizeOf, type Items } from "./items.js";
import {
  effectiveLayout,
  layoutAnnotation,
  OWN_ANNOTATIONS,
  recordAnnotation,
  recordAt,
  ENV_FROM,
  type BindingRecord,
  type RecordEntry,
} from "./record.js";

interface Recorded {
  entry: RecordEntry;
  items: Items;
  containers: Set<string>;
  /** Each as the JSON of a container's id and a variable's name. */
  skipped: Set<string>;
  /** Whether SERVICE_BINDING_ROOT was added to all of its containers. */
  broughtRoots: boolean;
}

function recordedIn({ bindings, kind }: BindingRecord, roots: ReadonlySet<string>): Recorded[] {
  return bindings.map((entry) => ({
    entry,
    items: itemsOf(entry, kind),
    containers: new Set(entry.containers),
    skipped: new Set(entry.skipped?.map(({ container, name }) => JSON.stringify([container, name]))),
    broughtRoots: entry.containers.every((id) => roots.has(id)),
  }));
}

function removeVariables(
  draft: Draft,
  { id, env, envFrom }: Container,
  bindings: Recorded[],
  hasOurRoot: boolean,
  isDeclared: (item: Item) => boolean,
): void {
  const added = new Map<unknown, Item>();
  for (const { items, skipped } of bindings) {
    const wasAdded = (name: unknown): boolean =>
      skipped.size === 0 || !skipped.has(JSON.stringify([id, name]));
    for (const item of items.env) if (wasAdded(item.name) && !isDeclared(item)) added.set(item.name, item);
    let source = wasAdded(ENV_FROM) ? items.envFrom : undefined;
    if (!source) continue;
    draft.removeItems(envFrom, (item) => {
      const isOurs = source !== undefined && isAsWritten(item, source);
      if (isOurs) source = undefined;
      return isOurs;
    });
  }
  if (hasOurRoot) added.set(rootItem().name, rootItem());
  // A variable that somebody has changed is theirs now.
  draft.removeItems(env, (item) => isAsWritten(item, added.get(item.name)) && added.delete(item.name));
}

function removeRecorded(draft: Draft, record: BindingRecord, mapping: Mapping): void {
  const roots = new Set(record.roots);
  const entries = recordedIn(record, roots);
  const volumeNames = new Set(entries.flatMap(({ items }) => items.volumes.map(({ name }) => name)));
  const containers = findContainers(draft.workload, mapping);
  // Anybody who may write the workload can write its record.
  const subject = "the workload's record names";
  enforceLimit(
    entries.length * containers.length,
    CORE_LIMITS.comparisons,
    subject,
    "pairs of a binding and a container",
  );

  // A variable that the manifest has come to declare is the owner's, even if it is just as we wrote it.
  const hasVariables = entries.some(({ items }) => items.env.length > 0);
  const declares = hasVariables ? declaredVariables(draft.workload, mapping) : () => false;
  let size = 0;
  for (const container of containers) {
    const { id, volumeMounts } = container;
    const mounted = new Set(itemsAt(draft.workload, volumeMounts).map(({ name }) => name));
    // A container that was renamed or copied is known by the mount that it carries.
    const bindings = entries.filter((each) => each.containers.has(id) || mounted.has(each.items.volumeName));
    for (const { entry } of bindings) size += sizeOf(entry);
    enforceLimit(size, CORE_LIMITS.additions, subject, "variables and mounts");

    const hasOurRoot =
      roots.has(id) || bindings.some((each) => !each.containers.has(id) && each.broughtRoots);
    removeVariables(draft, container, bindings, hasOurRoot, (item) => declares(container, item));
    draft.removeItems(volumeMounts, ({ name }) => volumeNames.has(name));
  }
  draft.removeItems(mapping.volumes, ({ name }) => volumeNames.has(name));

  const { annotations = OWN_ANNOTATIONS } = mapping;
  for (const { items } of entries) for (const [key] of items.annotations) draft.remove([...annotations, key]);
  for (const place of [annotations, OWN_ANNOTATIONS])
    draft.remove([...place, recordAnnotation(draft.workload)]);
}

/**
 * The workload without any of its own bindings, by the mapping that it was bound with.
 * `current` is the mapping to try if it does not say. Throws NotReady (`RecordUnreadable`, `InvalidWorkload`).
 */
export function unproject(workload: KubeObject, current: Mapping = PODSPECABLE): KubeObject {
  const layout = effectiveLayout(workload, current);
  const { mapping, blanks } = layout;
  const record = recordAt(workload, layout);
  const layoutLocation = [...OWN_ANNOTATIONS, layoutAnnotation(workload)];
  // The label alone may be a parent's.
  if (!record && valueAt(workload, layoutLocation) === undefined) return workload;

  const draft = new Draft(workload, blanks);
  if (record) removeRecorded(draft, record, mapping);
  draft.remove(layoutLocation);
  draft.remove(["metadata", "labels", BOUND_LABEL]);
  return draft.workload;
}
