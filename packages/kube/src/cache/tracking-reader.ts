import { assertUncut } from "../api/json.js";
import type { Resource } from "../api/resource.js";
import { hasStatus, NotReady, StillListing } from "../errors.js";
import type { KubeObject, ObjectRef, TypeRef } from "../objects.js";
import type { PassReader, View } from "../reader.js";
import { formatSelector, matchesSelector, type LabelSelector } from "../selectors.js";
import type { Cache, Hold } from "./cache.js";
import { forbidden, type Informer } from "./informer.js";
import type { Interest } from "./store.js";

const FORBIDDEN_RETRY_MS = 8000;

interface Dependency extends Interest {
  hold: Hold;
  wasRead: boolean;
  /** Since the present pass began. */
  hasChanged: boolean;
}

const keyOf = (
  { apiVersion, kind }: TypeRef,
  namespace: string | undefined,
  target: Interest["target"],
  view?: View,
): string => JSON.stringify([apiVersion, kind, namespace, target, view?.name]);

/**
 * Reads from the cache on behalf of one queue key, and calls `notify` when anything that it read
 * changes: an object, its absence, a selector's matches, or whether the kind can be read at all.
 */
export class TrackingReader implements PassReader {
  readonly #dependencies = new Map<string, Dependency>();
  #isInPass = false;

  constructor(
    private readonly cache: Cache,
    private readonly notify: () => void,
    /** How an administrator grants this controller a missing right. */
    private readonly grantHint: string,
  ) {}

  async resource(type: TypeRef, namespace: string | undefined): Promise<Resource> {
    // No object has an empty name, so this depends on the kind alone.
    return (await this.#depend(type, namespace, "")).resource;
  }

  async get({ namespace, name, ...type }: ObjectRef): Promise<KubeObject | undefined> {
    const { informer, resource } = await this.#depend(type, namespace, name);
    const object = await this.#whole(informer, resource, namespace, name);
    if (object) assertUncut(object);
    return object;
  }

  async list(
    type: TypeRef,
    namespace: string | undefined,
    selector: LabelSelector,
    view?: View,
  ): Promise<KubeObject[]> {
    const labelSelector = formatSelector(selector);
    const { informer, resource } = await this.#depend(type, namespace, selector, view);
    const names = informer.store.select(namespace ?? "", selector).sort();

    if (names.filter((name) => !informer.store.entry({ namespace, name })?.object).length > 1) {
      const listed = await this.#live(
        resource,
        this.cache.api.client.list(resource, { namespace, labelSelector }),
      );
      for (const object of listed) informer.observe(object);
    }
    const matches: KubeObject[] = [];
    for (const name of names) {
      const object = await this.#whole(informer, resource, namespace, name);
      if (object && matchesSelector(selector, object.metadata.labels)) matches.push(object);
    }
    return matches;
  }

  /** Runs a pass. What changes meanwhile is told at its end, so that the pass can `accept` its own write. */
  async during(pass: () => Promise<void>): Promise<void> {
    this.#isInPass = true;
    try {
      await pass();
    } finally {
      this.#isInPass = false;
      for (const dependency of this.#dependencies.values()) {
        if (dependency.hasChanged) this.notify();
        dependency.hasChanged = false;
      }
    }
  }

  accept(written: KubeObject): void {
    const { namespace, name, resourceVersion } = written.metadata;
    const dependency = this.#dependencies.get(keyOf(written, namespace, name));
    if (!dependency) return;
    const { state, store } = dependency.hold.informer;
    if (state.phase === "synced" && store.entry(written.metadata)?.version === resourceVersion)
      dependency.hasChanged = false;
  }

  /** Ends a pass: forgets what was not read since the last one. Returns whether anything is left. */
  sweep(): boolean {
    for (const [key, dependency] of this.#dependencies) {
      if (dependency.wasRead) {
        dependency.wasRead = false;
        continue;
      }
      dependency.hold.informer.store.drop(dependency);
      dependency.hold.release();
      this.#dependencies.delete(key);
    }
    return this.#dependencies.size > 0;
  }

  close(): void {
    while (this.sweep());
  }

  async #depend(
    { apiVersion, kind }: TypeRef,
    namespace: string | undefined,
    target: Interest["target"],
    view?: View,
  ): Promise<{ informer: Informer; resource: Resource }> {
    const key = keyOf({ apiVersion, kind }, namespace, target, view);
    let dependency = this.#dependencies.get(key);
    if (!dependency) {
      const hold = this.cache.hold({
        type: { apiVersion, kind },
        namespaced: namespace !== undefined,
        namespace: this.cache.scopeOf({ apiVersion, kind }, namespace),
        whole: false,
        view,
      });
      const notify = (): void => (this.#isInPass ? void (added.hasChanged = true) : this.notify());
      const added = { namespace: namespace ?? "", target, notify, hold, wasRead: true, hasChanged: false };
      dependency = added;
      hold.informer.store.add(dependency);
      this.#dependencies.set(key, dependency);
    }
    dependency.wasRead = true;

    const { informer, settled } = dependency.hold;
    await settled;
    const { state } = informer;
    if (state.phase === "loading") throw new StillListing(`${kind} in ${apiVersion} is still being listed`);
    if (state.phase === "blocked") throw this.#withHint(state.cause);
    return { informer, resource: state.resource };
  }

  /** An object that nobody wanted until now is known by version only, and is fetched once. */
  async #whole(
    informer: Informer,
    resource: Resource,
    namespace: string | undefined,
    name: string,
  ): Promise<KubeObject | undefined> {
    let entry = informer.store.entry({ namespace, name });
    if (entry && !entry.object) {
      await this.cache.readAhead.onMiss(informer, resource, namespace);
      entry = informer.store.entry({ namespace, name });
    }
    if (!entry || entry.object) return entry?.object;

    const fetched = await this.#live(resource, this.cache.api.client.find(resource, { namespace, name }));
    if (fetched) informer.observe(fetched);
    return informer.store.entry({ namespace, name })?.object ?? fetched;
  }

  async #live<T>(resource: Resource, request: Promise<T>): Promise<T> {
    try {
      return await request;
    } catch (error) {
      if (!hasStatus(error, 403)) throw error;
      // The informer's own watch still works, so nothing else would tell us when the right is granted.
      setTimeout(this.notify, FORBIDDEN_RETRY_MS).unref();
      throw this.#withHint(forbidden(resource));
    }
  }

  #withHint(cause: NotReady): NotReady {
    return cause.reason === "Forbidden"
      ? new NotReady(cause.reason, { cause: cause.message, fix: this.grantHint })
      : cause;
  }
}
