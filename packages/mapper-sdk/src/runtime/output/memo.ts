import { compareText, fieldAt, NotReady, type KubeObject } from "@svcbind/kube";
import * as z from "zod";
import { LIMITS } from "../../contract/limits.js";
import type { GeneratorMapper, Mapper } from "../../contract/mapper.js";
import { MEMO_ANNOTATION, parseAnnotation } from "./provenance.js";
import type { Memo } from "../../contract/context.js";

const memoSchema = z.record(z.string(), z.string());

export const isStateful = (mapper: Mapper): mapper is GeneratorMapper & { stateful: true } =>
  mapper.role === "generator" && mapper.stateful;

/** A restore from backup keeps a resource's annotations and drops its status, so a memo that must last goes there. */
export const copiesMemo = (mapper: Mapper): boolean =>
  isStateful(mapper) || (mapper.role !== "forwarder" && mapper.durableMemo);

/** The memo on an output Secret, or its copy on the resource. */
export function memoOf(object: KubeObject | undefined): Memo | undefined {
  return parseAnnotation(object, MEMO_ANNOTATION, memoSchema);
}

/** What the mapper is told that it remembered. An import's status names its lender, should the Secret be lost. */
export function recalledMemo(
  mapper: Mapper,
  object: KubeObject,
  held: KubeObject | undefined,
): Memo | undefined {
  if (mapper.role === "import")
    return memoOf(held) ?? memoSchema.safeParse(fieldAt(object, "status", "grant")).data;
  return memoOf(held) ?? (copiesMemo(mapper) ? memoOf(object) : undefined);
}

/** The same memo always gives the same text, so that it causes no write. */
export function formatMemo(memo: Memo): string {
  const sorted = Object.entries(memoSchema.parse(memo)).sort(([a], [b]) => compareText(a, b));
  const text = JSON.stringify(Object.fromEntries(sorted));
  if (Buffer.byteLength(text) <= LIMITS.memoBytes) return text;
  throw new NotReady("LimitExceeded", `the mapper's memo is past the limit of ${LIMITS.memoBytes} bytes`);
}
