import { setTimeout as sleep } from "node:timers/promises";
import { Cache, createLogger, NotReady, pause, TrackingReader } from "@svcbind/kube";
import type { Client, Discovery, KubeObject, LabelSelector, ObjectRef, TypeRef } from "@svcbind/kube";

// A change ripples down a chain within moments. One redraw shows them all.
const SETTLE_MS = 200;

/** Watches whatever an inspection reads, for `--watch`. */
export class Follower {
  /** Kinds whose changes will be missed. */
  readonly unwatchable = new Set<string>();
  readonly #cache: Cache;
  readonly #reader: TrackingReader;
  #changed = new AbortController();

  constructor(client: Client, discovery: Discovery, namespace: string) {
    this.#cache = new Cache({ client, discovery, log: createLogger("silent") }, [namespace]);
    this.#reader = new TrackingReader(this.#cache, () => this.#changed.abort(), "");
  }

  async get(ref: ObjectRef): Promise<undefined> {
    if (ref.namespace !== undefined) await this.#follow(ref, this.#reader.get(ref));
    return undefined;
  }

  async list(type: TypeRef, namespace: string | undefined, selector: LabelSelector): Promise<KubeObject[]> {
    if (namespace !== undefined) await this.#follow(type, this.#reader.list(type, namespace, selector));
    return [];
  }

  /** Resolves once something that the last inspection read has changed, or after `patienceMs`. */
  async nextChange(patienceMs: number): Promise<void> {
    this.#reader.sweep();
    await pause(patienceMs, this.#changed.signal);
    await sleep(SETTLE_MS);
    this.#changed = new AbortController();
    this.unwatchable.clear();
  }

  stop(): void {
    this.#cache.stop();
  }

  // The live read that follows reports any other failure.
  async #follow({ kind }: TypeRef, read: Promise<unknown>): Promise<void> {
    await read.catch((error: unknown) => {
      if (error instanceof NotReady && error.reason === "Forbidden") this.unwatchable.add(kind);
    });
  }
}
