import { conditionOf, fieldAt, isNewer, isObserved, SECRET } from "@svcbind/kube";
import type { KubeObject, Runtime, WorkQueue } from "@svcbind/kube";

const SWEEP_MS = 200;

/** The Secrets that a mapper last read, if its status gives no other cause to run it. */
function inputsAtRest(resource: KubeObject): string[] | undefined {
  const inputs = fieldAt(resource, "status", "inputs");
  const isAtRest = isObserved(resource) && conditionOf(resource)?.status === "True";
  return isAtRest && Array.isArray(inputs) ? inputs.map(String) : undefined;
}

/**
 * After a restart every resource runs once, and until then no watch knows what it reads. Those that were at rest
 * go last, unless one of their Secrets is newer than they are. That is only a hint, so it decides nothing but the order.
 */
export class Rechecks {
  readonly #waiting = new Map<string, { resource: KubeObject; inputs: string[] }>();
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly runtime: Runtime,
    private readonly queue: WorkQueue,
  ) {
    runtime.onStop(() => clearTimeout(this.#timer));
  }

  /** Queues a resource that this process has not seen before. */
  add(key: string, resource: KubeObject): void {
    const inputs = inputsAtRest(resource);
    if (!inputs) return this.queue.add(key);
    this.#waiting.set(key, { resource, inputs });
    this.queue.addRecheck(key);
    this.#timer ??= setTimeout(this.#sweep, SWEEP_MS);
  }

  done(key: string): void {
    this.#waiting.delete(key);
  }

  readonly #sweep = (): void => {
    const { cache } = this.runtime;
    const holds = new Map<string | undefined, ReturnType<typeof cache.hold>>();
    for (const [key, { resource, inputs }] of this.#waiting) {
      const { namespace, resourceVersion = "" } = resource.metadata;
      const scope = cache.scopeOf(SECRET, namespace);
      const hold =
        holds.get(scope) ?? cache.hold({ type: SECRET, namespaced: true, namespace: scope, whole: false });
      holds.set(scope, hold);
      const versionOf = (name: string): string =>
        hold.informer.store.entry({ namespace, name })?.version ?? "";
      if (!inputs.some((name) => isNewer(versionOf(name), resourceVersion))) continue;
      this.#waiting.delete(key);
      this.queue.add(key);
    }
    for (const hold of holds.values()) hold.release();
    this.#timer = this.#waiting.size > 0 ? setTimeout(this.#sweep, SWEEP_MS) : undefined;
  };
}
