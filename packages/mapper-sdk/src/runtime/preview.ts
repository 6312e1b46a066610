import { fieldAt, type Diagnosis, type KubeObject, type ObjectRef, type Reader } from "@svcbind/kube";
import { evaluate } from "./evaluate.js";
import type { Mapper } from "../contract/mapper.js";
import { outputSecret } from "./output/output.js";
import { asNamedRef } from "./output/provenance.js";
import { mapperStatus } from "./status.js";

export interface Preview {
  status: Record<string, unknown>;
  /** The output, or the last good one. A forwarder has none. */
  secret: KubeObject | undefined;
  /** Why the mapper is not ready. It is redacted as the condition's message is. */
  problem?: (Diagnosis & { reason: string }) | undefined;
  /** Every object that the mapper asked for, absent ones too. */
  reads?: ObjectRef[];
  /** What the mapper passed to `warn`. */
  warnings?: string[];
  /** A warning for each kind that the mapper read without declaring it. */
  undeclared?: string[];
  refreshAt?: Date | undefined;
}

export interface PreviewOptions {
  /** The mappers that were loaded with `--mapper`. */
  mappers?: readonly Mapper[] | undefined;
  /** What `map` is told. Default: true. */
  isPreview?: boolean;
}

/** What the controller would write for one mapper resource. It makes no revision, since those are random. */
export async function previewMapper(
  mapper: Mapper,
  object: KubeObject,
  reader: Reader,
  now: Date,
  { mappers = [], isPreview = true }: PreviewOptions = {},
): Promise<Preview> {
  const evaluation = await evaluate(mapper, object, reader, { mappers, isPreview, now });
  const { output, existing, problem, reads, warnings, undeclared, refreshAt } = evaluation;
  const secret = output ? outputSecret(object, output, undefined, existing) : existing;
  return {
    status: mapperStatus(object, { ...evaluation, existing: secret }, now),
    secret,
    problem: problem && { reason: problem.reason, ...problem.diagnosis },
    reads,
    warnings,
    undeclared,
    refreshAt,
  };
}

/** What an object of a mapper's kind, or of one of its other kinds, is fed by. The mapper need not be loaded. */
export function serviceOf(object: KubeObject, mapper?: Mapper): ObjectRef | undefined {
  const stated = mapper?.role === "import" ? mapper.serviceOf(object) : undefined;
  const local =
    asNamedRef(fieldAt(object, "spec", "service")) ?? asNamedRef(fieldAt(object, "status", "service"));
  return stated ?? (local && { ...local, namespace: object.metadata.namespace });
}
