import { PAUSED_ANNOTATION } from "@svcbind/conventions";
import { NotReady, SECRET } from "@svcbind/kube";
import type { StaleLink } from "@svcbind/conventions";
import type { KubeObject, ObjectRef, Reader } from "@svcbind/kube";
import { attempt } from "./attempt.js";
import { findChainFault } from "./cycles.js";
import { checkedRefsOf, fixedReadsOf, undeclaredReads } from "./run/declared-reads.js";
import { choose, keepChoice, type Forwarded } from "./run/forward.js";
import { REVOKED } from "./revocation/grants.js";
import { isStateful } from "./output/memo.js";
import { MapRun, type EvaluationScope } from "./run/map-run.js";
import type { Forwarder, Mapper, SecretMapper } from "../contract/mapper.js";
import { checkWritable, isOutputOf, notOurs, revisionOf } from "./output/output.js";
import { annotationOf, bindingNameOf, MEMO_ANNOTATION, namedRef, outputName } from "./output/provenance.js";
import { ReadRecord } from "./run/read-record.js";
import { RecordedInputs } from "./run/recorded-inputs.js";
import {
  decideRevocation,
  emptiedUpstream,
  isDue,
  withdraws,
  type OutputDecision,
} from "./revocation/decide.js";
import { RevocationObserver } from "./revocation/observe.js";
import { staleLinkUpstream } from "./stale-links.js";
import { Supervisor, type ControllerHooks } from "./run/supervisor.js";

export interface EvaluateOptions {
  mappers: readonly Mapper[];
  isPreview: boolean;
  hooks?: ControllerHooks;
  /** Reads past the cache. Default: the reader itself. */
  live?: Reader;
  /** The output as this process last knew it to be right. */
  lastInPlace?: KubeObject | undefined;
}

interface Decision extends OutputDecision {
  forwarded?: Forwarded | undefined;
  /** The mapper's present output Secret. */
  existing?: KubeObject | undefined;
  /** A forwarder's own status fields. */
  reported?: Record<string, unknown>;
}

export interface Evaluation extends Decision {
  isPaused: boolean;
  /** A mapper in another namespace has that namespace. */
  upstream: ObjectRef[];
  staleUpstream: StaleLink | undefined;
  /** The problem is one that no watch will report the end of. */
  callsForRetry: boolean;
  refreshAt: Date | undefined;
  reads: ObjectRef[];
  warnings: string[];
  undeclared: string[];
}

const NOTHING_TO_HOLD = {
  cause: "the mapper is paused, and has no output to hold",
  fix: `remove its annotation ${PAUSED_ANNOTATION}`,
};

export const isPaused = (object: KubeObject): boolean => annotationOf(object, PAUSED_ANNOTATION) === "true";

/** What counts as the present output. Memory stands in for a Secret that was damaged and cannot be made again. */
function heldOutput(
  mapper: SecretMapper,
  object: KubeObject,
  existing: KubeObject | undefined,
  last: KubeObject | undefined,
): KubeObject | undefined {
  if (!last) return existing;
  if (!isStateful(mapper))
    return existing ?? (isPaused(object) || mapper.role === "import" ? last : undefined);
  // Another revision, or another memo on the resource, means that another leader has written since.
  const isStillOurs = existing
    ? [undefined, revisionOf(last)?.token].includes(revisionOf(existing)?.token)
    : [undefined, annotationOf(last, MEMO_ANNOTATION)].includes(annotationOf(object, MEMO_ANNOTATION));
  return isStillOurs ? last : existing;
}

