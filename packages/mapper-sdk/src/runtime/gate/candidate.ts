// The gate runs in the tenant's namespace and sees only Secrets. It is offered new data in a Secret of its own.
import { PREFIX } from "@svcbind/conventions";
import { SECRET, shortenName, type KubeObject, type ObjectRef } from "@svcbind/kube";
import { outputSecret, type Output } from "../output/output.js";
import { outputRef } from "../output/provenance.js";

export const GATE = {
  /** With the value "true" on a mapper, its changes wait for the gate. */
  optIn: `${PREFIX}/gate`,
  candidateLabel: `${PREFIX}/candidate`,
  /** On a candidate: the name of the output that it would become. */
  candidateFor: `${PREFIX}/candidate-for`,
  offered: `${PREFIX}/offered`,
  /** On a candidate: the gate's answer. */
  verdict: `${PREFIX}/verdict`,
} as const;

export const CANDIDATE_SUFFIX = "-candidate";

export function candidateRef(mapper: KubeObject): ObjectRef {
  const output = outputRef(mapper);
  return { ...output, name: shortenName(output.name + CANDIDATE_SUFFIX, 253) };
}

/** It takes over nothing from an earlier candidate, so no verdict can stand for other data. */
export function candidateSecret(
  mapper: KubeObject,
  output: Output,
  now: Date,
  earlier: KubeObject | undefined,
): KubeObject {
  const { metadata, data } = outputSecret(mapper, output, undefined);
  return {
    ...SECRET,
    metadata: {
      ...metadata,
      name: candidateRef(mapper).name,
      ...(earlier && { resourceVersion: earlier.metadata.resourceVersion }),
      labels: { [GATE.candidateLabel]: "true" },
      annotations: {
        ...metadata.annotations,
        [GATE.candidateFor]: metadata.name,
        [GATE.offered]: now.toISOString(),
      },
    },
    type: "Opaque",
    data,
  };
}
