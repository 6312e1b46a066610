import { BINDING_KINDS, bindingKey } from "@svcbind/core";
import { conditionOf, groupKind, NotReady, refOf, type KubeObject, type ObjectRef } from "@svcbind/kube";
import { bindingNameOf } from "@svcbind/mapper-sdk/internal";
import { keyOf, listIfServed, type Inspection } from "./inspection.js";
import { isCheck, runningPods } from "./pods/tally.js";
import { POD } from "./pods/template.js";
import { recordedEntries } from "./records.js";
import { secretReferences, WORKLOAD_KINDS } from "./secret-references.js";

/** A workload that reads a Secret without a binding, by its template or in Pods that still run. */
export interface SecretReader {
  ref: ObjectRef;
  /** Absent for the owner of Pods that is of no built-in kind. */
  workload: KubeObject | undefined;
  pods: KubeObject[];
  /** Its next Pod cannot start without the Secret. */
  isRequired: boolean;
}

/** By the Secret's name. */
export type SecretReaders = Map<string, Map<string, SecretReader>>;

const isFinished = (job: KubeObject): boolean =>
  ["Complete", "Failed"].some((type) => conditionOf(job, type)?.status === "True");

/** What people know an object by: a Pod by its Deployment, and a Job by its CronJob. */
function topOwner(object: KubeObject, known: ReadonlyMap<string, KubeObject>): ObjectRef {
  const { namespace, labels, ownerReferences } = object.metadata;
  const owner = ownerReferences?.find(({ controller }) => controller);
  if (!owner) return refOf(object);
  const { apiVersion, kind, name } = owner;
  const ref = { apiVersion, kind, namespace, name };
  const suffix = `-${labels?.["pod-template-hash"]}`;
  const deployment = { ...ref, kind: "Deployment", name: name.slice(0, -suffix.length) };
  if (groupKind(ref) === "ReplicaSet.apps" && name.endsWith(suffix) && known.has(keyOf(deployment)))
    return deployment;
  const next = known.get(keyOf(ref))?.metadata.ownerReferences?.find(({ controller }) => controller);
  return next && ["Job", "ReplicaSet"].includes(kind)
    ? { apiVersion: next.apiVersion, kind: next.kind, namespace, name: next.name }
    : ref;
}

/** Across a cluster, Deployments' old ReplicaSets outnumber all else, and any other one shows through its Pods. */
export function templateKinds({ home }: Inspection): typeof WORKLOAD_KINDS {
  return WORKLOAD_KINDS.filter(
    ({ kind }) => kind !== POD.kind && (home !== undefined || kind !== "ReplicaSet"),
  );
}

async function listWorkloads(namespace: string, inspection: Inspection): Promise<KubeObject[]> {
  const refused: string[] = [];
  const lists = templateKinds(inspection).map((type) =>
    listIfServed(inspection.reader, type, namespace).catch((error: unknown) => {
      if (!(error instanceof NotReady)) throw error;
      refused.push(type.kind);
      return [];
    }),
  );
  const workloads = (await Promise.all(lists)).flat();
  if (refused.length > 0)
    inspection.unseen.add(
      `workloads that read Secrets without a binding: you may not list ${refused.sort().join(", ")}`,
    );
  return workloads;
}

async function findReaders(namespace: string, inspection: Inspection): Promise<SecretReaders> {
  const workloads = await listWorkloads(namespace, inspection);
  const known = new Map(workloads.map((workload) => [keyOf(refOf(workload)), workload]));
  const mounted = new Set<string>();
  for (const kind of BINDING_KINDS)
    for (const binding of (await inspection.list("bindings", kind, namespace)) ?? [])
      mounted.add(`${bindingKey(binding)} ${bindingNameOf(binding)}`);

  const readers: SecretReaders = new Map();
  const templates = workloads.filter(
    (each) => !isFinished(each) && !isCheck(each) && !isOwnedAmong(each, known),
  );
  for (const object of [...templates, ...((await runningPods(namespace, {}, inspection)) ?? [])]) {
    const references = secretReferences(object);
    if (references.length === 0) continue;
    const bound = recordedEntries(object).filter(({ binding, secret }) =>
      mounted.has(`${binding} ${secret}`),
    );
    const isPod = object.kind === POD.kind;
    for (const { secret, isOptional } of references) {
      if (bound.some((entry) => entry.secret === secret)) continue;
      const ref = isPod ? topOwner(object, known) : refOf(object);
      const workload = ref.kind === POD.kind ? object : known.get(keyOf(ref));
      const ofSecret = readers.get(secret) ?? new Map<string, SecretReader>();
      const reader = ofSecret.get(keyOf(ref)) ?? { ref, workload, pods: [], isRequired: false };
      if (isPod && reader.pods.at(-1) !== object) reader.pods.push(object);
      reader.isRequired ||= !isOptional && (!isPod || !workload);
      readers.set(secret, ofSecret.set(keyOf(ref), reader));
    }
  }
  return readers;
}

function isOwnedAmong({ metadata }: KubeObject, known: ReadonlyMap<string, KubeObject>): boolean {
  const { namespace, ownerReferences = [] } = metadata;
  return ownerReferences.some((owner) => owner.controller && known.has(keyOf({ ...owner, namespace })));
}

/** Who reads the Secrets of a namespace, other than through a binding. */
export function secretReaders(namespace: string, inspection: Inspection): Promise<SecretReaders> {
  return inspection.once(`readers ${namespace}`, () => findReaders(namespace, inspection));
}
