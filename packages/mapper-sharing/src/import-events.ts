import { conditionOf, type KubeObject } from "@svcbind/kube";
import type { ExportName } from "./grant.js";
import { exportHeldBy } from "./importers.js";

export interface ImportEvent {
  about: ExportName;
  type: "Normal";
  reason: "ImportStarted" | "ImportRevoked" | "ImportEnded";
  message: string;
}

/** What a change of an import means to the owners of the exports that it leaves and takes up. */
export function importEvents(
  object: KubeObject | undefined,
  previous: KubeObject | undefined,
): ImportEvent[] {
  const [before, after] = [exportHeldBy(previous), exportHeldBy(object)];
  if (before === after) return [];
  const { metadata } = (object ?? previous)!;
  const event = (key: string, reason: ImportEvent["reason"], what: string): ImportEvent => {
    const [namespace = "", name = ""] = key.split("/");
    const message = `BindingImport "${metadata.name}" in namespace "${metadata.namespace}" ${what}`;
    return { about: { namespace, name }, type: "Normal", reason, message };
  };

  const events: ImportEvent[] = [];
  if (before && object && conditionOf(object)?.reason === "Revoked")
    events.push(event(before, "ImportRevoked", "has been emptied"));
  else if (before)
    events.push(event(before, "ImportEnded", object ? "has moved to another export" : "was deleted"));
  if (after) events.push(event(after, "ImportStarted", "has received the entries"));
  return events;
}
