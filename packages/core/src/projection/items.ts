import { PREFIX } from "@svcbind/conventions";
import { isRecord, shortHash } from "@svcbind/kube";
import { DEFAULT_ROOT, ROOT_VARIABLE } from "../api/names.js";
import type { Item } from "./draft.js";
import type { Projection, Variable } from "./record.js";

const DEFAULT_MODE = 0o644;
const OVERRIDES = ["type", "provider"] as const;

/** Fields that change what an item gives, so that no server would add them as a default. */
const NARROWING_FIELDS = ["subPath", "subPathExpr", "items", "prefix"];

export const rootItem = (): Item => ({ name: ROOT_VARIABLE, value: DEFAULT_ROOT });

/** What one projection adds to a workload of one kind. */
export interface Items {
  volumeName: string;
  /** The binding's directory, then the volume of its fixed files if it has any. */
  volumes: Item[];
  fileMounts: Item[];
  env: Item[];
  envFrom: Item | undefined;
  annotations: [key: string, value: string][];
}

export function variableItem(projection: Projection, { name, key, optional }: Variable): Item {
  const override = key === "type" || key === "provider" ? projection[key] : undefined;
  // A literal, since Knative refuses fieldRef. Doubling keeps the kubelet from expanding $(NAME) in it.
  if (override !== undefined) return { name, value: override.split("$").join("$$") };
  return {
    name,
    valueFrom: { secretKeyRef: { name: projection.secret, key, ...(optional && { optional }) } },
  };
}

/** The volume of the fixed files names its entries, so the kubelet waits for one that is absent. */
function fileSources({ secret, files = [] }: Projection, overrides: readonly { path: string }[]): Item[] {
  const entries = [...new Set(files.map(({ entry }) => entry))].sort();
  const overridden = overrides.filter(({ path }) => entries.includes(path));
  const items = entries
    .filter((key) => !overridden.some(({ path }) => path === key))
    .map((key) => ({ key, path: key }));
  return [
    ...(items.length > 0 ? [{ secret: { name: secret, items } }] : []),
    ...(overridden.length > 0 ? [{ downwardAPI: { items: overridden } }] : []),
  ];
}

const idOf = (binding: string, kind: string): string => shortHash(`${kind} ${binding}`);

/** The volume that holds a binding's directory. `kind` is the record's. */
export const volumeNameOf = (binding: string, kind: string): string => `svcbind-${idOf(binding, kind)}`;
export const filesVolumeName = (volumeName: string): string => `${volumeName}-files`;

/** How many variables and mounts a projection adds to each container. */
export function sizeOf({ env = [], files = [] }: Projection): number {
  return 1 + env.length + files.length;
}

/** The API server's defaults are spelled out, so that what is read back equals what was written. */
export function itemsOf(projection: Projection, kind: string): Items {
  const { binding, secret, mode = DEFAULT_MODE, env = [], envFrom, files = [] } = projection;
  const id = idOf(binding, kind);
  const annotation = (field: string): string => `${PREFIX}/${field}-${id}`;
  const overrides = OVERRIDES.filter((field) => projection[field] !== undefined).map((field) => ({
    path: field,
    fieldRef: { apiVersion: "v1", fieldPath: `metadata.annotations['${annotation(field)}']` },
  }));

  // A later source wins over an earlier one, so the overrides need no copy of the Secret.
  const sources: Item[] = [{ secret: { name: secret } }];
  if (overrides.length > 0) sources.push({ downwardAPI: { items: overrides } });

  const volumeName = volumeNameOf(binding, kind);
  const name = filesVolumeName(volumeName);
  const volumes = [{ name: volumeName, projected: { defaultMode: mode, sources } }];
  if (files.length > 0)
    volumes.push({ name, projected: { defaultMode: mode, sources: fileSources(projection, overrides) } });
  return {
    volumeName,
    volumes,
    fileMounts: files.map(({ entry, path }) => ({ name, mountPath: path, subPath: entry, readOnly: true })),
    env: env.map((each) => variableItem(projection, each)),
    envFrom:
      envFrom === undefined
        ? undefined
        : { ...(envFrom && { prefix: envFrom }), secretRef: { name: secret } },
    annotations: ([...OVERRIDES, "revision"] as const).flatMap((field): Items["annotations"] => {
      const value = projection[field];
      return value === undefined ? [] : [[annotation(field), value]];
    }),
  };
}

/** Whether `found` is what was written, apart from fields that a server has defaulted since. */
export function isAsWritten(found: unknown, written: unknown): boolean {
  if (Array.isArray(written)) {
    return (
      Array.isArray(found) &&
      found.length === written.length &&
      written.every((item, index) => isAsWritten(found[index], item))
    );
  }
  if (!isRecord(written)) return found === written;
  return (
    isRecord(found) &&
    Object.entries(written).every(([field, value]) => isAsWritten(found[field], value)) &&
    NARROWING_FIELDS.every((field) => field in written || !found[field])
  );
}
