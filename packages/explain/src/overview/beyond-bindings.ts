import { fieldAt, groupKind, isSecret, refOf, SECRET, type KubeObject, type ObjectRef } from "@svcbind/kube";
import { bindingNameOf, serviceOf, writerOf } from "@svcbind/mapper-sdk/internal";
import { ENTRIES_UNCHECKED, noteRisk } from "../checks/binding.js";
import { keyOf, type Inspection } from "../inspection.js";
import { readPods, tallyOf } from "../pods/tally.js";
import { secretReaders, type SecretReader } from "../readers.js";
import type { PodTally } from "../report.js";
import { previewedReads } from "../tree/consumers.js";
import { absent, podTrouble } from "./binding-health.js";
import { chainHealth, chainOf, READY, worstOf, type Health } from "./health.js";

/** A workload that reads one of a chain's Secrets without a binding. */
export interface ReaderHealth extends ObjectRef, Health {
  secret: string;
  pods: PodTally | undefined;
}

/** The last mapper of a chain that no binding, workload or export uses. */
export interface UnusedChain extends ObjectRef, Health {
  service: ObjectRef | undefined;
}

export interface ExportHealth extends ObjectRef, Health {
  service: ObjectRef | undefined;
  /** Its `spec.to`. */
  to: unknown;
  importerCount: number;
  importers: ObjectRef[];
}

/** The bindings, mappers and grants of one namespace. */
export interface NamespaceObjects {
  namespace: string;
  bindings: KubeObject[];
  mappers: KubeObject[];
  grants: KubeObject[];
}

export async function exportHealth(grant: KubeObject, inspection: Inspection): Promise<ExportHealth> {
  const kind = inspection.ownerOf(grant)?.otherKinds.find((each) => groupKind(each) === groupKind(grant));
  return {
    ...refOf(grant),
    service: serviceOf(grant),
    to: fieldAt(grant, "spec", "to"),
    importerCount: Number(fieldAt(grant, "status", "importerCount") ?? 0),
    importers: kind?.usersOf?.(grant) ?? [],
    ...(await chainHealth(grant, inspection)),
  };
}

/** The Secrets that bindings mount, that grants share, and that mappers write or read. */
async function chainSecrets(
  { namespace, bindings, mappers, grants }: NamespaceObjects,
  inspection: Inspection,
): Promise<Set<string>> {
  const names = new Set([...bindings, ...mappers].flatMap((object) => bindingNameOf(object) ?? []));
  const refs = grants.flatMap((grant) => serviceOf(grant) ?? []);
  for (const mapper of mappers) refs.push(...(await previewedReads(mapper, inspection)));
  for (const ref of refs) if (isSecret(ref) && ref.namespace === namespace) names.add(ref.name);
  return names;
}

/** The mapper that would have written a Secret of this name. */
async function namesakeMapper(ref: ObjectRef, inspection: Inspection): Promise<ObjectRef | undefined> {
  const type = (await inspection.means.mapperKinds()).find(({ kind }) =>
    ref.name.endsWith(`-${kind.toLowerCase()}`),
  );
  return (
    type && {
      ...ref,
      apiVersion: type.apiVersion,
      kind: type.kind,
      name: ref.name.slice(0, -type.kind.length - 1),
    }
  );
}

export async function readerHealth(
  name: string,
  reader: SecretReader,
  inspection: Inspection,
): Promise<ReaderHealth> {
  const ref = { ...SECRET, namespace: reader.ref.namespace, name };
  const secret = await inspection.find(ENTRIES_UNCHECKED, ref);
  const writer = secret ? writerOf(secret) : await namesakeMapper(ref, inspection);
  const mapper = writer && (await inspection.find("services", { ...writer, namespace: ref.namespace }));
  const readings = await readPods(
    reader.pods,
    { name, secret: secret ?? undefined, service: mapper ?? undefined },
    inspection,
  );
  const row = { ...reader.ref, secret: name, pods: tallyOf(readings) };
  if (secret === null && reader.isRequired) {
    const missing = writer && mapper === null ? { ...writer, namespace: ref.namespace } : ref;
    await noteRisk([reader.ref], missing, name, inspection);
    return { ...row, ...absent(missing) };
  }
  // Whoever reads a source, as the database itself may, does not depend on svcbind.
  if (!mapper) return { ...row, ...READY };
  return { ...row, ...worstOf(await chainHealth(mapper, inspection), podTrouble(reader.workload, readings)) };
}

/** Each reader of a chain's Secret, or of one that a deleted mapper has taken with it, with that Secret's name. */
export async function readersIn(
  objects: NamespaceObjects,
  inspection: Inspection,
): Promise<[string, SecretReader][]> {
  const { namespace } = objects;
  const readers = await secretReaders(namespace, inspection);
  const inChains = readers.size > 0 ? await chainSecrets(objects, inspection) : new Set();
  const found: [string, SecretReader][] = [];
  for (const [name, ofSecret] of readers) {
    const ref = { ...SECRET, namespace, name };
    // Hand-made Secrets are often named NAME-password.
    const mapper = inChains.has(name) ? undefined : await namesakeMapper(ref, inspection);
    const isOrphaned =
      mapper && mapper.kind !== "Password" && (await inspection.find(ENTRIES_UNCHECKED, ref)) === null;
    for (const reader of ofSecret.values())
      if (inChains.has(name) || (isOrphaned && reader.isRequired)) found.push([name, reader]);
  }
  return found;
}

/** The mappers from which nothing leads to a binding, a workload or a grant, without those that feed another. */
export async function unusedIn(objects: NamespaceObjects, inspection: Inspection): Promise<KubeObject[]> {
  const { namespace, bindings, mappers, grants } = objects;
  if (mappers.length === 0) return [];
  const readers = await secretReaders(namespace, inspection);
  const named = [...bindings, ...grants].flatMap((user) => serviceOf(user) ?? []);
  const used = new Set(named.map(keyOf));
  const fed = new Set<string>();
  const isNamed = (mapper: KubeObject): boolean => {
    const name = inspection.mapperFor(mapper)?.role === "forwarder" ? "" : (bindingNameOf(mapper) ?? "");
    return (
      used.has(keyOf(refOf(mapper))) || readers.has(name) || used.has(keyOf({ ...SECRET, namespace, name }))
    );
  };
  const ends = mappers.filter(isNamed);
  if (ends.length === mappers.length) return [];

  const reached = new Set<string>();
  for (const end of ends) await chainOf(end, inspection, reached);
  const idle = mappers.filter((mapper) => !reached.has(keyOf(refOf(mapper))));
  for (const mapper of idle)
    for (const input of await chainOf(mapper, inspection)) if (input !== mapper) fed.add(keyOf(refOf(input)));
  const unused: KubeObject[] = [];
  // Those of a cycle all feed one another, so they come last.
  for (const mapper of idle.toSorted(
    (a, b) => Number(fed.has(keyOf(refOf(a)))) - Number(fed.has(keyOf(refOf(b)))),
  )) {
    if (reached.has(keyOf(refOf(mapper)))) continue;
    await chainOf(mapper, inspection, reached);
    unused.push(mapper);
  }
  return unused;
}

export async function unusedHealth(mapper: KubeObject, inspection: Inspection): Promise<UnusedChain> {
  const { health, brokenLink } = await chainHealth(mapper, inspection);
  const service = serviceOf(mapper, inspection.mapperFor(mapper));
  return {
    ...refOf(mapper),
    service,
    health: health === "Stale" && !bindingNameOf(mapper) ? "Broken" : health,
    brokenLink,
  };
}
