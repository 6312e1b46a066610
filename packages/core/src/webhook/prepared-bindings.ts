import { EventEmitter, once } from "node:events";
import { isDeepStrictEqual } from "node:util";
import type { KubeObject, Reader, Runtime } from "@svcbind/kube";
import { BindingIndex } from "../binding/binding-index.js";
import { bindingId } from "../binding/target.js";
import { watchBindings } from "../controller/watch-bindings.js";
import type { MappingOptions } from "../mapping/sources.js";
import { isProblem } from "../problem.js";
import type { BoundKind } from "./coverage.js";
import { prepare, type Prepared } from "./prepare.js";

// How long after a binding is made or edited a write of its workload waits for the core to resolve it.
const RESOLVING_MS = 2000;

function isSameSpec({ metadata: a }: KubeObject, b: KubeObject | undefined): boolean {
  return a.uid === b?.metadata.uid && a.generation === b?.metadata.generation;
}

/** Such a binding fails whatever becomes of its service, so waiting for it is no use. */
function hasInvalidSpec({ resolved: { request, service } }: Prepared): boolean {
  return isProblem(request) && request !== service;
}

/** Every binding, prepared ahead of time, so that an admission needs no request and no working watch. */
export class PreparedBindings {
  readonly #index = new BindingIndex();
  readonly #prepared = new Map<string, Prepared>();
  readonly #edits = new Map<string, { binding: KubeObject; at: number }>();
  /** Emits a binding's id each time that binding has been prepared. */
  readonly #changes = new EventEmitter().setMaxListeners(0);

  constructor(
    private readonly runtime: Runtime,
    private readonly options: MappingOptions,
  ) {}

  /** Resolves once every binding has been looked at. */
  async start(onTargetsChange: () => void): Promise<void> {
    const unseen = new Set<string>();
    const queue = this.runtime.loop({
      name: "webhook-binding",
      grantHint: "add it to the webhook's ClusterRole",
      reconcile: async (id, reader) => {
        const before = this.#prepared.get(id)?.target;
        try {
          await this.#refresh(id, reader);
        } finally {
          unseen.delete(id);
          this.#changes.emit(id);
        }
        if (!isDeepStrictEqual(before, this.#prepared.get(id)?.target)) onTargetsChange();
      },
    });
    let isSynced = false;
    await watchBindings(this.runtime, this.#index, (binding) => {
      const id = bindingId(binding);
      if (!isSynced) unseen.add(id);
      else if (!isSameSpec(binding, this.#edits.get(id)?.binding))
        this.#edits.set(id, { binding, at: performance.now() });
      queue.add(id);
    });
    isSynced = true;
    for (const id of unseen) await once(this.#changes, id);
  }

  targets(): BoundKind[] {
    return [...this.#prepared.values()].flatMap(({ target }) => target ?? []);
  }

  /** Whether this binding, as read from the server, has been prepared. */
  knows(binding: KubeObject): boolean {
    return isSameSpec(binding, this.#prepared.get(bindingId(binding))?.resolved.binding);
  }

  /** The bindings that name or select a workload. */
  of(workload: KubeObject): Prepared[] {
    return this.#index.targeting(workload).flatMap((binding) => this.#prepared.get(bindingId(binding)) ?? []);
  }

  /** Waits a moment for bindings that are too new to be resolved, as when one `kubectl apply` makes both. */
  async settle(workload: KubeObject): Promise<void> {
    let signal: AbortSignal | undefined;
    for (const id of this.#index.targeting(workload).map(bindingId)) {
      while (!signal?.aborted && this.#isResolving(id)) {
        signal ??= AbortSignal.timeout(RESOLVING_MS);
        await once(this.#changes, id, { signal }).catch(() => {});
      }
    }
  }

  #isResolving(id: string): boolean {
    const edit = this.#edits.get(id);
    if (!edit || performance.now() - edit.at >= RESOLVING_MS) return false;
    const prepared = this.knows(edit.binding) ? this.#prepared.get(id) : undefined;
    return !(prepared && (prepared.isUsable || hasInvalidSpec(prepared)));
  }

  async #refresh(id: string, reader: Reader): Promise<void> {
    const slash = id.indexOf("/");
    const binding = this.#index.get(id.slice(0, slash), id.slice(slash + 1))?.binding;
    if (binding) {
      this.#prepared.set(id, await prepare(binding, reader, this.runtime.discovery, this.options));
    } else {
      this.#prepared.delete(id);
      this.#edits.delete(id);
    }
  }
}
