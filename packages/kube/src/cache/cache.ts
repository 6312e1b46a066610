import { splitApiVersion, type KubeObject, type TypeRef } from "../objects.js";
import { Informer, type Api, type InformerSpec } from "./informer.js";
import { ReadAhead } from "./read-ahead.js";

/** One user's share in an informer. */
export interface Hold {
  informer: Informer;
  /** Resolves when the informer has first loaded or failed, or when waiting would hold up other work. */
  settled: Promise<void>;
  release(): void;
}

interface Shared extends Hold {
  users: number;
  idleTimer?: NodeJS.Timeout;
}

// An informer outlives its last user for a while, since a new list costs far more than an idle watch.
const LINGER_MS = 60_000;
const LOADING_PATIENCE_MS = 3000;

const typeKey = ({ apiVersion, kind }: TypeRef): string => `${apiVersion} ${kind}`;
const specKey = ({ namespaced, namespace = "", name = "", whole, view, subset }: InformerSpec): string =>
  `${namespaced} ${namespace} ${name} ${whole} ${view?.name ?? ""} ${subset?.name ?? ""}`;

/** The informers of one process. Each starts on first use and stops when unused. */
export class Cache {
  readonly readAhead: ReadAhead;
  /** API groups to watch only in the namespaces that are read, because a Role there is all that grants them. */
  readonly confinedGroups = new Set<string>();
  readonly #informers = new Map<string, Map<string, Shared>>();

  constructor(
    readonly api: Api,
    /** The namespaces to watch. Empty means all. */
    readonly namespaces: readonly string[] = [],
  ) {
    this.readAhead = new ReadAhead(api);
  }

  /** The namespace of the informer that serves a read. Undefined is all. */
  scopeOf({ apiVersion }: TypeRef, namespace: string | undefined): string | undefined {
    const isConfined =
      this.namespaces.length > 0 || this.confinedGroups.has(splitApiVersion(apiVersion).group);
    return isConfined ? namespace : undefined;
  }

  hold(spec: InformerSpec): Hold {
    const ofType = this.#informers.get(typeKey(spec.type));
    const shared =
      ofType?.get(specKey({ ...spec, whole: true })) ?? ofType?.get(specKey(spec)) ?? this.#start(spec);
    shared.users++;
    clearTimeout(shared.idleTimer);
    return shared;
  }

  /** Takes the result of a write, so that the next reconcile sees it. The object must not be changed after. */
  observe(object: KubeObject): void {
    for (const { informer } of this.#informers.get(typeKey(object))?.values() ?? []) informer.observe(object);
  }

  stop(): void {
    for (const ofType of this.#informers.values())
      for (const { informer } of ofType.values()) informer.stop();
    this.#informers.clear();
  }

  #start(spec: InformerSpec): Shared {
    const informer = new Informer(spec, this.api);
    const ofType = this.#informers.get(typeKey(spec.type)) ?? new Map<string, Shared>();
    const retire = (): void => {
      informer.stop();
      ofType.delete(specKey(spec));
      if (ofType.size === 0) this.#informers.delete(typeKey(spec.type));
    };
    const shared: Shared = {
      informer,
      users: 0,
      settled: new Promise((resolve) => {
        informer.observers.add(resolve);
        setTimeout(resolve, LOADING_PATIENCE_MS).unref();
      }),
      release: () => {
        if (--shared.users === 0) shared.idleTimer = setTimeout(retire, LINGER_MS).unref();
      },
    };
    this.#informers.set(typeKey(spec.type), ofType.set(specKey(spec), shared));
    return shared;
  }
}
