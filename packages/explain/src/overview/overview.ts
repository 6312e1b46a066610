import { didYouMean } from "@svcbind/conventions";
import { BINDING_KINDS, serviceBindingKind } from "@svcbind/core";
import {
  compareText,
  NotReady,
  refOf,
  SECRET,
  StartupError,
  type KubeObject,
  type TypeRef,
} from "@svcbind/kube";
import { NOT_RUNNING } from "../checks/controllers.js";
import { Inspection, type Means } from "../inspection.js";
import { looksAt, patiently, type LiveOptions } from "../live.js";
import { POD } from "../pods/template.js";
import { templateKinds } from "../readers.js";
import type { WorkloadAtRisk } from "../report.js";
import { exportHealth, readerHealth, readersIn, unusedHealth, unusedIn } from "./beyond-bindings.js";
import type { ExportHealth, NamespaceObjects, ReaderHealth, UnusedChain } from "./beyond-bindings.js";
import { bindingHealth, type BindingHealth } from "./binding-health.js";
import type { Health } from "./health.js";

const NAMESPACE = { apiVersion: "v1", kind: "Namespace" };
/** For more rows than this, a second look lists each kind again. */
const MANY_DOUBTS = 50;

/** `svcbind status -o json` prints this, so its fields are public. */
export interface Overview {
  /** Whether nothing is broken. A pause is deliberate, and does not count. */
  healthy: boolean;
  bindings: BindingHealth[];
  readers: ReaderHealth[];
  exports: ExportHealth[];
  unused: UnusedChain[];
  atRisk: WorkloadAtRisk[];
  warnings: string[];
  /** What the caller could not see, and so was not checked. */
  unseen: string[];
}

/** A line of the overview, and how to work it out in a later look. */
interface Row<Value extends Health> {
  value: Value;
  again(this: void, inspection: Inspection): Promise<Value | undefined>;
}

async function rowOf<Value extends Health>(
  object: KubeObject,
  judge: (object: KubeObject, inspection: Inspection) => Promise<Value>,
  inspection: Inspection,
): Promise<Row<Value>> {
  const again = async (later: Inspection): Promise<Value | undefined> => {
    const fresh = await later.find("later changes", refOf(object));
    return fresh ? judge(fresh, later) : undefined;
  };
  return { value: await judge(object, inspection), again };
}

async function listObjects(scope: string | undefined, inspection: Inspection): Promise<NamespaceObjects[]> {
  const { reader, mappers, mapperKinds } = inspection.means;
  const required = reader.list(serviceBindingKind, scope, {}).catch((error: unknown) => {
    throw error instanceof NotReady ? new StartupError(error.message) : error;
  });
  // Asked for at once, the lists overlap. A refusal is noted when a check meets it.
  for (const type of [SECRET, POD, ...templateKinds(inspection)])
    void reader.list(type, scope, {}).catch(() => {});
  const listAll = async (unchecked: string, kinds: readonly TypeRef[]): Promise<KubeObject[]> =>
    (await Promise.all(kinds.map((kind) => inspection.list(unchecked, kind, scope)))).flatMap(
      (each) => each ?? [],
    );
  const grantKinds = mappers.flatMap(({ otherKinds }) => otherKinds.filter((kind) => kind.usersOf));
  const [, bindings, allMappers, grants] = await Promise.all([
    required,
    listAll("bindings", BINDING_KINDS),
    mapperKinds().then((kinds) => listAll("mappers", kinds)),
    listAll("exports", grantKinds),
  ]);

  const byNamespace = new Map<string, NamespaceObjects>();
  const objectsIn = (namespace: string): NamespaceObjects => {
    const objects = byNamespace.get(namespace) ?? { namespace, bindings: [], mappers: [], grants: [] };
    byNamespace.set(namespace, objects);
    return objects;
  };
  if (scope !== undefined) objectsIn(scope);
  for (const [group, objects] of [
    ["bindings", bindings],
    ["mappers", allMappers],
    ["grants", grants],
  ] as const)
    for (const object of objects.toSorted((a, b) => compareText(a.metadata.name, b.metadata.name)))
      if (!object.metadata.deletionTimestamp) objectsIn(object.metadata.namespace ?? "")[group].push(object);
  // The last mapper of a namespace may have been deleted from under a workload.
  for (const type of scope === undefined ? templateKinds(inspection) : [])
    for (const { metadata } of await reader.list(type, scope, {}).catch(() => []))
      objectsIn(metadata.namespace ?? "");
  return [...byNamespace.values()].sort((a, b) => compareText(a.namespace, b.namespace));
}

/** A list in a namespace that does not exist is empty, and no error. */
async function assertNamespace(name: string, inspection: Inspection): Promise<void> {
  if ((await inspection.find("whether the namespace exists", { ...NAMESPACE, name })) !== null) return;
  const names = (await inspection.reader.list(NAMESPACE, undefined, {}).catch(() => [])).map(
    ({ metadata }) => metadata.name,
  );
  throw new StartupError(`the cluster has no namespace ${JSON.stringify(name)}${didYouMean(name, names)}`);
}

const isDoubtful = ({ value }: Row<Health>): boolean => value.brokenLink?.reason === NOT_RUNNING;

/** Lists are not taken at one instant, and a rotation may be under way, so what looks neglected gets another look. */
async function confirm(rows: Row<Health>[], scope: string | undefined, means: () => Means): Promise<void> {
  await patiently(
    rows.filter(isDoubtful),
    (doubtful) => doubtful.length > 0,
    async (doubtful) => {
      const later = new Inspection(means(), scope);
      for (const row of doubtful) row.value = (await row.again(later)) ?? row.value;
      return doubtful.filter(isDoubtful);
    },
  );
}

/** The health of every binding and chain in a namespace, or with no `scope`, in the cluster. Throws StartupError. */
export async function overview(
  scope: string | undefined,
  options: Omit<LiveOptions, "namespace">,
): Promise<Overview> {
  const means = looksAt(options);
  const listsFirst = scope === undefined ? "cluster" : "namespace";
  const inspection = new Inspection(means({ listsFirst }), scope);
  const bindings: Row<BindingHealth>[] = [];
  const readers: Row<ReaderHealth>[] = [];
  const exports: Row<ExportHealth>[] = [];
  const unused: Row<UnusedChain>[] = [];
  for (const objects of await listObjects(scope, inspection)) {
    for (const binding of objects.bindings) bindings.push(await rowOf(binding, bindingHealth, inspection));
    for (const grant of objects.grants) exports.push(await rowOf(grant, exportHealth, inspection));
    for (const mapper of await unusedIn(objects, inspection))
      unused.push(await rowOf(mapper, unusedHealth, inspection));
    for (const [secret, reader] of await readersIn(objects, inspection)) {
      const again = (look: Inspection): Promise<ReaderHealth> => readerHealth(secret, reader, look);
      readers.push({ value: await again(inspection), again });
    }
  }
  const rows = [...bindings, ...readers, ...exports, ...unused];
  if (scope !== undefined && rows.length === 0) await assertNamespace(scope, inspection);
  await confirm(rows, scope, () => means(rows.filter(isDoubtful).length > MANY_DOUBTS ? { listsFirst } : {}));

  return {
    healthy: rows.every(({ value: { health } }) => health === "Ready" || health === "Paused"),
    bindings: bindings.map(({ value }) => value),
    readers: readers.map(({ value }) => value),
    exports: exports.map(({ value }) => value),
    unused: unused.map(({ value }) => value),
    atRisk: [...inspection.atRisk.values()],
    warnings: [...inspection.warnings],
    unseen: [...inspection.unseen],
  };
}
