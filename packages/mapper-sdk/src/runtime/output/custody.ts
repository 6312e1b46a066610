import type { KubeObject } from "@svcbind/kube";
import type { GeneratorMapper } from "../../contract/mapper.js";
import { outputIn, type Output } from "./output.js";
import { KEPT_ANNOTATION, MEMO_ANNOTATION } from "./provenance.js";

/** A spec that cannot be read must not cost the Secret. */
function keepsSecret({ keepsSecret: keeps, definition }: GeneratorMapper, object: KubeObject): boolean {
  const { success, data } = definition.spec.safeParse(object.spec ?? {});
  return keeps !== undefined && (!success || keeps(data as object));
}

/**
 * What is written for an output that cannot be made again. Whether it outlives its resource does not wait for a run
 * to succeed, or for a pause to end. `memo` is what a run remembered before it failed.
 */
export function inCustody(
  mapper: GeneratorMapper,
  object: KubeObject,
  decided: Output | undefined,
  held: KubeObject | undefined,
  memo: string | undefined,
): Output | undefined {
  const output = decided ?? (held && outputIn(held));
  if (!output) return undefined;
  const notes = {
    ...output.notes,
    ...(memo && { [MEMO_ANNOTATION]: memo }),
    [KEPT_ANNOTATION]: keepsSecret(mapper, object) ? object.apiVersion : undefined,
  };
  return { ...output, notes, keepsType: true };
}
