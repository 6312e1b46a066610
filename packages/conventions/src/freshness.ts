import { describeRef, fieldAt, textAt, type Finding, type KubeObject, type ObjectRef } from "@svcbind/kube";
import { PREFIX } from "./names.js";

/** The condition that is False while the credentials in use may be stale. */
export const UP_TO_DATE = "UpToDate";

/** With the value "true", it holds a mapper's output as it is. */
export const PAUSED_ANNOTATION = `${PREFIX}/paused`;

export const STALE_STATES = ["LinkBroken", "Paused", "Revoked"] as const;

/** The link that keeps a chain from following its source. It has a namespace only if that is another one. */
export interface StaleLink extends ObjectRef {
  /** The reason of the UpToDate condition downstream. */
  state: (typeof STALE_STATES)[number];
  /** The reason of the link's own Ready condition, or `Paused`. */
  reason: string;
}

/** The first link that is broken or paused, among a mapper and all that is upstream of it, by its status. */
export function staleLinkOf(mapper: KubeObject): StaleLink | undefined {
  const stated = fieldAt(mapper, "status", "staleLink");
  const [apiVersion, kind, name, namespace, reason] = [
    "apiVersion",
    "kind",
    "name",
    "namespace",
    "reason",
  ].map((field) => textAt(stated, field));
  const state = STALE_STATES.find((each) => each === fieldAt(stated, "state"));
  if (!apiVersion || !kind || !name || !state || !reason) return undefined;
  return { apiVersion, kind, name, ...(namespace && { namespace }), state, reason };
}

/** The UpToDate condition of whatever depends on this link. It never quotes another object's message. */
export function upToDateFinding(link: StaleLink | undefined): Finding {
  if (!link)
    return { type: UP_TO_DATE, status: "True", reason: "Current", message: "no link is broken or paused" };
  const named = describeRef(link) + (link.namespace ? ` in namespace ${JSON.stringify(link.namespace)}` : "");
  const messages = {
    LinkBroken: `${named} is not ready (${link.reason}), so the credentials may be stale; see its Ready condition`,
    Paused: `${named} is paused, so the credentials may be stale; remove its annotation ${PAUSED_ANNOTATION}`,
    Revoked: `${named} was emptied because a grant ended; see its Ready condition`,
  };
  return { type: UP_TO_DATE, status: "False", reason: link.state, message: messages[link.state] };
}