async function decideOutput(
  mapper: SecretMapper,
  scope: EvaluationScope,
  reader: Reader,
  options: EvaluateOptions,
): Promise<Decision> {
  const { object, record } = scope;
  const name = outputName(namedRef(object));
  const { value: existing, problem } = await attempt(() =>
    reader.get({ ...SECRET, namespace: record.namespace, name }),
  );
  if (problem) return { problem };
  if (existing && !isOutputOf(object, existing)) return { problem: notOurs(existing) };

  const held = heldOutput(mapper, object, existing, options.lastInPlace);
  const observer = new RevocationObserver(mapper, object, held, {
    reader,
    live: options.live ?? reader,
    isPreview: options.isPreview,
  });
  const holding = await observer.holding();
  const isPreview = options.isPreview || (isPaused(object) && !isDue(holding));
  const run = await attempt(() =>
    new MapRun(mapper, scope, { held, isPreview, mappers: options.mappers }).output(),
  );
  if (isPaused(object) && !held) run.problem ??= new NotReady("Paused", NOTHING_TO_HOLD);
  const fresh = run.problem ? { problem: run.problem } : { output: run.value };
  let outcome = decideRevocation(
    holding,
    await observer.fresh(fresh, record, holding),
    isPaused(object),
    options.isPreview ? 0 : Date.now(),
  );

  const { output } = outcome;
  if (existing && output && !outcome.problem && !withdraws(holding)) {
    const refusal = await attempt(async () => checkWritable(object, output, existing));
    if (refusal.problem) outcome = refusal;
  }
  return { ...outcome, existing };
}

async function decideForward(forwarder: Forwarder, scope: EvaluationScope): Promise<Decision> {
  const { object, record } = scope;
  if (isPaused(object) && !bindingNameOf(object)) return { problem: new NotReady("Paused", NOTHING_TO_HOLD) };
  const reported = {};
  const { value: forwarded, problem } = await attempt(() =>
    isPaused(object) ? keepChoice(scope, reported) : choose(forwarder, scope, reported),
  );
  if (!record.revokedInput) return { forwarded, problem, reported };
  const revoked = new NotReady(REVOKED, emptiedUpstream(record.revokedInput, record.namespace));
  return { problem: revoked, isRevoked: true, reported };
}

/** Decides what a mapper resource should give, and writes nothing. Throws only errors that call for another try. */
export async function evaluate(
  mapper: Mapper,
  object: KubeObject,
  reader: Reader,
  options: EvaluateOptions,
): Promise<Evaluation> {
  const namespace = object.metadata.namespace ?? "";
  const crosses = mapper.role === "import";
  const record = new ReadRecord(namespace, fixedReadsOf(mapper), crosses);
  const supervisor = new Supervisor(object, record, mapper.deadlineSeconds, options.hooks);
  const checkedRefs = checkedRefsOf(mapper, object.spec);
  const scope: EvaluationScope = {
    object,
    record,
    inputs: new RecordedInputs(reader, record),
    supervisor,
    checkedRefs,
    warnings: [],
  };
  let decision: Decision;
  try {
    decision = await (mapper.role !== "forwarder"
      ? decideOutput(mapper, scope, reader, options)
      : decideForward(mapper, scope));
  } finally {
    record.isClosed = true;
  }

  const upstream = [...record.upstream.values()];
  // A cycle comes first, since it is the cause of whatever else its members lack. Their entries are withdrawn all the same.
  const fault = await findChainFault(object, upstream, reader, crosses);
  const output = decision.problem ? decision.output : undefined;
  return {
    ...decision,
    ...(fault && { problem: fault, output, forwarded: undefined, isRevoked: false }),
    isPaused: isPaused(object),
    upstream: upstream.map(({ namespace: where, ...ref }) =>
      where === namespace ? ref : { ...ref, namespace: where },
    ),
    staleUpstream: fault ? undefined : await staleLinkUpstream(upstream, namespace, reader),
    callsForRetry: supervisor.callsForRetry,
    refreshAt: scope.refreshAt,
    reads: record.objects,
    warnings: options.hooks ? [] : [...new Set(scope.warnings)].map((text) => supervisor.redact(text)),
    undeclared: crosses ? [] : await undeclaredReads(record, checkedRefs, reader),
  };
}
