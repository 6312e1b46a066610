import {
  groupKind,
  hasStatus,
  NotReady,
  refOf,
  type KubeObject,
  type ObjectRef,
  type Runtime,
  type TypeRef,
  type WorkQueue,
} from "@svcbind/kube";
import { BOUND_LABEL } from "../api/names.js";
import { isImmutable } from "../binding/plan.js";
import { mayBeBound } from "../projection/record.js";
import { patchableKinds } from "./patchable-kinds.js";
import { GRANT_HINT } from "../install/roles.js";

const UNAVAILABLE_RETRY_MS = 60_000;

/** A rollback of these restores the pod template with its record, and not the label by which the others are listed. */
const KINDS_WITH_HISTORY = new Set([
  "DaemonSet.apps",
  "Deployment.apps",
  "StatefulSet.apps",
  "DeploymentConfig.apps.openshift.io",
  "Rollout.argoproj.io",
]);

/** What to list to find every bound workload of a kind. */
export function boundCandidates(type: TypeRef): { labelSelector?: string } {
  return KINDS_WITH_HISTORY.has(groupKind(type)) ? {} : { labelSelector: BOUND_LABEL };
}

/**
 * Finds bound workloads that no binding leads to, which is what a finalizer would otherwise be for.
 * A key is `namespace/` to find the kinds, or `namespace/Kind.group` to list one. An empty namespace is all.
 */
export class Sweep {
  readonly #queue: WorkQueue;
  readonly #kinds = new Map<string, TypeRef>();
  readonly #watched = new Set<string>();

  constructor(
    private readonly runtime: Runtime,
    private readonly found: (workload: ObjectRef) => void,
  ) {
    this.#queue = runtime.loop({ name: "sweep", grantHint: GRANT_HINT, reconcile: (key) => this.#run(key) });
  }

  /** Call once the bindings are synced. */
  start(): void {
    const { namespaces } = this.runtime.cache;
    for (const namespace of namespaces.length > 0 ? namespaces : [""]) this.#queue.add(`${namespace}/`);
  }

  /** Covers a kind that a binding names. The right to it may have come since the start. */
  include(type: TypeRef, namespace: string): void {
    if (isImmutable(type)) return;
    const scope = this.runtime.cache.namespaces.length > 0 ? namespace : "";
    void this.#watch(type, scope);
    this.#add(type, scope);
  }

  /** Whether the kind has bound workloads, or a sound binding has named it. */
  watches({ apiVersion, kind }: TypeRef, namespace: string): boolean {
    const scope = this.runtime.cache.namespaces.length > 0 ? namespace : "";
    return this.#watched.has(`${scope} ${apiVersion} ${kind}`);
  }

  #add({ apiVersion, kind }: TypeRef, scope: string): void {
    const key = `${scope}/${groupKind({ apiVersion, kind })}`;
    if (this.#kinds.has(key)) return;
    this.#kinds.set(key, { apiVersion, kind });
    this.#queue.add(key);
  }

  async #run(key: string): Promise<void> {
    const { client, discovery, log } = this.runtime;
    const scope = key.slice(0, key.indexOf("/"));
    const namespace = scope || undefined;
    if (key === `${scope}/`) {
      const { resources, unavailable } = await patchableKinds(client, discovery, namespace);
      for (const resource of resources) this.#add(resource, scope);
      if (unavailable.length === 0) return;
      log.warn({ unavailable }, "these APIs do not answer, so their workloads are checked later");
      return this.#queue.addAfter(key, UNAVAILABLE_RETRY_MS);
    }

    const type = this.#kinds.get(key);
    if (!type) return;
    try {
      const { labelSelector } = boundCandidates(type);
      // The watch comes first, so that no rollback falls between the two.
      if (!labelSelector) await this.#watch(type, scope);
      const options = { namespace, labelSelector, metadataOnly: labelSelector !== undefined };
      for await (const { items } of client.pages(await discovery.resolve(type), options)) {
        for (const item of items.filter(mayBeBound)) {
          void this.#watch(type, scope);
          this.found(refOf(item));
        }
      }
    } catch (error) {
      if (!(error instanceof NotReady) && !hasStatus(error, 403, 404, 405)) throw error;
      this.#kinds.delete(key);
    }
  }

  /** A rollback, a restore or a copied manifest can bring a projection back long after its binding has gone. */
  async #watch({ apiVersion, kind }: TypeRef, scope: string): Promise<void> {
    const key = `${scope} ${apiVersion} ${kind}`;
    if (this.#watched.has(key)) return;
    this.#watched.add(key);
    const spec = {
      type: { apiVersion, kind },
      namespaced: true,
      namespace: scope || undefined,
      whole: false,
    };
    const hold = this.runtime.cache.hold(spec);
    const inspect = (object: KubeObject): void => {
      if (mayBeBound(object)) this.found(refOf(object));
    };
    hold.informer.store.inspectors.add(inspect);
    this.runtime.onStop(() => {
      hold.informer.store.inspectors.delete(inspect);
      hold.release();
    });
    await hold.settled;
  }
}
