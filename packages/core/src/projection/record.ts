import { PREFIX } from "@svcbind/conventions";
import { fieldAt, groupKind, NotReady, shortenName, type KubeObject, type TypeRef } from "@svcbind/kube";
import * as z from "zod";
import { BOUND_LABEL } from "../api/names.js";
import { mappingSchema, PODSPECABLE, type Mapping } from "../mapping/mapping.js";
import { asProblem } from "../problem.js";
import { findContainers } from "./containers.js";
import { valueAt, type Blank } from "./draft.js";

// Workloads in users' clusters hold this format, and what items.ts makes of it. Every later release must read both.
// Format 2 adds `envFrom` and `files`. Only a record that uses them has it, so that an older svcbind refuses
// what it could not remove, and no other workload is rolled out.
const LATEST_VERSION = 2;
const LAYOUT_VERSION = 1;

export const OWN_ANNOTATIONS = ["metadata", "annotations"];

const variableSchema = z.object({
  name: z.string(),
  key: z.string(),
  /** It comes from `env-from`. A release that ignores this field still removes the variable exactly. */
  optional: z.literal(true).optional(),
});

const projectionSchema = z.object({
  /** The binding's group and name: `servicebinding.io/db`. */
  binding: z.string(),
  secret: z.string(),
  directory: z.string(),
  type: z.string().optional(),
  provider: z.string().optional(),
  mode: z.int().optional(),
  revision: z.string().optional(),
  env: z.array(variableSchema).optional(),
  /** The prefix of an `envFrom` source. */
  envFrom: z.string().optional(),
  files: z.array(z.object({ entry: z.string(), path: z.string() })).optional(),
});

const entrySchema = projectionSchema.extend({
  containers: z.array(z.string()),
  /** Variables of `env` that were not added to a container, because it has its own. "=" stands for `envFrom`. */
  skipped: z.array(z.object({ container: z.string(), name: z.string() })).optional(),
});

const recordSchema = z.object({
  version: z.literal([1, LATEST_VERSION]),
  kind: z.string(),
  bindings: z.array(entrySchema),
  /** The containers to which SERVICE_BINDING_ROOT was added. */
  roots: z.array(z.string()),
});

const blankValue = z.union([z.null(), z.strictObject({}), z.tuple([])]);

const layoutSchema = z.object({
  version: z.literal(LAYOUT_VERSION),
  /** Absent for the PodSpec-able default. */
  mapping: mappingSchema.optional(),
  blanks: z.array(z.object({ at: z.array(z.union([z.string(), z.int()])), value: blankValue })).optional(),
  record: recordSchema.optional(),
});

/** What one binding puts into a workload. */
export type Projection = z.output<typeof projectionSchema>;
export type Variable = z.output<typeof variableSchema>;
export type FixedFile = NonNullable<Projection["files"]>[number];
export type RecordEntry = z.output<typeof entrySchema>;
/** All that was added to one workload. It changes only when the Pods must. */
export type BindingRecord = z.output<typeof recordSchema>;

/** How the record was written. It lives in the workload's own metadata, where a change rolls nothing out. */
export interface Layout {
  mapping: Mapping;
  blanks: Blank[];
  /** A copy of the record, since an apply with null Pod annotations erases that and keeps what it describes. */
  record?: BindingRecord | undefined;
}

/** The name under which `skipped` lists `envFrom`. No variable can have it. */
export const ENV_FROM = "=";

/** What an entry records of its binding, without where that was put. */
export function projectionOf({ containers: _, skipped: __, ...projection }: RecordEntry): Projection {
  return projection;
}

export function versionFor(entries: readonly Projection[]): BindingRecord["version"] {
  return entries.some(({ envFrom, files }) => envFrom !== undefined || files) ? LATEST_VERSION : 1;
}

// Children inherit their parent's annotations. With the kind in the key, an inherited record is never ours to edit.
function annotationFor(topic: string, type: TypeRef): string {
  return `${PREFIX}/${shortenName(`${topic}.${groupKind(type).toLowerCase()}`, 63)}`;
}

export const RECORD_PREFIX = `${PREFIX}/record.`;
export const recordAnnotation = (type: TypeRef): string => annotationFor("record", type);
export const layoutAnnotation = (type: TypeRef): string => annotationFor("mapping", type);

