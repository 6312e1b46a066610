import type { Client } from "../api/client.js";
import { resourcePath, type Resource } from "../api/resource.js";
import { finishesWithin, pause } from "../backoff.js";
import { hasStatus, messageOf } from "../errors.js";
import type { Logger } from "../log.js";
import type { KubeObject } from "../objects.js";

export interface LeaseOptions {
  namespace: string;
  name: string;
  labels: Record<string, string>;
  annotations?: Record<string, string>;
  /** Unique to this process. */
  identity: string;
  durationSeconds: number;
}

interface LeaseSpec {
  holderIdentity?: string;
  leaseDurationSeconds?: number;
  acquireTime?: string;
  renewTime?: string;
  leaseTransitions?: number;
}

export const LEASES: Resource = {
  apiVersion: "coordination.k8s.io/v1",
  kind: "Lease",
  plural: "leases",
  namespaced: true,
};

// A Lease's times must have six fractional digits.
const microTime = (): string => new Date().toISOString().replace("Z", "000Z");
const specOf = (lease: KubeObject | undefined): LeaseSpec => (lease?.spec as LeaseSpec | undefined) ?? {};

/**
 * One candidate for a Lease. Clocks of different machines are never compared: a candidate takes a Lease
 * that it has itself seen unchanged for the whole duration, and a leader stands down after two thirds of it.
 */
export class Lease {
  #lease: KubeObject | undefined;
  #changedAt = 0;
  #heldUntil = 0;

  constructor(
    private readonly client: Client,
    private readonly options: LeaseOptions,
    private readonly log: Logger,
  ) {}

  /** Reads the clock, so it is false at once in a process that wakes from a long pause. */
  get isHeld(): boolean {
    return performance.now() < this.#heldUntil;
  }

  /** Resolves when the Lease is ours, or the signal aborts. */
  async acquire(signal: AbortSignal): Promise<void> {
    while (!signal.aborted && !(await this.#attempt(signal))) await pause(this.#retryMs, signal);
  }

  /** Renews the Lease. Resolves when it is lost, or the signal aborts. */
  async hold(signal: AbortSignal): Promise<void> {
    while (!signal.aborted && this.isHeld) {
      await pause(Math.min(this.#retryMs, this.#remainingMs), signal);
      if (signal.aborted || !this.isHeld) return;
      // The term ends when the Lease runs out, however long a renewal hangs.
      const renewal = new AbortController();
      const cancel = (): void => renewal.abort();
      signal.addEventListener("abort", cancel);
      if (!(await finishesWithin(this.#attempt(renewal.signal), this.#remainingMs))) cancel();
      signal.removeEventListener("abort", cancel);
    }
  }

  /** Hands the Lease over, so that the next leader need not wait for it to expire. */
  async release(): Promise<void> {
    if (!this.isHeld) return;
    this.#heldUntil = 0;
    try {
      const spec = specOf(await this.#read());
      if (spec.holderIdentity === this.options.identity) await this.#write({ ...spec, holderIdentity: "" });
    } catch (error) {
      this.log.warn({ lease: this.options.name, error: messageOf(error) }, "the Lease was not released");
    }
  }

  get #remainingMs(): number {
    return Math.max(0, this.#heldUntil - performance.now());
  }

  get #retryMs(): number {
    return Math.min((this.options.durationSeconds * 1000) / 7.5, 2000);
  }

  // Short enough to leave time for a second try before the Lease runs out.
  get #silenceMs(): number {
    return (this.options.durationSeconds * 1000) / 4;
  }

  async #attempt(signal: AbortSignal): Promise<boolean> {
    const { identity, durationSeconds, name } = this.options;
    const startedAt = performance.now();
    try {
      const spec = specOf(await this.#read(signal));
      const isOurs = spec.holderIdentity === identity;
      const expiresAt = this.#changedAt + (spec.leaseDurationSeconds ?? durationSeconds) * 1000;
      if (spec.holderIdentity && !isOurs && performance.now() < expiresAt) {
        this.#heldUntil = 0;
        return false;
      }
      const now = microTime();
      const takeover = { acquireTime: now, leaseTransitions: (spec.leaseTransitions ?? -1) + 1 };
      const renewal = { holderIdentity: identity, leaseDurationSeconds: durationSeconds, renewTime: now };
      await this.#write({ ...spec, ...(!isOurs && takeover), ...renewal }, signal);
      this.#heldUntil = startedAt + (durationSeconds * 1000 * 2) / 3;
      return this.isHeld;
    } catch (error) {
      const level = hasStatus(error, 409) || signal.aborted ? "debug" : "warn";
      this.log[level]({ lease: name, error: messageOf(error) }, "the Lease was not renewed or acquired");
      return false;
    }
  }

  async #read(signal?: AbortSignal): Promise<KubeObject | undefined> {
    const { namespace, name } = this.options;
    const path = resourcePath(LEASES, namespace, name);
    const lease = await this.client
      .request<KubeObject>("GET", path, { signal, silenceMs: this.#silenceMs })
      .catch((error: unknown) => (hasStatus(error, 404) ? undefined : Promise.reject(error)));
    if (lease?.metadata.resourceVersion !== this.#lease?.metadata.resourceVersion)
      this.#changedAt = performance.now();
    return (this.#lease = lease);
  }

  async #write(spec: LeaseSpec, signal?: AbortSignal): Promise<void> {
    const { namespace, name, labels, annotations } = this.options;
    const { apiVersion, kind } = LEASES;
    const known = this.#lease?.metadata ?? { namespace, name, labels, annotations };
    const metadata = { ...known, annotations: { ...known.annotations, ...annotations } };
    const body = { apiVersion, kind, metadata, spec };
    const path = this.#lease ? resourcePath(LEASES, namespace, name) : resourcePath(LEASES, namespace);
    await this.client.request(this.#lease ? "PUT" : "POST", path, {
      body,
      signal,
      silenceMs: this.#silenceMs,
    });
  }
}
