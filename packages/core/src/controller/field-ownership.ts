import { FIELD_MANAGER, PREFIX } from "@svcbind/conventions";
import {
  fieldAt,
  isRecord,
  type KubeObject,
  type ManagedFieldsEntry,
  type PatchOperation,
} from "@svcbind/kube";

// Server-side apply makes two demands on our entry in `managedFields`.
//
// When an owner's apply drops the last item that it had in a list, the server drops the whole list, unless another
// manager owns an item in it. So we must own the volumes, mounts and variables that we added.
//
// An apply that changes a value which we own fails with a conflict. So we must not own a list that is replaced whole
// (an atomic list), nor what is inside our items, such as the value of SERVICE_BINDING_ROOT.

type FieldSet = Record<string, unknown>;

const isOurs = ({ manager, operation }: ManagedFieldsEntry): boolean =>
  manager === FIELD_MANAGER && operation === "Update";

/** The part of a field set that leads to the list items and the annotations that we added. */
function worthOwning(fields: unknown, applied: unknown[], found: { items: number }): FieldSet {
  const kept: FieldSet = {};
  for (const [key, children] of Object.entries(isRecord(fields) ? fields : {})) {
    if (!isRecord(children)) continue;
    const isOurItem = key.startsWith("k:") && ("." in children || Object.keys(children).length === 0);
    const theirs = applied.flatMap((set) => fieldAt(set, key) ?? []);
    // An item that the owner has since declared is the owner's to drop.
    if (isOurItem && theirs.length > 0) continue;
    if (isOurItem) found.items++;
    if (isOurItem || key.startsWith(`f:${PREFIX}/`)) kept[key] = {};
    else {
      const inner = worthOwning(children, theirs, found);
      if (Object.keys(inner).length > 0) kept[key] = inner;
    }
  }
  return kept;
}

/**
 * Whether we may own something that stands in the way of the owner's next apply. A cache holds no field sets, so
 * this goes by the entry's time: the server sets it whenever we gain a field, and `ownershipPatch` removes it.
 */
export function ownsTooMuch({ metadata: { managedFields = [] } }: KubeObject): boolean {
  return (
    managedFields.some(({ operation, subresource }) => operation === "Apply" && !subresource) &&
    managedFields.some((entry) => isOurs(entry) && entry.time !== undefined)
  );
}

/**
 * Cuts our entry down to what is worth owning, and removes it if that includes no list item, as where all lists
 * are atomic. The workload must come from the API server, with its field sets.
 */
export function ownershipPatch(workload: KubeObject): PatchOperation[] {
  if (!ownsTooMuch(workload)) return [];
  const applied = (workload.metadata.managedFields ?? []).flatMap(({ operation, fieldsV1 }) =>
    operation === "Apply" ? [fieldsV1] : [],
  );
  return (workload.metadata.managedFields ?? [])
    .flatMap((entry, index): PatchOperation[] => {
      if (!isOurs(entry)) return [];
      const path = `/metadata/managedFields/${index}`;
      const found = { items: 0 };
      const { time: _, ...value } = { ...entry, fieldsV1: worthOwning(entry.fieldsV1, applied, found) };
      return [found.items > 0 ? { op: "replace", path, value } : { op: "remove", path }];
    })
    .reverse();
}
