import { PREFIX } from "@svcbind/conventions";
import { fieldAt, groupKind, isSecret, SECRET, shortenName, textAt } from "@svcbind/kube";
import type { KubeObject, ObjectRef, OwnerReference, TypeRef } from "@svcbind/kube";
import type * as z from "zod";

/** On a ClusterRole, grants its rules to every mapper. */
export const MAPPER_READS_LABEL = `${PREFIX}/mapper-reads`;

export const MAPPER_ANNOTATION = `${PREFIX}/mapper`;
export const REVISION_ANNOTATION = `${PREFIX}/revision`;
export const INHERITED_ANNOTATION = `${PREFIX}/inherited-from`;
export const REVISION_TIME_ANNOTATION = `${PREFIX}/revision-time`;
/** On a Secret whose credentials are older than its last change. */
export const ROTATION_TIME_ANNOTATION = `${PREFIX}/rotation-time`;
export const MEMO_ANNOTATION = `${PREFIX}/memo`;
/** On a Secret whose entries name files under the directory at which it is mounted. */
export const DIRECTORY_ANNOTATION = `${PREFIX}/directory`;
/** On a Secret that was made from passwords which it does not show by name. See blanks.ts. */
export const CREDENTIAL_INPUTS_ANNOTATION = `${PREFIX}/credential-inputs`;
/** On a Secret that outlives its mapper. It holds the mapper's API version, which no owner reference gives. */
export const KEPT_ANNOTATION = `${PREFIX}/kept`;
/** On a Secret that was emptied because a grant ended. */
export const REVOKED_ANNOTATION = `${PREFIX}/revoked`;
/** On a Secret that was made from borrowed entries. See grants.ts. */
export const GRANTS_ANNOTATION = `${PREFIX}/grants`;

export interface NamedRef extends TypeRef {
  name: string;
}

export function namedRef({ apiVersion, kind, metadata }: KubeObject): NamedRef {
  return { apiVersion, kind, name: metadata.name };
}

/** The reference that a field of a spec or status holds, if it is complete. */
export function asNamedRef(value: unknown): NamedRef | undefined {
  const [apiVersion, kind, name] = ["apiVersion", "kind", "name"].map((field) => textAt(value, field));
  return apiVersion && kind && name ? { apiVersion, kind, name } : undefined;
}

/** The mappers that this one read, by its own status. One has a namespace only if that is another one. */
export function upstreamRefs(mapper: KubeObject): (NamedRef & ObjectRef)[] {
  return [fieldAt(mapper, "status", "upstream")].flat().flatMap((value) => {
    const [ref, namespace] = [asNamedRef(value), textAt(value, "namespace")];
    return ref ? [{ ...ref, ...(namespace && { namespace }) }] : [];
  });
}

/** `<Kind>.<group>/<name>`, which survives a restore from backup as a UID does not. */
export function identityOf(ref: NamedRef): string {
  return `${groupKind(ref)}/${ref.name}`;
}

/** Mappers of different kinds often share a name, and so does the operator's own Secret. */
export function outputName({ kind, name }: Pick<NamedRef, "kind" | "name">): string {
  return shortenName(`${name}-${kind.toLowerCase()}`, 253);
}

export function outputRef(mapper: KubeObject): ObjectRef {
  return { ...SECRET, namespace: mapper.metadata.namespace ?? "", name: outputName(namedRef(mapper)) };
}

export function annotationOf(object: KubeObject | undefined, key: string): string | undefined {
  return textAt(object, "metadata", "annotations", key);
}

export function controllerOf(object: KubeObject): OwnerReference | undefined {
  return object.metadata.ownerReferences?.find((owner) => owner.controller);
}

/** The mapper that wrote this Secret, if one did. */
export function writerOf(object: KubeObject): NamedRef | undefined {
  const mark = isSecret(object) ? annotationOf(object, MAPPER_ANNOTATION) : undefined;
  if (!mark) return undefined;
  const [kind, name] = [mark.split(".")[0], mark.split("/")[1]];
  const owner =
    controllerOf(object) ?? asNamedRef({ apiVersion: annotationOf(object, KEPT_ANNOTATION), kind, name });
  if (!owner || mark !== identityOf(owner)) return undefined;
  return { apiVersion: owner.apiVersion, kind: owner.kind, name: owner.name };
}

/** The name of a service's binding Secret. A Secret is its own. */
export function bindingNameOf(service: KubeObject): string | undefined {
  return isSecret(service) ? service.metadata.name : textAt(service, "status", "binding", "name");
}

/** Reads an annotation that holds JSON. Anybody may have edited it, so one that does not fit counts as absent. */
export function parseAnnotation<T>(
  object: KubeObject | undefined,
  key: string,
  schema: z.ZodType<T>,
): T | undefined {
  return parseJson(annotationOf(object, key), schema);
}

export function parseJson<T>(text: string | undefined, schema: z.ZodType<T>): T | undefined {
  if (text === undefined) return undefined;
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
