import { conditionOf, type Finding, type KubeObject } from "@svcbind/kube";
import type { Service } from "./resolve.js";

// A workload can be bound with no revision in its template, as by a release in which a restart was not the default.
// Writing one would roll it out for nothing. So the binding adopts the revision that it finds, and the template gets
// the next. The specification's status has no room for a field, so a condition holds the revision as its message.

export const REVISION_ADOPTED = "RevisionAdopted";
const ENTRIES_UNLISTED = "EntriesUnlisted";

export function hasRotatedSinceAdoption(binding: KubeObject, { revision, entries }: Service): boolean {
  const adopted = conditionOf(binding, REVISION_ADOPTED);
  if (!adopted || revision === undefined || adopted.message === revision) return false;
  // A mapper that begins to list its entries has been upgraded, which can change its output and is no rotation.
  return !(adopted.reason === ENTRIES_UNLISTED && entries);
}

export function adoption({ revision = "", entries }: Service): Finding {
  const reason = entries ? "EntriesListed" : ENTRIES_UNLISTED;
  return { type: REVISION_ADOPTED, status: "True", reason, message: revision };
}
