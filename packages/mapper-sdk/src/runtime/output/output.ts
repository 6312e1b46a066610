import {
  compareText,
  describeRef,
  fieldAt,
  isRecord,
  NotReady,
  SECRET,
  type KubeObject,
} from "@svcbind/kube";
import * as z from "zod";
import { ownEntries } from "../../contract/entries.js";
import { LIMITS } from "../../contract/limits.js";
import type { MapResult } from "../../contract/context.js";
import { annotationOf, controllerOf, identityOf, namedRef, outputName } from "./provenance.js";
import { INHERITED_ANNOTATION, MAPPER_ANNOTATION, REVISION_ANNOTATION } from "./provenance.js";
import {
  CREDENTIAL_INPUTS_ANNOTATION,
  DIRECTORY_ANNOTATION,
  GRANTS_ANNOTATION,
  KEPT_ANNOTATION,
  MEMO_ANNOTATION,
} from "./provenance.js";
import { REVISION_TIME_ANNOTATION, REVOKED_ANNOTATION, ROTATION_TIME_ANNOTATION } from "./provenance.js";
import { entryNameSchema } from "../../contract/schemas.js";

export interface Output {
  /** Sorted by name. */
  entries: ReadonlyMap<string, Buffer>;
  /** What is stored with the data, by annotation. One that is left out is removed. */
  notes: Partial<Record<(typeof NOTES)[number], string | undefined>>;
  /** The mapper's own status fields. Only a run gives them, so an output that is merely kept has none. */
  reported?: Record<string, unknown>;
  /** A new type would mean deleting the Secret first, and a crash could then lose it. */
  keepsType?: boolean;
}

const NOTES = [
  INHERITED_ANNOTATION,
  DIRECTORY_ANNOTATION,
  CREDENTIAL_INPUTS_ANNOTATION,
  MEMO_ANNOTATION,
  KEPT_ANNOTATION,
  GRANTS_ANNOTATION,
  REVOKED_ANNOTATION,
] as const;

const timeSchema = z.iso.datetime();

export interface Revision {
  token: string;
  /** Absent from a Secret that has not changed since an older version wrote it. */
  time: string | undefined;
  /** When the credentials last changed, if that was earlier. */
  rotationTime?: string | undefined;
}

export function revisionOf(secret: KubeObject | undefined): Revision | undefined {
  const token = annotationOf(secret, REVISION_ANNOTATION);
  // The time goes into the status, where the API server would refuse anything else.
  const [time, rotationTime] = [REVISION_TIME_ANNOTATION, ROTATION_TIME_ANNOTATION].map((key) => {
    const text = annotationOf(secret, key);
    return text === undefined ? undefined : timeSchema.safeParse(text).data;
  });
  return token ? { token, time, rotationTime } : undefined;
}

/** The output that would leave this Secret as it is. */
export function outputIn(secret: KubeObject): Output {
  return {
    entries: new Map(ownEntries(secret)),
    notes: Object.fromEntries(NOTES.map((key) => [key, annotationOf(secret, key)])),
  };
}

function toBytes(name: string, value: unknown): Buffer {
  const flaw = entryNameSchema.safeParse(name).error?.issues[0]?.message;
  if (flaw) throw new NotReady("InvalidEntry", `${JSON.stringify(name)} cannot name an entry: ${flaw}`);
  if (typeof value === "string") return Buffer.from(value);
  if (value instanceof Uint8Array) return Buffer.from(value.buffer, value.byteOffset, value.byteLength);
  throw new NotReady("InvalidEntry", `the mapper gave entry "${name}" a ${typeof value}, not text or bytes`);
}

/** Lays the mapped entries over the inherited ones, within what a Secret can hold. */
export function mergeEntries(
  inherited: Iterable<[string, Buffer]>,
  mapped: Awaited<MapResult>,
): Output["entries"] {
  const entries = new Map(inherited);
  const additions: Iterable<[string, unknown]> = Symbol.iterator in mapped ? mapped : Object.entries(mapped);
  for (const [name, value] of additions) if (value !== undefined) entries.set(name, toBytes(name, value));

  const fix = "map less, or set inherit to false";
  if (entries.size > LIMITS.outputEntries) {
    throw new NotReady("LimitExceeded", {
      cause: `the output is past the limit of ${LIMITS.outputEntries} entries`,
      fix,
    });
  }
  if ([...entries.values()].reduce((sum, value) => sum + value.length, 0) > LIMITS.outputBytes) {
    throw new NotReady("LimitExceeded", {
      cause: `the output is past the limit of ${LIMITS.outputBytes} bytes`,
      fix,
    });
  }
  return new Map([...entries].sort(([a], [b]) => compareText(a, b)));
}

