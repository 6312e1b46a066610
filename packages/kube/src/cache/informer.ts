import type { Client, WatchEvent } from "../api/client.js";
import type { Discovery } from "../api/discovery.js";
import { groupResource, type Resource } from "../api/resource.js";
import { backoff, pause } from "../backoff.js";
import { ApiError, ConnectionError, hasStatus, messageOf, NotReady } from "../errors.js";
import type { Logger } from "../log.js";
import type { KubeObject, ObjectMeta, TypeRef } from "../objects.js";
import type { View } from "../reader.js";
import { isNewer, Store, type Entry } from "./store.js";

export interface InformerSpec {
  type: TypeRef;
  /** The scope that the kind must have. */
  namespaced: boolean;
  /** Without one, all namespaces. */
  namespace: string | undefined;
  /** Only the object of this name, which is all that a role with `resourceNames` may list and watch. */
  name?: string | undefined;
  /** Hold every object whole, and not only those that somebody depends on. */
  whole: boolean;
  view?: View | undefined;
  subset?: Subset | undefined;
}

/** The metadata of some objects of a kind that has many. The others are not remembered at all. */
export interface Subset {
  /** Subsets of one kind and name share a cache. */
  name: string;
  fieldSelector?: string;
  /** What to hold of an object's metadata. Undefined if the object is not in the subset. */
  pick(metadata: ObjectMeta): ObjectMeta | undefined;
}

export interface Api {
  client: Client;
  discovery: Discovery;
  log: Logger;
}

export type InformerState =
  { phase: "loading" } | { phase: "synced"; resource: Resource } | { phase: "blocked"; cause: NotReady };

// The server ends each watch after a time in these ranges, in seconds. One that overruns is dead, and is replaced.
// Over HTTP/1.1 that is the only way to notice a half-open connection, so watches are short there.
const PINGED_WATCH = { least: 480, most: 720 };
const UNPINGED_WATCH = { least: 20, most: 35 };
const anyTimeIn = ({ least, most }: typeof PINGED_WATCH): number =>
  Math.round(least + (most - least) * Math.random());
const FIRST_RETRY_MS = 100;
const MAX_RETRY_MS = 8000;
const FAILURES_BEFORE_UNAVAILABLE = 4;

/**
 * Keeps a store in step with one kind: lists in pages, then watches, and never gives up.
 * Through an outage it stays synced, and its store is stale until the watch resumes. It is blocked
 * while a person must act: the kind is missing or forbidden, or it has never been readable.
 */
export class Informer {
  readonly store: Store;
  /** Called on each change of state. */
  readonly observers = new Set<() => void>();
  state: InformerState = { phase: "loading" };

  readonly #stop = new AbortController();
  #version = "";
  #hasWarnedOfPolling = false;

  constructor(
    readonly spec: InformerSpec,
    private readonly api: Api,
  ) {
    this.store = new Store(spec.whole, spec.view);
    void this.#run();
  }

  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  stop(): void {
    this.#stop.abort();
  }

  /** Takes an object from a response, so that the next read need not wait for the watch. */
  observe(object: KubeObject): void {
    const { namespace, name, resourceVersion = "" } = object.metadata;
    if (this.state.phase !== "synced" || (this.spec.namespace ?? namespace) !== namespace) return;
    if ((this.spec.name ?? name) !== name) return;
    // If the watch is past this version and the store lacks the object, it has been deleted since.
    const known = this.store.entry(object.metadata)?.version;
    const isNews = known === resourceVersion || isNewer(resourceVersion, known ?? this.#version);
    if (isNews && !this.spec.subset) this.store.offer(object);
  }

  get #fieldSelector(): string | undefined {
    const { name, subset } = this.spec;
    return name ? `metadata.name=${name.replace(/[\\,=]/g, "\\$&")}` : subset?.fieldSelector;
  }