function decode<T>(schema: z.ZodType<T>, annotation: string, text: unknown, latest: number): T | undefined {
  if (text === undefined) return undefined;
  let json: unknown;
  try {
    json = JSON.parse(text as string);
  } catch {
    // Reported below, like any other damage.
  }
  const parsed = schema.safeParse(json);
  if (parsed.success) return parsed.data;
  const version = fieldAt(json, "version");
  const isLater = typeof version === "number" && version > latest;
  throw new NotReady("RecordUnreadable", {
    cause: `the annotation ${annotation} ${isLater ? `has format ${version}, from a later svcbind` : "is damaged"}`,
    fix: isLater ? "upgrade this one" : "restore it, or replace the workload with its original manifest",
  });
}

/** The layout that a workload was bound with, if it says. Throws NotReady (`RecordUnreadable`). */
export function readLayout(workload: KubeObject): Layout | undefined {
  const annotation = layoutAnnotation(workload);
  const layout = decode(
    layoutSchema,
    annotation,
    valueAt(workload, [...OWN_ANNOTATIONS, annotation]),
    LAYOUT_VERSION,
  );
  return (
    layout && { mapping: layout.mapping ?? PODSPECABLE, blanks: layout.blanks ?? [], record: layout.record }
  );
}

export function formatLayout({ mapping, blanks, record }: Layout): string {
  return JSON.stringify({
    version: LAYOUT_VERSION,
    ...(JSON.stringify(mapping) !== JSON.stringify(PODSPECABLE) && { mapping }),
    ...(blanks.length > 0 && { blanks }),
    ...(record && { record: recordSchema.parse(record) }),
  });
}

/** The same record always gives the same text, since a change of text rolls the workload out. */
export function formatRecord(record: BindingRecord): string {
  return JSON.stringify(recordSchema.parse(record));
}

/**
 * The layout to unbind by. `current` serves where the workload has lost its own, or is read through
 * a version of its API that has another shape.
 */
export function effectiveLayout(workload: KubeObject, current: Mapping): Layout {
  const stored = readLayout(workload);
  if (!stored) return { mapping: current, blanks: [] };
  const hasMoved =
    findContainers(workload, stored.mapping).length === 0 && findContainers(workload, current).length > 0;
  return hasMoved ? { ...stored, mapping: current, blanks: [] } : stored;
}

/** The record written to `kind` among these annotations, such as the one that a Pod inherits. */
export function recordIn(annotations: unknown, kind: TypeRef): BindingRecord | undefined {
  const annotation = recordAnnotation(kind);
  return decode(recordSchema, annotation, fieldAt(annotations, annotation), LATEST_VERSION);
}

/** Every readable record among a Pod's annotations: its own, and those that it inherits. */
export function recordsIn(annotations: Record<string, string> = {}): BindingRecord[] {
  return Object.entries(annotations).flatMap(([key, text]) => {
    try {
      return key.startsWith(RECORD_PREFIX) ? (decode(recordSchema, key, text, LATEST_VERSION) ?? []) : [];
    } catch (error) {
      asProblem(error);
      return [];
    }
  });
}

export function recordAt(workload: KubeObject, { mapping, record: copy }: Layout): BindingRecord | undefined {
  const { annotations = OWN_ANNOTATIONS } = mapping;
  return (
    recordIn(valueAt(workload, annotations), workload) ??
    recordIn(workload.metadata.annotations, workload) ??
    copy
  );
}

/** A workload's own record, never an inherited one. Throws NotReady (`RecordUnreadable`). */
export function readRecord(workload: KubeObject, current: Mapping = PODSPECABLE): BindingRecord | undefined {
  return recordAt(workload, effectiveLayout(workload, current));
}

/** A quick test for an object whose mapping is not at hand. A child that only inherits its parent's marks fails it. */
export function mayBeBound(object: KubeObject): boolean {
  const { annotations = {}, labels = {}, ownerReferences = [] } = object.metadata;
  return (
    layoutAnnotation(object) in annotations ||
    (BOUND_LABEL in labels && ownerReferences.length === 0) ||
    fieldAt(object, "spec", "template", "metadata", "annotations", recordAnnotation(object)) !== undefined
  );
}
