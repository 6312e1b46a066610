import { isDeepStrictEqual } from "node:util";
import { MAPPING_API_VERSION } from "@svcbind/conventions";
import { ApiError, backoff } from "@svcbind/kube";
import type { KubeObject, PassReader, Reader, Runtime, WorkQueue } from "@svcbind/kube";
import { attempt } from "./attempt.js";
import { evaluate, type Evaluation } from "./evaluate.js";
import { Gatekeeper } from "./gate/gatekeeper.js";
import { liveReader } from "./live-reads.js";
import type { Mapper } from "../contract/mapper.js";
import { copiesMemo, isStateful } from "./output/memo.js";
import { OutputWriter, Postponed, SECRETS } from "./output/output-writer.js";
import { hasData } from "./output/output.js";
import { Pacer } from "./run/pacer.js";
import { annotationOf, GRANTS_ANNOTATION, MEMO_ANNOTATION, outputRef } from "./output/provenance.js";
import { mapperStatus } from "./status.js";
import type { ControllerHooks } from "./run/supervisor.js";

const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 60_000;
const SOONEST_REFRESH_MS = 1000;
const FORBIDDEN_RETRY_MS = 8000;
const MOST_WARNINGS = 100;

/** Evaluates one mapper's resources, and writes their Secrets and statuses. */
export class Reconciler {
  readonly #writer: OutputWriter;
  readonly #gate: Gatekeeper;
  readonly #runsVendorCode: boolean;
  readonly #pacer = new Pacer();
  readonly #crashes = new Map<string, number>();
  readonly #inFlight = new Map<string, KubeObject>();
  readonly #collected = new Map<string, KubeObject>();
  readonly #warned = new Set<string>();