  /** The object as this informer holds it. Undefined if it is outside the subset. */
  #part(object: KubeObject): KubeObject | undefined {
    const { type, subset } = this.spec;
    if (!subset) return object;
    const metadata = subset.pick(object.metadata);
    return metadata && { apiVersion: type.apiVersion, kind: type.kind, metadata };
  }

  async #run(): Promise<void> {
    const { signal } = this.#stop;
    let resumable: Resource | undefined;
    let failures = 0;
    while (!signal.aborted) {
      let watchedFrom = Infinity;
      try {
        resumable ??= await this.#list();
        watchedFrom = performance.now();
        await this.#watch(resumable);
        failures = 0;
        // A server that ends every watch at once must not be asked in a tight loop.
        await pause(Math.max(0, watchedFrom + 250 - performance.now()), signal);
      } catch (error) {
        if (signal.aborted) return;
        if (performance.now() - watchedFrom > MAX_RETRY_MS) failures = 0;
        // These leave our version usable for certain, and a list is the last thing that a busy server needs.
        if (!(error instanceof ConnectionError || hasStatus(error, 429))) resumable = undefined;
        this.#fail(error, ++failures);
        if (error instanceof NotReady && error.reason === "KindNotFound")
          await this.api.discovery.untilServed(this.spec.type, signal);
        else await pause(backoff(failures, FIRST_RETRY_MS, MAX_RETRY_MS), signal);
      }
    }
  }

  async #list(): Promise<Resource> {
    const { type, namespace, namespaced, whole } = this.spec;
    const resource = await this.api.discovery.resolve(type);
    if (resource.namespaced !== namespaced) {
      this.api.discovery.forget(type);
      const scope = namespaced ? "cluster-scoped; name an object in this namespace" : "namespaced";
      throw new NotReady("WrongScope", `the kind ${type.kind} is ${scope}`);
    }
    if (!resource.verbs.includes("watch")) {
      this.api.discovery.forget(type);
      throw new NotReady("ApiUnavailable", {
        cause: `${groupResource(resource)} cannot be watched`,
        fix: "name another kind",
      });
    }

    const listed = new Map<string, Map<string, Entry>>();
    const options = {
      namespace,
      fieldSelector: this.#fieldSelector,
      metadataOnly: !whole || this.spec.subset !== undefined,
      signal: this.#stop.signal,
    };
    let version = "";
    try {
      for await (const page of this.api.client.pages(resource, options)) {
        version = page.resourceVersion;
        for (const item of page.items.flatMap((each) => this.#part(each) ?? [])) {
          const { namespace: scope = "", name } = item.metadata;
          listed.set(
            scope,
            (listed.get(scope) ?? new Map<string, Entry>()).set(name, this.store.entryFor(item, whole)),
          );
        }
      }
    } catch (error) {
      throw this.#explain(error, resource);
    }
    this.#version = version;
    this.store.replace(listed);
    this.#enter({ phase: "synced", resource });
    return resource;
  }

  async #watch(resource: Resource): Promise<void> {
    const options = {
      namespace: this.spec.namespace,
      fieldSelector: this.#fieldSelector,
      metadataOnly: this.spec.subset !== undefined,
      resourceVersion: this.#version,
      seconds: anyTimeIn(UNPINGED_WATCH),
      secondsIfPinged: anyTimeIn(PINGED_WATCH),
      signal: this.#stop.signal,
    };
    try {
      await this.api.client.watch(resource, options, (event) => this.#apply(event));
    } catch (error) {
      // A role may grant list and not watch. Each retry lists again, and finds out if that right has gone too.
      throw hasStatus(error, 403) ? error : this.#explain(error, resource);
    }
  }

  #apply({ type, object }: WatchEvent): void {
    this.#version = object.metadata.resourceVersion ?? this.#version;
    if (type === "BOOKMARK") return;
    const part = type === "DELETED" ? undefined : this.#part(object);
    if (part) this.store.offer(part);
    else {
      // A response may already have brought the object's successor.
      const known = this.store.entry(object.metadata);
      if (known && !isNewer(known.version, this.#version)) this.store.remove(object.metadata);
    }
  }

  #explain(error: unknown, resource: Resource): unknown {
    if (hasStatus(error, 404)) this.api.discovery.forget(resource);
    return hasStatus(error, 403) ? forbidden(resource) : error;
  }

  #fail(error: unknown, failures: number): void {
    const { kind, apiVersion } = this.spec.type;
    if (error instanceof NotReady) return this.#enter({ phase: "blocked", cause: error });

    const fields = { apiVersion, kind, error: messageOf(error) };
    if (hasStatus(error, 403)) {
      if (!this.#hasWarnedOfPolling)
        this.api.log.warn(fields, "watching is forbidden, so listing every few seconds");
      this.#hasWarnedOfPolling = true;
      return;
    }

    const level = hasStatus(error, 404, 410) || failures === 1 ? "debug" : "warn";
    this.api.log[level](fields, "watch failed; retrying");
    if (
      error instanceof ApiError &&
      this.state.phase !== "synced" &&
      failures >= FAILURES_BEFORE_UNAVAILABLE
    ) {
      const message = `the cluster answers HTTP ${error.status} for ${kind} in ${apiVersion}; check its APIService or conversion webhook`;
      this.#enter({ phase: "blocked", cause: new NotReady("ApiUnavailable", message) });
    }
  }

  #enter(state: InformerState): void {
    const previous = this.state;
    this.state = state;
    const describe = (of: InformerState): string => (of.phase === "blocked" ? of.cause.message : of.phase);
    if (describe(previous) === describe(state)) return;
    for (const observer of this.observers) observer();
    this.store.notifyAll();
  }
}

export function forbidden(resource: Resource): NotReady {
  return new NotReady("Forbidden", `the controller may not get, list and watch ${groupResource(resource)}`);
}
