import { fieldAt, isRecord, textAt, type KubeObject, type TypeRef } from "@svcbind/kube";

/** Kubernetes' own kinds that run Pods. */
export const WORKLOAD_KINDS: readonly TypeRef[] = [
  ...["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"].map((kind) => ({
    apiVersion: "apps/v1",
    kind,
  })),
  ...["CronJob", "Job"].map((kind) => ({ apiVersion: "batch/v1", kind })),
  ...["ReplicationController", "Pod"].map((kind) => ({ apiVersion: "v1", kind })),
];

/** One way in which one container reads a Secret. */
export type SecretReference = { secret: string; container: string; isOptional: boolean } & (
  | { via: "env"; variable: string; key: string }
  | { via: "envFrom"; prefix: string }
  | {
      via: "volume";
      volume: string;
      mountPath: string;
      /** The kubelet never updates a mount that has one. */
      subPath: string | undefined;
      /** The entries that the volume holds, and their paths in it. Undefined if it holds all, by their names. */
      items: { key: string; path: string }[] | undefined;
    }
);

type Item = Record<string, unknown>;

const CONTAINER_LISTS = ["initContainers", "containers", "ephemeralContainers"];
const MAX_DEPTH = 8;

/** The objects in a list. A list that is absent or malformed has none. */
export function recordsAt(value: unknown, ...path: string[]): Item[] {
  const list = fieldAt(value, ...path);
  return Array.isArray(list) ? list.filter(isRecord) : [];
}

/** Custom workloads keep their PodSpecs anywhere, so this looks for their shape. */
function podSpecsIn(value: unknown, depth: number): Item[] {
  if (typeof value !== "object" || value === null || depth > MAX_DEPTH) return [];
  if (isRecord(value) && Array.isArray(value.containers)) return [value];
  return Object.values(value).flatMap((child) => podSpecsIn(child, depth + 1));
}

export const podSpecsOf = (workload: KubeObject): Item[] => podSpecsIn(workload.spec, 0);

function named(source: unknown, field = "name"): { secret: string; isOptional: boolean } | undefined {
  const secret = textAt(source, field);
  return secret ? { secret, isOptional: fieldAt(source, "optional") === true } : undefined;
}

function mountReferences(mount: Item, container: string, volumes: Item[]): SecretReference[] {
  const volume = volumes.find(({ name }) => name === mount.name);
  const sources = [volume?.secret, ...recordsAt(volume, "projected", "sources").map(({ secret }) => secret)];
  return sources.flatMap((source): SecretReference[] => {
    const found = named(source, "secretName") ?? named(source);
    if (!found) return [];
    const items = recordsAt(source, "items").map((item) => ({
      key: textAt(item, "key") ?? "",
      path: textAt(item, "path") ?? "",
    }));
    return [
      {
        ...found,
        container,
        via: "volume",
        volume: textAt(mount, "name") ?? "",
        mountPath: textAt(mount, "mountPath") ?? "",
        subPath: textAt(mount, "subPath") ?? textAt(mount, "subPathExpr"),
        items: items.length > 0 ? items : undefined,
      },
    ];
  });
}

function containerReferences(item: Item, volumes: Item[]): SecretReference[] {
  const container = textAt(item, "name") ?? "";
  const references: SecretReference[] = [];
  for (const source of recordsAt(item, "envFrom")) {
    const found = named(source.secretRef);
    if (found)
      references.push({ ...found, container, via: "envFrom", prefix: textAt(source, "prefix") ?? "" });
  }
  for (const each of recordsAt(item, "env")) {
    const source = fieldAt(each, "valueFrom", "secretKeyRef");
    const found = named(source);
    const [variable = "", key = ""] = [textAt(each, "name"), textAt(source, "key")];
    if (found) references.push({ ...found, container, via: "env", variable, key });
  }
  for (const mount of recordsAt(item, "volumeMounts"))
    references.push(...mountReferences(mount, container, volumes));
  return references;
}

/** How the containers of a Pod or of any workload read Secrets. For its own alone, `unproject` the workload first. */
export function secretReferences(workload: KubeObject): SecretReference[] {
  return podSpecsOf(workload).flatMap((podSpec) => {
    const volumes = recordsAt(podSpec, "volumes");
    return CONTAINER_LISTS.flatMap((list) => recordsAt(podSpec, list)).flatMap((container) =>
      containerReferences(container, volumes),
    );
  });
}
