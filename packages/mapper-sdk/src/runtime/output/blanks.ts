// Some operators empty a password for a moment while they change it. That must not reach the workloads.
import { fieldAt, isRecord, NotReady, textAt, type KubeObject } from "@svcbind/kube";
import * as z from "zod";
import { isCredentialName } from "./entry-kinds.js";
import { hasData, type Output } from "./output.js";
import { CREDENTIAL_INPUTS_ANNOTATION, parseAnnotation } from "./provenance.js";

const MOST_RECORDED = 32;
const recordSchema = z.array(z.string());

/** `echo "" | base64` leaves a line break. */
const isBlank = (base64: unknown): boolean =>
  typeof base64 !== "string" ||
  (base64.length <= 8 && Buffer.from(base64, "base64").toString().trim() === "");

function dataOf(secret: KubeObject): [string, unknown][] {
  const data = fieldAt(secret, "data");
  return Object.entries(isRecord(data) ? data : {});
}

/**
 * Notes the inputs' passwords that the output does not show under the same name, as `secret/entry`.
 * One may be renamed, or be part of a URL, and only this record tells that it was not always empty.
 */
export function withCredentialInputs(output: Output, inputs: Iterable<KubeObject>): Output {
  const shown = [...output.entries].filter(([name]) => isCredentialName(name));
  const values = new Set(shown.map(([, value]) => value.toString("base64")));
  const hidden = [...inputs].flatMap((secret) =>
    dataOf(secret)
      .filter(
        ([name, value]) =>
          (isCredentialName(name) ? !output.entries.has(name) : values.has(value as string)) &&
          !isBlank(value),
      )
      .map(([name]) => `${secret.metadata.name}/${name}`),
  );
  if (hidden.length === 0) return output;
  const record = JSON.stringify([...new Set(hidden)].sort().slice(0, MOST_RECORDED));
  return { ...output, notes: { ...output.notes, [CREDENTIAL_INPUTS_ANNOTATION]: record } };
}

function blankedEntry(
  present: KubeObject,
  output: Output,
  inputs: readonly KubeObject[],
): string | undefined {
  const blankInputs = inputs.flatMap((secret) =>
    dataOf(secret).flatMap(([name, value]) => (isBlank(value) ? { secret: secret.metadata.name, name } : [])),
  );
  const recorded = parseAnnotation(present, CREDENTIAL_INPUTS_ANNOTATION, recordSchema) ?? [];
  const wasShown = (name: string): boolean =>
    isCredentialName(name) && !isBlank(textAt(present, "data", name));
  // A mapper may leave an empty entry out.
  const input = blankInputs.find(
    ({ secret, name }) =>
      recorded.includes(`${secret}/${name}`) || (wasShown(name) && !output.entries.has(name)),
  );
  if (input) return input.name;
  return [...output.entries].find(
    ([name, value]) => wasShown(name) && isBlank(value.toString("base64")),
  )?.[0];
}

/** The problem to report in place of a fresh output in which a password has turned empty. */
export function findBlanked(
  present: KubeObject,
  output: Output,
  inputs: Iterable<KubeObject>,
): NotReady | undefined {
  const name = hasData(present, output) ? undefined : blankedEntry(present, output, [...inputs]);
  if (name === undefined) return undefined;
  return new NotReady("EntryEmptied", {
    cause: `the entry ${JSON.stringify(name)} has turned empty, so the last good Secret stays`,
    fix: `give it a value again, or if it is meant to be empty, delete Secret "${present.metadata.name}", which is then made anew`,
  });
}
