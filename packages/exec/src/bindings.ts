import { suggestion } from "@svcbind/conventions";
import { DEFAULT_ROOT, readRecord, recordsIn, ROOT_VARIABLE, type RecordEntry } from "@svcbind/core";
import { podSpecsOf, recordsAt } from "@svcbind/explain";
import { describeRef, NotReady, refOf, SECRET, textAt, type KubeObject, type Reader } from "@svcbind/kube";
import { ownEntries } from "@svcbind/mapper-sdk/internal";

export type BindingEntries = ReadonlyMap<string, Buffer>;

/** What one binding gives to one container. */
export interface GivenBinding {
  directory: string;
  entries: BindingEntries;
  /** The entry of each variable, by the variable's name. */
  variables: ReadonlyMap<string, string>;
  /** The entries at fixed paths. */
  files: readonly { entry: string; path: string }[];
}

export interface BoundContainerView {
  /** Where the container has its bindings. */
  root: string;
  bindings: GivenBinding[];
}

const DEFAULT_CONTAINER = "kubectl.kubernetes.io/default-container";
const DIRECTORY = /^(?!\.\.?$)[a-z0-9.-]+$/;

/** A Pod or a ReplicaSet has the record of the workload that made it. */
function recordedIn(workload: KubeObject): RecordEntry[] {
  const own = readRecord(workload);
  return (own ? [own] : recordsIn(workload.metadata.annotations)).flatMap(({ bindings }) => bindings);
}

/** As kubectl chooses, among the containers that are bound. */
function chooseContainer(workload: KubeObject, bound: readonly string[], wanted: string | undefined): string {
  if (wanted !== undefined && !bound.includes(wanted))
    throw new NotReady(
      "NotBound",
      `no container ${JSON.stringify(wanted)} has a binding${suggestion(wanted, bound)}`,
    );
  const preferred = [
    wanted,
    textAt(workload, "spec", "template", "metadata", "annotations", DEFAULT_CONTAINER),
    workload.metadata.annotations?.[DEFAULT_CONTAINER],
    ...podSpecsOf(workload).flatMap((spec) =>
      recordsAt(spec, "containers").map((each) => textAt(each, "name")),
    ),
  ];
  return preferred.find((name) => name !== undefined && bound.includes(name)) ?? bound[0] ?? "";
}

async function give(
  entry: RecordEntry,
  container: string,
  namespace: string | undefined,
  reader: Reader,
): Promise<GivenBinding> {
  const { secret: name, directory, type, provider, env = [], envFrom, files = [], skipped = [] } = entry;
  // Whoever may edit the workload may edit its record, and this becomes a path on the caller's machine.
  if (!DIRECTORY.test(directory))
    throw new NotReady(
      "RecordUnreadable",
      `the workload's record has the directory ${JSON.stringify(directory)}, which no binding can`,
    );
  const secret = await reader.get({ ...SECRET, namespace, name });
  const entries = new Map(secret && ownEntries(secret));
  if (entries.size === 0)
    throw new NotReady("SecretNotFound", {
      cause: `Secret "${name}" of the binding ${directory} ${secret ? "is empty" : "does not exist"}`,
      fix: "svcbind explain says why",
    });
  const variables = new Map(
    envFrom === undefined ? [] : [...entries.keys()].map((key) => [envFrom + key, key]),
  );
  for (const [key, value] of Object.entries({ type, provider }))
    if (value) entries.set(key, Buffer.from(value));
  for (const each of env) variables.set(each.name, each.key);
  for (const each of skipped) if (each.container === container) variables.delete(each.name);
  return { directory, entries, variables, files };
}

/** What a container of the workload is given, by its record, with a `get` of each Secret. Throws NotReady. */
export async function readBindings(
  workload: KubeObject,
  wanted: string | undefined,
  reader: Reader,
): Promise<BoundContainerView> {
  const recorded = recordedIn(workload);
  if (recorded.length === 0)
    throw new NotReady("NotBound", {
      cause: `${describeRef(refOf(workload))} has no binding`,
      fix: "bind it, or name one of its Pods if those are bound by label",
    });
  const container = chooseContainer(
    workload,
    [...new Set(recorded.flatMap(({ containers }) => containers))],
    wanted,
  );
  const own = podSpecsOf(workload)
    .flatMap((spec) => [...recordsAt(spec, "initContainers"), ...recordsAt(spec, "containers")])
    .find(({ name }) => name === container);
  const root =
    textAt(
      recordsAt(own, "env").findLast(({ name }) => name === ROOT_VARIABLE),
      "value",
    ) ?? DEFAULT_ROOT;
  const bindings = recorded
    .filter(({ containers }) => containers.includes(container))
    .map((entry) => give(entry, container, workload.metadata.namespace, reader));
  return { root, bindings: await Promise.all(bindings) };
}
