import type { Location } from "../api/client.js";
import type { NotReady } from "../errors.js";
import type { KubeObject, TypeRef } from "../objects.js";
import type { Cache, Hold } from "./cache.js";
import type { Subset } from "./informer.js";
import type { Listener } from "./store.js";

export interface CollectionSpec {
  type: TypeRef;
  namespaced: boolean;
  /** One namespace, in place of those that the process watches. */
  namespace?: string;
  /** Only the object of this name, for a role that is limited to it. */
  name?: string;
  subset?: Subset;
  /** Called for each object already known, then for each change. It must not throw. */
  onChange: Listener;
  /** Called when `isSynced` or `blocker` may have changed. */
  onState?: () => void;
}

/** Every object of one kind, whole, in the namespaces that the process watches. */
export class Collection {
  readonly #holds: Hold[];
  readonly #waiting: (() => void)[] = [];

  constructor(
    cache: Cache,
    private readonly spec: CollectionSpec,
  ) {
    const { type, namespaced, namespace, name, subset, onChange } = spec;
    const named = namespace === undefined ? cache.namespaces : [namespace];
    const scopes = namespaced && named.length > 0 ? named : [undefined];
    this.#holds = scopes.map((scope) =>
      cache.hold({ type, namespaced, namespace: scope, name, subset, whole: true }),
    );
    for (const { informer } of this.#holds) {
      informer.store.listeners.add(onChange);
      informer.observers.add(this.#onState);
    }
    for (const object of this.objects()) onChange(object, undefined);
  }

  get isSynced(): boolean {
    return this.#holds.every(({ informer }) => informer.state.phase === "synced");
  }

  /** Why the kind cannot be read, such as `KindNotFound` or `Forbidden`. Its objects are then the last seen. */
  get blocker(): NotReady | undefined {
    for (const { informer } of this.#holds)
      if (informer.state.phase === "blocked") return informer.state.cause;
    return undefined;
  }

  /** Resolves once the kind is synced. */
  synced(): Promise<void> {
    return this.#until(() => this.isSynced);
  }

  /** Resolves once the kind is synced or blocked, for a kind that may not be installed. */
  settled(): Promise<void> {
    return this.#until(() => this.#holds.every(({ informer }) => informer.state.phase !== "loading"));
  }

  get(location: Location): KubeObject | undefined {
    for (const { informer } of this.#holds) {
      const entry = informer.store.entry(location);
      if (entry) return entry.object;
    }
    return undefined;
  }

  *objects(): Generator<KubeObject> {
    for (const { informer } of this.#holds) yield* informer.store.objects();
  }

  stop(): void {
    for (const hold of this.#holds.splice(0)) {
      hold.informer.store.listeners.delete(this.spec.onChange);
      hold.informer.observers.delete(this.#onState);
      hold.release();
    }
  }

  async #until(done: () => boolean): Promise<void> {
    while (!done()) await new Promise<void>((resolve) => this.#waiting.push(resolve));
  }

  readonly #onState = (): void => {
    this.spec.onState?.();
    for (const resolve of this.#waiting.splice(0)) resolve();
  };
}
