import { fieldAt, type KubeObject } from "./objects.js";

export interface Condition {
  type: string;
  status: "True" | "False" | "Unknown";
  reason: string;
  message: string;
  observedGeneration?: number;
  lastTransitionTime: string;
}

export type Finding = Pick<Condition, "type" | "status" | "reason" | "message">;

export const MAX_MESSAGE_LENGTH = 1024;

export function conditionsOf(object: KubeObject): Condition[] {
  const conditions = fieldAt(object, "status", "conditions");
  return Array.isArray(conditions) ? (conditions as Condition[]) : [];
}

export function conditionOf(object: KubeObject, type = "Ready"): Condition | undefined {
  return conditionsOf(object).find((condition) => fieldAt(condition, "type") === type);
}

/** Whether the object's controller has seen its present spec. */
export function isObserved(object: KubeObject): boolean {
  return fieldAt(object, "status", "observedGeneration") === object.metadata.generation;
}

/** Kubernetes keeps whole seconds, so anything finer would look like a change on the next pass. */
export function timestamp(date: Date): string {
  return date.toISOString().replace(/\.\d+Z$/, "Z");
}

/** Cuts a message to the length that a status or an Event may have. */
export function boundedMessage(message: string): string {
  const cut = message.length > MAX_MESSAGE_LENGTH ? `${message.slice(0, MAX_MESSAGE_LENGTH - 1)}…` : message;
  // The server would replace half a surrogate pair, and the status would never compare equal.
  return Buffer.from(cut).toString();
}

/** The object's conditions with these findings in them. Conditions of other types stay. */
export function withFindings(object: KubeObject, findings: readonly Finding[], now: Date): Condition[] {
  const { generation } = object.metadata;
  const ours = findings.map((finding): Condition => {
    const previous = conditionOf(object, finding.type);
    return {
      ...finding,
      message: boundedMessage(finding.message),
      ...(generation !== undefined && { observedGeneration: generation }),
      lastTransitionTime: previous?.status === finding.status ? previous.lastTransitionTime : timestamp(now),
    };
  });
  const others = conditionsOf(object).filter(
    ({ type }) => !findings.some((finding) => finding.type === type),
  );
  return [...ours, ...others];
}
