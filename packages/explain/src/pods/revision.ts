import { KUBELET_PERIOD_MS } from "@svcbind/core";
import { conditionOf, fieldAt, textAt, type KubeObject } from "@svcbind/kube";
import { REVISION_ANNOTATION, REVISION_TIME_ANNOTATION } from "@svcbind/mapper-sdk/internal";
import { recordedEntries } from "../records.js";
import type { PodLag } from "../report.js";
import { recordsAt, secretReferences, type SecretReference } from "../secret-references.js";

/** Times hold whole seconds, and the kubelet's copy of a Secret trails by a moment. */
const SETTLING_MS = 2000;

/** A Secret whose present revision is in question. Either object is absent if the caller may not read it. */
export interface SecretInUse {
  name: string;
  secret?: KubeObject | undefined;
  /** What names it in `status.binding`. */
  service?: KubeObject | undefined;
}

const timeAt = (value: unknown, ...path: string[]): number => Date.parse(textAt(value, ...path) ?? "");

export const isReady = (pod: KubeObject): boolean => conditionOf(pod)?.status === "True";
export const hasEnded = (pod: KubeObject): boolean =>
  ["Succeeded", "Failed"].includes(textAt(pod, "status", "phase") ?? "");

/** When the entry, or with none any entry, may last have changed. NaN if nothing says. */
function changedAt({ secret, service }: SecretInUse, key: string | undefined): number {
  const stated =
    timeAt(secret, "metadata", "annotations", REVISION_TIME_ANNOTATION) ||
    timeAt(service, "status", "revisionTime");
  if (stated) return stated;
  // The API server notes when each writer last changed any of its fields, which is the latest that these can have.
  const times = (secret?.metadata.managedFields ?? [])
    .filter(({ fieldsV1 }) =>
      ["f:data", "f:stringData"].some((field) => fieldAt(fieldsV1, field, ...(key ? [`f:${key}`] : []))),
    )
    .map((entry) => timeAt(entry, "time"));
  return times.length > 0 ? Math.max(...times) : Number.NaN;
}

/** When the container started. Undefined if it is known not to run. */
function startOf(pod: KubeObject, container: string): number | undefined {
  const status = ["initContainerStatuses", "containerStatuses", "ephemeralContainerStatuses"]
    .flatMap((list) => recordsAt(pod, "status", list))
    .find(({ name }) => name === container);
  if (!status) return timeAt(pod.metadata, "creationTimestamp");
  return timeAt(status, "state", "running", "startedAt") || undefined;
}

function lagThrough(
  reference: SecretReference,
  pod: KubeObject,
  used: SecretInUse,
  now: Date,
): PodLag | undefined {
  const changed = changedAt(used, reference.via === "env" ? reference.key : undefined);
  const started = startOf(pod, reference.container);
  const isVariable = reference.via !== "volume";
  // A container that does not run holds no variable, and gets the present ones when it starts.
  if (isVariable && started === undefined) return undefined;
  if (Number.isNaN(changed)) return "Unknown";
  const isFirstRevision = changed === timeAt(used.secret?.metadata, "creationTimestamp");
  const readAt = isVariable ? started : timeAt(pod.metadata, "creationTimestamp");
  if (isFirstRevision && (started ?? changed) >= changed && (isVariable || (readAt ?? 0) >= changed))
    return undefined;
  if ((readAt ?? 0) >= changed + SETTLING_MS) return undefined;

  const isFrozen = isVariable || reference.subPath !== undefined;
  if (isFrozen && started !== undefined) return started < changed ? "OldRevision" : "Unknown";
  if (now.getTime() < changed + KUBELET_PERIOD_MS) return "AwaitingKubelet";
  // A Pod on a node that is out of reach is not Ready.
  return isReady(pod) || started === undefined ? "Presumed" : "Unknown";
}

const WORST_FIRST: readonly PodLag[] = ["OldRevision", "Unknown", "AwaitingKubelet", "Presumed"];

/**
 * Why a Pod is not known to hold a Secret's present revision. It is known of a Pod that was made for that revision,
 * or after it. That `refresh` has touched a Pod proves nothing, since the kubelet never reports what it has written.
 */
export function revisionLag(pod: KubeObject, used: SecretInUse, now: Date): PodLag | undefined {
  const revision =
    textAt(used.secret, "metadata", "annotations", REVISION_ANNOTATION) ??
    textAt(used.service, "status", "revision");
  const carried = recordedEntries(pod).flatMap(
    (entry) => (entry.secret === used.name && entry.revision) || [],
  );
  if (revision && carried.includes(revision)) return undefined;

  const lags = secretReferences(pod)
    .filter(({ secret }) => secret === used.name)
    .map((reference) => lagThrough(reference, pod, used, now));
  const worst = WORST_FIRST.find((lag) => lags.includes(lag));
  return revision && carried.length > 0 ? "OldRevision" : worst;
}