  constructor(
    private readonly mapper: Mapper,
    private readonly mappers: readonly Mapper[],
    private readonly runtime: Runtime,
    private readonly queue: WorkQueue,
  ) {
    this.#writer = new OutputWriter(runtime, mapper.definition);
    this.#gate = new Gatekeeper(mapper, runtime);
    this.#runsVendorCode = [mapper, ...mappers].some(
      ({ definition }) => definition.apiVersion !== MAPPING_API_VERSION,
    );
  }

  forget(key: string): void {
    this.#writer.forget(key);
    this.#crashes.delete(key);
    this.#collected.delete(key);
  }

  /** The Secret is put back on the next pass, unless there is another by then. */
  salvage(key: string, secret: KubeObject): void {
    this.#collected.set(key, secret);
    this.queue.add(key);
  }

  /** Whether the change is only what this process is writing, which must not run the mapper again. */
  isOwnWrite(key: string, object: KubeObject): boolean {
    const inputs = ({
      metadata: { resourceVersion: _, managedFields: __, ...metadata },
    }: KubeObject): object => metadata;
    const expected = this.#inFlight.get(key);
    return (
      expected !== undefined &&
      isDeepStrictEqual(object.status, expected.status) &&
      isDeepStrictEqual(inputs(object), inputs(expected))
    );
  }

  async reconcile(key: string, resource: KubeObject, reader: PassReader): Promise<void> {
    const { mapper, runtime } = this;
    if (isStateful(mapper)) await this.#confirmAbsence(resource, reader);
    const candidate = await this.#gate.candidateOf(resource, reader);
    const lastInPlace = this.#writer.lastInPlace(key);
    const evaluation = await evaluate(mapper, resource, reader, {
      mappers: this.mappers,
      isPreview: false,
      now: new Date(),
      hooks: this.#hooksFor(key, resource),
      live: this.#liveReaderFor(key),
      lastInPlace,
      candidate,
      collected: this.#collected.get(key),
    });
    const wait = await this.#gate.hold(resource, evaluation, candidate, lastInPlace);
    if (wait) Object.assign(evaluation, { output: undefined, problem: wait.problem, recheckAt: wait.until });
    this.#scheduleNextRun(key, evaluation);
    this.#warnOnce(evaluation.undeclared);

    const { output, existing, problem } = evaluation;
    let memo = output
      ? output.notes[MEMO_ANNOTATION]
      : (annotationOf(existing, MEMO_ANNOTATION) ?? evaluation.memo);
    if (output) {
      if (isStateful(mapper) && existing && !hasData(existing, output))
        await this.#confirm(resource, existing);
      const { value: written, problem: refusal } = await attempt(() =>
        this.#writer.write(key, resource, output, existing),
      );
      if (refusal) {
        if (refusal instanceof Postponed) this.queue.addAfter(key, refusal.retryMs);
        evaluation.problem = refusal;
        memo = undefined;
        // The status must not vouch for a Secret before that Secret has the mapper's word on it.
        if (isStateful(mapper)) evaluation.existing = undefined;
      } else {
        if (!written) return;
        evaluation.existing = written;
        this.#collected.delete(key);
        // Only state and grants are decided in several steps, each of which starts from the last one's Secret.
        if (mapper.role === "service" && !problem && !output.notes[GRANTS_ANNOTATION]) reader.accept(written);
        // A Secret that a stateful mapper disputes is not put back, so that a person can bring the right one.
        if (!isStateful(mapper) || !problem) this.#writer.remember(key, written);
      }
    }
    if (candidate && !wait) await this.#gate.discard(candidate);
    const object = copiesMemo(mapper) ? await this.#copyMemo(key, resource, memo) : resource;
    const status = mapperStatus(object, evaluation, new Date());
    await this.#ownWrite(key, { ...object, status }, () =>
      runtime.writeStatus(mapper.definition, object, status),
    );
  }

  /** A resource that is being deleted writes nothing. But a finalizer can hold it for good, so a revocation still passes. */
  async withdraw(key: string, resource: KubeObject, reader: Reader): Promise<void> {
    this.forget(key);
    const candidate = await this.#gate.candidateOf(resource, reader);
    if (candidate) await this.#gate.discard(candidate);
    const { value: secret } = await attempt(() => reader.get(outputRef(resource)));
    if (annotationOf(secret, GRANTS_ANNOTATION) === undefined) return;
    const { output, existing, withdraws } = await evaluate(this.mapper, resource, reader, {
      mappers: this.mappers,
      isPreview: false,
      now: new Date(),
      hooks: this.#hooksFor(key, resource),
      live: this.#liveReaderFor(key),
    });
    if (output && existing && withdraws) await this.#writer.write(key, resource, output, existing);
  }

  /** A watch outlives the right to it, and so will not tell when a revocation can be confirmed again. */
  #liveReaderFor(key: string): Reader {
    return liveReader(this.runtime, () => this.queue.addAfter(key, FORBIDDEN_RETRY_MS));
  }

  #hooksFor(key: string, { kind, metadata: { namespace = "", name } }: KubeObject): ControllerHooks {
    const { signal, log } = this.runtime;
    const onStrayError = (error: string): void =>
      log.error({ kind, namespace, name, error }, "the mapper's code failed in a call that it did not await");
    return {
      signal,
      pace: (run) => this.#pacer.run(namespace, run),
      ...(this.#runsVendorCode && { onStrayError }),
    };
  }

  #scheduleNextRun(key: string, { callsForRetry, refreshAt, recheckAt, isPaused }: Evaluation): void {
    if (recheckAt) this.queue.addAfter(key, Math.max(recheckAt.getTime() - Date.now(), SOONEST_REFRESH_MS));
    if (refreshAt && !isPaused)
      this.queue.addAfter(key, Math.max(refreshAt.getTime() - Date.now(), SOONEST_REFRESH_MS));
    if (!callsForRetry) return void this.#crashes.delete(key);
    const crashes = (this.#crashes.get(key) ?? 0) + 1;
    this.#crashes.set(key, crashes);
    this.queue.addAfter(key, backoff(crashes, FIRST_RETRY_MS, MAX_RETRY_MS));
  }

  #warnOnce(warnings: readonly string[]): void {
    for (const warning of warnings) {
      if (this.#warned.has(warning) || this.#warned.size >= MOST_WARNINGS) continue;
      this.#warned.add(warning);
      this.runtime.log.warn({ kind: this.mapper.definition.kind }, warning);
    }
  }

  /** A cache that lags must not make a stateful mapper start afresh, or report a loss. */
  async #confirmAbsence(object: KubeObject, reader: Reader): Promise<void> {
    const { value: secret, problem } = await attempt(() => reader.get(outputRef(object)));
    if (!secret && !problem) await this.#confirm(object, undefined);
  }

  /**
   * Throws a conflict unless both are as the cache showed them. The write that follows names the Secret's
   * version, so a leader with an old spec cannot undo what another has made of a newer one.
   */
  async #confirm(object: KubeObject, secret: KubeObject | undefined): Promise<void> {
    const { client } = this.runtime;
    const liveSecret = await client.find(SECRETS, outputRef(object));
    const liveObject = await client.find(this.mapper.definition, object.metadata);
    const isSame = (a?: KubeObject, b?: KubeObject): boolean =>
      a?.metadata.resourceVersion === b?.metadata.resourceVersion;
    if (!isSame(liveSecret, secret) || !isSame(liveObject, object))
      throw new ApiError(409, "Conflict", "the cache is behind");
  }

  async #copyMemo(key: string, object: KubeObject, memo: string | undefined): Promise<KubeObject> {
    if (memo === undefined || memo === annotationOf(object, MEMO_ANNOTATION)) return object;
    const { resourceVersion } = object.metadata;
    const patch = { metadata: { resourceVersion, annotations: { [MEMO_ANNOTATION]: memo } } };
    const annotations = { ...object.metadata.annotations, [MEMO_ANNOTATION]: memo };
    return this.#ownWrite(key, { ...object, metadata: { ...object.metadata, annotations } }, async () => {
      const patched = await this.runtime.client.patch(this.mapper.definition, object.metadata, patch);
      this.runtime.cache.observe(patched);
      return patched;
    });
  }

  #ownWrite<T>(key: string, result: KubeObject, write: () => Promise<T>): Promise<T> {
    this.#inFlight.set(key, result);
    return write().finally(() => this.#inFlight.delete(key));
  }
}
