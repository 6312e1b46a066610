import type { StaleLink } from "@svcbind/conventions";
import { NotReady, type KubeObject, type ObjectRef, type Reader } from "@svcbind/kube";
import type { Forwarder, Mapper } from "../contract/mapper.js";
import { attempt } from "./attempt.js";
import { findChainFault } from "./cycles.js";
import { decideSecret, type SecretDecision, type SecretOptions } from "./decide-secret.js";
import { bindingNameOf } from "./output/provenance.js";
import { isPaused, nothingToHold } from "./pause.js";
import { emptiedUpstream } from "./revocation/decide.js";
import { REVOKED } from "./revocation/grants.js";
import { checkedRefsOf, fixedReadsOf, undeclaredReads } from "./run/declared-reads.js";
import { choose, keepChoice, type Forwarded } from "./run/forward.js";
import type { EvaluationScope } from "./run/map-run.js";
import { ReadRecord } from "./run/read-record.js";
import { RecordedInputs } from "./run/recorded-inputs.js";
import { Supervisor, type ControllerHooks } from "./run/supervisor.js";
import { staleLinkUpstream } from "./stale-links.js";

const MOST_INPUTS = 16;

export interface EvaluateOptions extends SecretOptions {
  hooks?: ControllerHooks;
}

interface Decision extends SecretDecision {
  forwarded?: Forwarded | undefined;
  /** A forwarder's own status fields. */
  reported?: Record<string, unknown>;
}

export interface Evaluation extends Decision {
  isPaused: boolean;
  isImport: boolean;
  /** A mapper in another namespace has that namespace. */
  upstream: ObjectRef[];
  staleUpstream: StaleLink | undefined;
  /** The problem is one that no watch will report the end of. */
  callsForRetry: boolean;
  refreshAt: Date | undefined;
  reads: ObjectRef[];
  /** The Secrets that went into the output. An import has none, so that its grant is never checked late. */
  inputs: string[];
  warnings: string[];
  undeclared: string[];
}

async function decideForward(forwarder: Forwarder, scope: EvaluationScope): Promise<Decision> {
  const { object, record } = scope;
  if (isPaused(object) && !bindingNameOf(object)) return { problem: nothingToHold() };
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
  let search: Promise<NotReady | undefined> | undefined;
  const chainFault = (): Promise<NotReady | undefined> =>
    (search ??= findChainFault(object, [...record.upstream.values()], reader, crosses));
  let decision: Decision;
  try {
    decision = await (mapper.role !== "forwarder"
      ? decideSecret(mapper, scope, reader, chainFault, options)
      : decideForward(mapper, scope));
  } finally {
    record.isClosed = true;
  }

  const upstream = [...record.upstream.values()];
  // A cycle comes first, since it is the cause of whatever else its members lack. Their entries are withdrawn all the same.
  const fault = await chainFault();
  return {
    ...decision,
    ...(fault && { problem: fault, forwarded: undefined, isRevoked: false }),
    isPaused: isPaused(object),
    isImport: crosses,
    upstream: upstream.map(({ namespace: where, ...ref }) =>
      where === namespace ? ref : { ...ref, namespace: where },
    ),
    staleUpstream: fault ? undefined : await staleLinkUpstream(upstream, namespace, reader),
    callsForRetry: supervisor.callsForRetry,
    refreshAt: scope.refreshAt,
    reads: record.objects,
    inputs:
      mapper.role === "service"
        ? [...new Set([...record.secrets].map(({ metadata }) => metadata.name))].sort().slice(0, MOST_INPUTS)
        : [],
    warnings: options.hooks ? [] : [...new Set(scope.warnings)].map((text) => supervisor.redact(text)),
    undeclared: crosses ? [] : await undeclaredReads(record, checkedRefs, reader),
  };
}