/** Whether the mapper wrote this Secret, perhaps before a restore from backup changed its UID. */
export function isOutputOf(mapper: KubeObject, secret: KubeObject): boolean {
  const identity = identityOf(namedRef(mapper));
  const owner = controllerOf(secret);
  if (owner && identityOf(owner) !== identity) return false;
  return (
    annotationOf(secret, MAPPER_ANNOTATION) === identity || (!!owner && owner.uid === mapper.metadata.uid)
  );
}

/** With `adopter`, the Secret may hold the only copy of what that resource stands for. */
export function notOurs(secret: KubeObject, adopter?: KubeObject): NotReady {
  const owner = controllerOf(secret);
  const whose = owner ? `belongs to ${describeRef(owner)}` : "was not made by this mapper";
  const { namespace, name } = secret.metadata;
  const mark = adopter && `${MAPPER_ANNOTATION}=${identityOf(namedRef(adopter))}`;
  const rename = "give the mapper another name";
  const adopt = `${rename}, or have it take the Secret over as it is: kubectl annotate secret ${name} -n ${namespace} --overwrite ${mark}`;
  const fix = owner ? rename : mark ? adopt : `${rename}, or delete that Secret if nothing needs it`;
  return new NotReady("SecretConflict", {
    cause: `the output Secret "${secret.metadata.name}" exists and ${whose}`,
    fix,
  });
}

/** The output Secret. Labels, annotations, owners and finalizers that others put on `existing` stay. */
export function outputSecret(
  mapper: KubeObject,
  { entries, notes, keepsType }: Output,
  revision: Revision | undefined,
  existing?: KubeObject,
): KubeObject {
  const self = namedRef(mapper);
  const { namespace, uid } = mapper.metadata;
  const { labels, finalizers, ownerReferences = [], resourceVersion } = existing?.metadata ?? {};
  const annotations = Object.entries({
    ...existing?.metadata.annotations,
    [MAPPER_ANNOTATION]: identityOf(self),
    ...(revision && {
      [REVISION_ANNOTATION]: revision.token,
      [REVISION_TIME_ANNOTATION]: revision.time,
      [ROTATION_TIME_ANNOTATION]: revision.rotationTime,
    }),
    ...Object.fromEntries(NOTES.map((key) => [key, notes[key]])),
  }).filter((entry): entry is [string, string] => entry[1] !== undefined);
  const otherOwners = ownerReferences.filter((owner) => identityOf(owner) !== identityOf(self));
  const owner =
    uid && !notes[KEPT_ANNOTATION] ? [{ ...self, uid, controller: true, blockOwnerDeletion: true }] : [];
  const owners = [...otherOwners, ...owner];
  const type = entries.get("type")?.toString();
  // A new type would mean deleting the Secret, and a deletion does not reach the files in running Pods.
  const keptType = (keepsType || notes[REVOKED_ANNOTATION]) && existing?.type;
  return {
    ...SECRET,
    metadata: {
      name: outputName(self),
      ...(namespace && { namespace }),
      ...(resourceVersion && { resourceVersion }),
      ...(labels && { labels }),
      ...(finalizers && { finalizers }),
      annotations: Object.fromEntries(annotations),
      ...(uid && owners.length > 0 && { ownerReferences: owners }),
    },
    type: keptType || (type ? `servicebinding.io/${type}` : "Opaque"),
    ...(fieldAt(existing, "immutable") === true && { immutable: true }),
    data: Object.fromEntries([...entries].map(([name, value]) => [name, value.toString("base64")])),
  };
}

export function hasData({ data }: KubeObject, { entries }: Output): boolean {
  const stored = Object.entries(isRecord(data) ? data : {});
  return (
    stored.length === entries.size &&
    stored.every(([name, text]) => entries.get(name)?.toString("base64") === text)
  );
}

/** Throws NotReady if somebody has put the present output beyond the change that it needs. */
export function checkWritable(mapper: KubeObject, output: Output, existing: KubeObject): void {
  const { name, deletionTimestamp, finalizers = [] } = existing.metadata;
  if (!deletionTimestamp && existing.immutable !== true) return;
  const wanted = outputSecret(mapper, output, undefined, existing);
  const needsNewType = (existing.type ?? "Opaque") !== wanted.type;
  if (needsNewType && deletionTimestamp) {
    const held = `but finalizers hold it; remove them: ${finalizers.join(", ")}`;
    throw new NotReady("OutputRejected", `Secret "${name}" must be replaced for its new type, ${held}`);
  }
  if (!needsNewType && existing.immutable === true && !hasData(existing, output)) {
    const fix = "delete it, and it is made again";
    throw new NotReady("OutputRejected", {
      cause: `somebody made the output Secret "${name}" immutable`,
      fix,
    });
  }
}
