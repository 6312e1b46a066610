import { setMaxListeners } from "node:events";
import { isDeepStrictEqual } from "node:util";
import { Client } from "../api/client.js";
import type { Discovery } from "../api/discovery.js";
import type { Resource } from "../api/resource.js";
import { finishesWithin } from "../backoff.js";
import type { Cache } from "../cache/cache.js";
import { Collection, type CollectionSpec } from "../cache/collection.js";
import { TrackingReader } from "../cache/tracking-reader.js";
import { conditionOf } from "../conditions.js";
import { hasStatus, messageOf, StillListing } from "../errors.js";
import type { Logger } from "../log.js";
import { groupKind, type KubeObject, type TypeRef } from "../objects.js";
import type { PassReader } from "../reader.js";
import { EventSender, isNews, type Occurrence } from "./events.js";
import type { GaugeDescription, Metrics } from "./metrics.js";
import type { Program } from "./program.js";
import { WorkQueue } from "./work-queue.js";

export interface Controller {
  /** Names its Lease, its Events and its lines in the log. */
  name: string;
  /** Kinds without which it cannot start. */
  requires: readonly TypeRef[];
  /** The kinds whose status it writes, which the metrics count while it watches them. Default: `requires`. */
  owns?: readonly TypeRef[];
  /** If a required kind is absent, it is skipped with a warning, as long as another controller can run. */
  optional?: boolean;
  /** Runs on every replica, with no Lease, as a webhook must. */
  everyReplica?: boolean;
  /** Resolves once it is serving. It is called anew, with a new runtime, for each term as leader. */
  start(runtime: Runtime): Promise<void>;
}

export interface LoopSpec {
  /** Labels its metrics and logs. */
  name: string;
  /** Ends a `Forbidden` message: how an administrator grants this controller a right. */
  grantHint: string;
  /** The key, `namespace/…`, is queued again whenever something that this pass read through `reader` changes. */
  reconcile(key: string, reader: PassReader): Promise<void>;
}

/** What the controllers of one process share. */
export interface Shared {
  program: Program;
  cache: Cache;
  metrics: Metrics;
  workers: number;
}

/** Says why the controller cannot work, or gives undefined if it can. */
export type LivenessCheck = () => string | undefined;

// Half of the time that a process has to shut down.
const STOP_PATIENCE_MS = 10_000;
// Far longer than a request may take, so that an outage of the API server does not count.
const STUCK_MS = 180_000;

/** All that a controller needs, for as long as it may write. Everything started here ends with `stop`. */
export class Runtime {
  readonly client: Client;
  readonly discovery: Discovery;
  readonly cache: Cache;
  readonly log: Logger;

  readonly #stopping = new AbortController();
  readonly #cleanups: (() => void | Promise<void>)[] = [];
  readonly #livenessChecks: LivenessCheck[] = [];
  readonly #queues: WorkQueue[] = [];
  readonly #events: EventSender;
  #hasStopped = false;

  constructor(
    readonly name: string,
    private readonly shared: Shared,
    /** Throws when this process may no longer write. */
    assertLeading: () => void = () => {},
    private readonly ownKinds: readonly TypeRef[] = [],
  ) {
    this.cache = shared.cache;
    this.client = new Client(this.cache.api.client.connection, () => {
      // A reconcile that was left behind may wake up when a later term holds the Lease again.
      if (this.#hasStopped) throw new Error(`${name} has stopped`);
      assertLeading();
    });
    this.discovery = this.cache.api.discovery;
    this.log = this.cache.api.log.child({ controller: name });
    const isBusy = (): boolean => this.#queues.some((queue) => queue.active > 0 || queue.depth > 0);
    this.#events = new EventSender(
      { program: shared.program, controller: name },
      this.client,
      this.log,
      isBusy,
    );
    setMaxListeners(0, this.signal);
  }

  /** Aborts as soon as the Lease is lost or the process begins to stop. */
  get signal(): AbortSignal {
    return this.#stopping.signal;
  }

  /** Why the controller cannot work. While there is any reason, the liveness probe fails. */
  get failures(): string[] {
    return this.#livenessChecks.flatMap((check) => check() ?? []);
  }

  /** Adds a check to the liveness probe. Fail it only for what a restart would cure. */
  checkLiveness(check: LivenessCheck): void {
    this.#livenessChecks.push(check);
  }

