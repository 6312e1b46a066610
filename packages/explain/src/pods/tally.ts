import { isDeepStrictEqual } from "node:util";
import { PREFIX } from "@svcbind/conventions";
import { bindingKey, recordIn, type RecordEntry } from "@svcbind/core";
import { fieldAt, groupKind, isRecord, labelSelectorSchema } from "@svcbind/kube";
import type { KubeObject, LabelSelector } from "@svcbind/kube";
import { addTo } from "../cluster/listing.js";
import type { Inspection } from "../inspection.js";
import { recordedEntries } from "../records.js";
import type { PodLag, PodTally } from "../report.js";
import { hasEnded, revisionLag, type SecretInUse } from "./revision.js";
import { POD, podOf } from "./template.js";

export const PODS_UNCHECKED = "Pods";
const PROBES_AT_ONCE = 8;

/** With no `lag`, the Pod is known to hold the present revision. */
export interface PodReading {
  pod: KubeObject;
  lag: PodLag | undefined;
}

/** A ReplicationController's selector is a plain map of labels. */
function podSelector(workload: KubeObject): LabelSelector | undefined {
  const given = fieldAt(workload, "spec", "selector");
  if (!isRecord(given) || Object.keys(given).length === 0) return undefined;
  const isStructured = "matchLabels" in given || "matchExpressions" in given;
  return labelSelectorSchema.safeParse(isStructured ? given : { matchLabels: given }).data;
}

/** `svcbind check` borrows a workload's labels and Secrets for a few seconds, and is no consumer. */
export const isCheck = ({ metadata }: KubeObject): boolean =>
  metadata.labels?.[`${PREFIX}/check`] !== undefined;

/** A Pod that is being deleted counts, since it can still log in. Undefined if the caller may not list them. */
export async function runningPods(
  namespace: string | undefined,
  selector: LabelSelector,
  inspection: Inspection,
): Promise<KubeObject[] | undefined> {
  const pods = await inspection.list(PODS_UNCHECKED, POD, namespace, selector);
  if (!pods) inspection.noteBlindSpot("pods", namespace);
  return pods?.filter((pod) => !hasEnded(pod) && !isCheck(pod));
}

/** How far each Pod is with a Secret. Where there is a probe, it settles what the API leaves open. */
export async function readPods(
  pods: readonly KubeObject[],
  used: SecretInUse,
  inspection: Inspection,
): Promise<PodReading[]> {
  const readings = pods.map((pod) => ({ pod, lag: revisionLag(pod, used, inspection.now) }));
  const { probe } = inspection.means;
  const { secret } = used;
  if (!probe || !secret) return readings;
  const open = readings.filter(({ lag }) => lag && lag !== "OldRevision");
  const work = async (): Promise<void> => {
    for (let reading = open.pop(); reading; reading = open.pop()) {
      const isPresent = await probe(reading.pod, secret);
      if (isPresent !== undefined) reading.lag = isPresent ? undefined : "AwaitingKubelet";
    }
  };
  await Promise.all(Array.from({ length: PROBES_AT_ONCE }, work));
  return readings;
}

/** How far each of a workload's Pods is with one binding. With no binding, only their templates are compared. */
export async function readBoundPods(
  workload: KubeObject,
  bound: { binding: KubeObject; used: SecretInUse | undefined } | undefined,
  inspection: Inspection,
): Promise<PodReading[]> {
  const key = bound && bindingKey(bound.binding);
  const relevant = (entries: readonly RecordEntry[] = []): RecordEntry[] =>
    entries.filter(({ binding }) => (key ?? binding) === binding);
  const read = async (pods: KubeObject[]): Promise<PodReading[]> =>
    bound?.used ? readPods(pods, bound.used, inspection) : pods.map((pod) => ({ pod, lag: undefined }));
  if (groupKind(workload) === POD.kind) return read(hasEnded(workload) ? [] : [workload]);

  const readings = await inspection.attempt(PODS_UNCHECKED, async () => {
    const selector = podSelector(workload);
    const byLabels = selector ?? { matchLabels: podOf(workload)?.metadata.labels };
    const pods = (await runningPods(workload.metadata.namespace, byLabels, inspection)) ?? [];
    if (pods.length === 0) return [];
    const recordOf = (pod: KubeObject): unknown[] =>
      relevant(recordIn(pod.metadata.annotations, workload)?.bindings);
    // A CronJob has no selector, and never replaces a Pod for a new template.
    if (!selector) return read(pods.filter((pod) => recordOf(pod).length > 0));
    // A record in the workload's own metadata never reaches its Pods.
    if (recordIn(workload.metadata.annotations, workload)) return read(pods);
    const wanted = relevant(recordedEntries(workload));
    const outdated = new Set(pods.filter((pod) => !isDeepStrictEqual(recordOf(pod), wanted)));
    return [
      ...[...outdated].map((pod): PodReading => ({ pod, lag: "OldTemplate" })),
      ...(await read(pods.filter((pod) => !outdated.has(pod)))),
    ];
  });
  return readings ?? [];
}

/** The Pods that have a binding's Secret through it, whichever workload they belong to. */
export async function podsMounting(
  binding: KubeObject,
  secret: string,
  inspection: Inspection,
): Promise<KubeObject[]> {
  const { namespace } = binding.metadata;
  const index = await inspection.once(`mounts ${namespace}`, async () => {
    const byMount = new Map<string, KubeObject[]>();
    for (const pod of (await runningPods(namespace, {}, inspection)) ?? [])
      for (const entry of recordedEntries(pod)) addTo(byMount, `${entry.binding} ${entry.secret}`, pod);
    return byMount;
  });
  return index.get(`${bindingKey(binding)} ${secret}`) ?? [];
}

export function tallyOf(readings: readonly PodReading[]): PodTally | undefined {
  const rest = readings.flatMap(({ pod: { metadata }, lag }) =>
    lag
      ? [{ name: metadata.name, lag, ...(metadata.deletionTimestamp && { isTerminating: true as const }) }]
      : [],
  );
  return readings.length > 0
    ? { total: readings.length, present: readings.length - rest.length, rest }
    : undefined;
}
