import type { Location } from "../api/client.js";
import type { KubeObject } from "../objects.js";
import type { View } from "../reader.js";
import { matchesSelector, type LabelSelector } from "../selectors.js";
import { Buckets, LabelIndex, SelectorIndex, type Labels } from "./label-index.js";

/** What is known of an object. Only an object that somebody wants is held whole. */
export interface Entry {
  version: string;
  labels: Labels;
  object: KubeObject | undefined;
}

/** `object` is undefined for a deletion. */
export type Listener = (object: KubeObject | undefined, previous: KubeObject | undefined) => void;

/** An interest in one name, present or absent, or in whatever a selector matches. */
export interface Interest {
  namespace: string;
  target: string | LabelSelector;
  notify: () => void;
}

interface Scope {
  entries: Map<string, Entry>;
  byName: Buckets<Interest>;
  bySelector: SelectorIndex<Interest>;
  /** Built on first use, since most kinds are only ever read by name. */
  byLabel?: LabelIndex;
}

const DECIMAL = /^\d+$/;

/** kube-apiserver's versions of one kind are numbers that only grow. An aggregated API's may have no order. */
export function isNewer(version: string, than: string): boolean {
  if (!DECIMAL.test(version) || !DECIMAL.test(than)) return false;
  return version.length === than.length ? version > than : version.length > than.length;
}

/** The objects of one kind, and who depends on which. */
export class Store {
  readonly listeners = new Set<Listener>();
  /** Shown each object that a watch or a response brings, even one that is not kept. */
  readonly inspectors = new Set<(object: KubeObject) => void>();
  readonly #scopes = new Map<string, Scope>();

  /** With `whole`, every object is held whole. */
  constructor(
    readonly whole: boolean,
    private readonly view?: View,
  ) {}

  entry({ namespace = "", name }: Location): Entry | undefined {
    return this.#scopes.get(namespace)?.entries.get(name);
  }

  count(namespace: string): number {
    return this.#scopes.get(namespace)?.entries.size ?? 0;
  }

  /** The names that match in one namespace. */
  select(namespace: string, selector: LabelSelector): string[] {
    const scope = this.#scopes.get(namespace);
    if (!scope) return [];
    if (!scope.byLabel) {
      scope.byLabel = new LabelIndex();
      for (const [name, { labels }] of scope.entries) scope.byLabel.update(name, undefined, labels);
    }
    const candidates = scope.byLabel.candidates(selector) ?? [...scope.entries.keys()];
    return candidates.filter((name) => matchesSelector(selector, scope.entries.get(name)?.labels));
  }

  *objects(): Generator<KubeObject> {
    for (const { entries } of this.#scopes.values()) {
      for (const { object } of entries.values()) if (object) yield object;
    }
  }

  /** Takes the object unless a newer version is known. */
  offer(object: KubeObject): void {
    const known = this.entry(object.metadata);
    const version = object.metadata.resourceVersion ?? "";
    if (known && isNewer(known.version, version)) return;
    this.#set(object.metadata, this.entryFor(object, true));
    for (const inspect of this.inspectors) inspect(object);
  }

  remove(location: Location): void {
    this.#set(location, undefined);
  }

  /** Takes a fresh list as the whole truth, older versions included: etcd may have been restored. */
  replace(listed: Map<string, Map<string, Entry>>): void {
    for (const [namespace, { entries }] of this.#scopes) {
      for (const name of entries.keys())
        if (!listed.get(namespace)?.has(name)) this.remove({ namespace, name });
    }
    for (const [namespace, entries] of listed) {
      for (const [name, entry] of entries) this.#set({ namespace, name }, entry);
    }
  }

  entryFor(object: KubeObject, isComplete: boolean): Entry {
    const { namespace = "", name, resourceVersion = "", labels } = object.metadata;
    const keep = isComplete && this.#isWanted(namespace, name, labels);
    return { version: resourceVersion, labels, object: keep ? this.#trim(object) : undefined };
  }

  /** Holds the version that is known whole, wanted or not, until `shed` or its next change. */
  fill(object: KubeObject): void {
    const entry = this.entry(object.metadata);
    if (entry && entry.version === object.metadata.resourceVersion) entry.object ??= this.#trim(object);
  }

  /** Reduces the objects that nobody wants to their versions and labels. */
  shed(namespace: string, names: Iterable<string> = this.#scopes.get(namespace)?.entries.keys() ?? []): void {
    for (const name of names) {
      const entry = this.entry({ namespace, name });
      if (entry?.object && !this.#isWanted(namespace, name, entry.labels)) entry.object = undefined;
    }
  }

  add(interest: Interest): void {
    const { byName, bySelector } = this.#scope(interest.namespace);
    if (typeof interest.target === "string") byName.add(interest.target, interest);
    else bySelector.add(interest, interest.target);
  }

  drop(interest: Interest): void {
    const { namespace, target } = interest;
    const { byName, bySelector } = this.#scope(namespace);
    if (typeof target === "string") byName.delete(target, interest);
    else bySelector.delete(interest);
    this.shed(namespace, typeof target === "string" ? [target] : this.select(namespace, target));
    this.#prune(namespace);
  }

  /** Tells every interest, as when the kind can no longer be read. */
  notifyAll(): void {
    for (const { byName, bySelector } of this.#scopes.values())
      for (const interest of [...byName.items(), ...bySelector.items()]) interest.notify();
  }

  #set({ namespace = "", name }: Location, entry: Entry | undefined): void {
    const { entries, byName, bySelector, byLabel } = this.#scope(namespace);
    const previous = entries.get(name);
    if (previous?.version === entry?.version) {
      if (previous) previous.object ??= entry?.object;
      return this.#prune(namespace);
    }
    if (entry) entries.set(name, entry);
    else entries.delete(name);
    byLabel?.update(name, previous?.labels, entry?.labels);

    for (const listener of this.listeners) listener(entry?.object, previous?.object);
    for (const interest of byName.get(name) ?? []) interest.notify();
    for (const side of [previous, entry]) {
      if (side) for (const interest of bySelector.matching(side.labels)) interest.notify();
    }
    this.#prune(namespace);
  }

  #trim(object: KubeObject): KubeObject {
    const { managedFields } = object.metadata;
    // Field sets are half of a typical object, and only the managers' names are ever needed.
    if (managedFields)
      object.metadata.managedFields = managedFields.map(({ fieldsV1: _, ...manager }) => manager);
    try {
      return this.view?.trim(object) ?? object;
    } catch {
      // A view is a vendor's code, and one object that it cannot handle must not stop the watch.
      return object;
    }
  }

  #isWanted(namespace: string, name: string, labels: Labels): boolean {
    const scope = this.#scopes.get(namespace);
    if (this.whole || scope?.byName.get(name)) return true;
    return scope?.bySelector.matching(labels).next().done === false;
  }

  #scope(namespace: string): Scope {
    let scope = this.#scopes.get(namespace);
    if (!scope)
      this.#scopes.set(
        namespace,
        (scope = { entries: new Map(), byName: new Buckets(), bySelector: new SelectorIndex() }),
      );
    return scope;
  }

  #prune(namespace: string): void {
    const scope = this.#scopes.get(namespace);
    if (scope?.entries.size === 0 && scope.byName.isEmpty && scope.bySelector.isEmpty)
      this.#scopes.delete(namespace);
  }
}