  onStop(cleanup: () => void | Promise<void>): void {
    if (this.signal.aborted) void cleanup();
    else this.#cleanups.push(cleanup);
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    try {
      await Promise.all(this.#cleanups.splice(0).map(async (cleanup) => cleanup()));
      await this.#events.flush();
    } finally {
      this.#hasStopped = true;
    }
  }

  watch(spec: CollectionSpec): Collection {
    const onState = (): void => {
      const { blocker } = collection;
      if (blocker)
        this.log[blocker.reason === "KindNotFound" ? "info" : "warn"]({ ...spec.type }, blocker.message);
      spec.onState?.();
    };
    const collection = new Collection(this.cache, { ...spec, onState });
    this.onStop(() => collection.stop());
    if (this.ownKinds.some((kind) => groupKind(kind) === groupKind(spec.type))) {
      // A cache keeps what it saw last, but the resources of a deleted CRD are gone.
      const resources = (): Iterable<KubeObject> =>
        collection.blocker?.reason === "KindNotFound" ? [] : collection.objects();
      this.onStop(this.shared.metrics.trackResources(resources));
    }
    return collection;
  }

  loop(spec: LoopSpec): WorkQueue {
    const { metrics, workers } = this.shared;
    const readers = new Map<string, TrackingReader>();
    const queue: WorkQueue = new WorkQueue({
      workers,
      process: async (key) => {
        const reader =
          readers.get(key) ?? new TrackingReader(this.cache, () => queue.add(key), spec.grantHint);
        readers.set(key, reader);
        const startedAt = performance.now();
        let result: "success" | "error" = "error";
        try {
          await reader.during(() => spec.reconcile(key, reader));
          result = "success";
          if (!reader.sweep()) readers.delete(key);
        } finally {
          if (this.#hasStopped) reader.close();
          metrics.reconciled(spec.name, result, (performance.now() - startedAt) / 1000);
        }
      },
      onError: (key, error) => {
        // A conflict only means that our view was a moment old.
        const level =
          hasStatus(error, 409) || error instanceof StillListing || this.signal.aborted ? "debug" : "warn";
        this.log[level]({ key, error: messageOf(error) }, "reconcile failed; retrying");
      },
    });
    this.#queues.push(queue);
    const untrack = metrics.trackQueue(spec.name, {
      workers,
      depth: () => queue.depth,
      active: () => queue.active,
    });
    // A key runs on one worker at a time, so its object is never served again, however many others are free.
    this.checkLiveness(() =>
      queue.longestRunMs > STUCK_MS ? `a worker of ${spec.name} is stuck` : undefined,
    );
    this.onStop(async () => {
      if (!(await finishesWithin(queue.stop(), STOP_PATIENCE_MS)))
        this.log.warn({ keys: queue.running }, "stopped without waiting for reconciles that are stuck");
      for (const reader of readers.values()) reader.close();
      untrack();
    });
    return queue;
  }

  /** Reports a gauge with a series for each set of labels, for as long as this controller runs. */
  gauge(description: GaugeDescription, labelSets: () => Iterable<Record<string, string>>): void {
    this.onStop(this.shared.metrics.trackGauge(description, labelSets));
  }

  /** Publishes a Kubernetes Event in the background, behind the controller's other work. It never throws. */
  recordEvent(object: KubeObject, occurrence: Occurrence): void {
    if (!this.#hasStopped) this.#events.record(object, occurrence);
  }

  /**
   * Writes the status whole, if it differs, and publishes an event when the object broke or recovered.
   * `status` must hold no undefined field. Throws 409 if the object has changed since it was read.
   */
  async writeStatus(resource: Resource, object: KubeObject, status: object): Promise<void> {
    if (isDeepStrictEqual(object.status, status)) return;
    const { namespace, name, resourceVersion } = object.metadata;
    const patch = [
      { op: "replace", path: "/metadata/resourceVersion", value: resourceVersion },
      { op: "add", path: "/status", value: status },
    ];
    let written: KubeObject;
    try {
      written = await this.client.patch(resource, object.metadata, patch, "status");
    } catch (error) {
      if (hasStatus(error, 404)) return;
      throw error;
    }
    this.cache.observe(written);

    const ready = conditionOf(written);
    if (!ready || !isNews(conditionOf(object), ready)) return;
    const fields = { kind: object.kind, namespace, name };
    this.log.info({ ...fields, ready: ready.status, reason: ready.reason }, ready.message);
    const { reason, message } = ready;
    this.recordEvent(object, { type: ready.status === "True" ? "Normal" : "Warning", reason, message });
  }
}
