import { fieldAt, groupKind, guessPlural, isSecret, NotReady, splitApiVersion, textAt } from "@svcbind/kube";
import type { Reader, TypeRef } from "@svcbind/kube";
import type { FixedRead, Mapper } from "../../contract/mapper.js";
import type { ReadRecord } from "./read-record.js";

/** An object that a spec names, and for which the admission policy has checked the author's right. */
export interface CheckedRef extends TypeRef {
  name: string | undefined;
}

/** The kinds of which a mapper may read any object. */
export function fixedReadsOf({ alsoReads, otherKinds }: Mapper): FixedRead[] {
  const own = otherKinds.map(({ apiVersion, plural, namespaced }) => ({
    apiGroup: splitApiVersion(apiVersion).group,
    resource: plural,
    clusterScoped: !namespaced,
  }));
  return [...alsoReads, ...own];
}

/** The fields of the spec that name objects to read. */
export function referenceFieldsOf(mapper: Mapper): readonly string[] {
  if (mapper.role === "forwarder") return ["service"];
  return mapper.role === "service" ? ["service", ...mapper.references] : mapper.references;
}

export function checkedRefsOf(mapper: Mapper, spec: unknown): CheckedRef[] {
  return referenceFieldsOf(mapper)
    .flatMap((field) => fieldAt(spec, field))
    .flatMap((ref) => {
      const [apiVersion, kind, name] = ["apiVersion", "kind", "name"].map((field) => textAt(ref, field));
      // For a computed name, and for a forwarder, the policy asks for the right to all objects of the kind.
      const isExact = mapper.role !== "forwarder" && !name?.includes("{");
      return apiVersion && kind ? [{ apiVersion, kind, name: isExact ? name : undefined }] : [];
    });
}

async function isFixedRead(
  type: TypeRef,
  { fixedReads, namespace }: ReadRecord,
  reader: Reader,
): Promise<boolean> {
  const { group } = splitApiVersion(type.apiVersion);
  const plurals = fixedReads.filter(({ apiGroup }) => apiGroup === group).map(({ resource }) => resource);
  if (plurals.length === 0 || plurals.includes(guessPlural(type.kind))) return plurals.length > 0;
  try {
    const { plural, isGuess } = await reader.resource(type, namespace);
    return isGuess === true ? group !== "" : plurals.includes(plural);
  } catch (error) {
    // The kind cannot be read at all, so nothing was.
    if (error instanceof NotReady) return true;
    throw error;
  }
}

/** A warning for each kind that the code read beyond what the admission policy checks. */
export async function undeclaredReads(
  record: ReadRecord,
  checked: readonly CheckedRef[],
  reader: Reader,
): Promise<string[]> {
  // A service's status can name any Secret, so its author must be allowed to read them all.
  const coversSecrets = checked.some(
    ({ apiVersion, kind }) => apiVersion !== "v1" || !["Secret", "ConfigMap"].includes(kind),
  );
  const suspects = new Map<string, TypeRef>();
  for (const request of record.requests) {
    const isChecked = checked.some(
      (ref) => groupKind(ref) === groupKind(request) && (ref.name === undefined || ref.name === request.name),
    );
    if (!isChecked && !(coversSecrets && isSecret(request))) suspects.set(groupKind(request), request);
  }
  const warnings: string[] = [];
  for (const [kind, type] of suspects) {
    if (await isFixedRead(type, record, reader)) continue;
    warnings.push(
      `the mapper reads ${kind} without declaring it, so the admission policy cannot check that an author may; add it to alsoReads, or name the object in a field of references`,
    );
  }
  return warnings;
}
