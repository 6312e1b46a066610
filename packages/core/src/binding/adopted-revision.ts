import { conditionOf, type Finding, type KubeObject } from "@svcbind/kube";
import * as z from "zod";
import type { Service } from "./resolve.js";

// A workload can be bound with no revision in its template, as by a release in which a restart was not the default.
// Writing one would roll it out for nothing. So the binding adopts the revision that it finds, and the template gets
// the next. The specification's status has no room for a field, so a condition holds the revision in its message.

export const REVISION_ADOPTED = "RevisionAdopted";
/** For how long after the core the mappers of a chain may still be upgraded. */
const UPGRADE_MS = 15 * 60_000;

/** `entries` is their number, if the service listed them. */
const adoptedSchema = z.object({ revision: z.string(), entries: z.number().optional() });

function parseAdopted(message: string): z.output<typeof adoptedSchema> | undefined {
  try {
    return adoptedSchema.parse(JSON.parse(message));
  } catch {
    return undefined;
  }
}

export function hasRotatedSinceAdoption(binding: KubeObject, service: Service): boolean {
  const { revision, revisionTime = "", entries } = service;
  const condition = conditionOf(binding, REVISION_ADOPTED);
  const adopted = condition && parseAdopted(condition.message);
  if (!adopted || revision === undefined || adopted.revision === revision) return false;
  if (!entries) return true;
  // An upgrade can change an output too. Then the mapper begins to list its entries, or gains some from upstream.
  if (adopted.entries === undefined) return false;
  const isSoon = Date.parse(revisionTime) - Date.parse(condition.lastTransitionTime) < UPGRADE_MS;
  return !(isSoon && entries.length > adopted.entries);
}

export function adoption({ revision, entries }: Service): Finding {
  const message = JSON.stringify({ revision, entries: entries?.length });
  return { type: REVISION_ADOPTED, status: "True", reason: "AwaitingRotation", message };
}
