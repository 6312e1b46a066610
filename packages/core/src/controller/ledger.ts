import { Buckets, groupKind, type ObjectRef, type TypeRef } from "@svcbind/kube";
import type { SeenBindings } from "./restore-grace.js";
import type { Memory, StampedOutcome } from "./workload-step.js";

/** What the controller remembers of one workload. None of it needs to survive a restart. */
export interface Tracked {
  /** `namespace/Kind.group/name`: one key for every version of the API. */
  readonly key: string;
  readonly namespace: string;
  readonly name: string;
  /** The version to read it through. */
  type: TypeRef;
  /** By `bindingKey`. */
  outcomes: ReadonlyMap<string, StampedOutcome>;
  memory: Memory;
  seen?: SeenBindings;
  /** Somebody has asked for a pass since the last one began, so that one must not forget the workload. */
  isRequested?: boolean;
}

const NO_OUTCOMES = new Map<string, StampedOutcome>();

/** Where the two loops meet. Workloads' passes leave outcomes here, and bindings' passes make statuses of them. */
export class Ledger {
  readonly #workloads = new Map<string, Tracked>();
  readonly #byBinding = new Buckets<Tracked>();
  readonly #awaited = new Map<string, Set<Tracked>>();

  /** `wake` queues a binding by its id, `namespace/group/name`. */
  constructor(private readonly wake: (bindingId: string) => void) {}

  get(key: string): Tracked | undefined {
    return this.#workloads.get(key);
  }

  all(): Iterable<Tracked> {
    return this.#workloads.values();
  }

  find({ namespace = "", name, ...type }: ObjectRef): Tracked | undefined {
    return this.#workloads.get(`${namespace}/${groupKind(type)}/${name}`);
  }

  track({ namespace = "", name, ...type }: ObjectRef): Tracked {
    const key = `${namespace}/${groupKind(type)}/${name}`;
    const tracked = this.#workloads.get(key) ?? {
      key,
      namespace,
      name,
      type,
      outcomes: NO_OUTCOMES,
      memory: { setbacks: 0 },
    };
    tracked.type = type;
    tracked.isRequested = true;
    this.#workloads.set(key, tracked);
    return tracked;
  }

  forget(tracked: Tracked): void {
    this.publish(tracked, NO_OUTCOMES);
    this.#workloads.delete(tracked.key);
  }

  /** The workloads that have an outcome for a binding. */
  workloadsOf(bindingId: string): Iterable<Tracked> {
    return this.#byBinding.get(bindingId) ?? [];
  }

  /** Wakes the binding once, when the last of these has an outcome for it. */
  awaitOutcomes(bindingId: string, workloads: readonly Tracked[]): void {
    if (workloads.length > 0) this.#awaited.set(bindingId, new Set(workloads));
    else this.#awaited.delete(bindingId);
  }

  publish(tracked: Tracked, outcomes: ReadonlyMap<string, StampedOutcome>): void {
    const previous = tracked.outcomes;
    tracked.outcomes = outcomes;
    for (const key of new Set([...previous.keys(), ...outcomes.keys()])) {
      if (JSON.stringify(previous.get(key)) === JSON.stringify(outcomes.get(key))) continue;
      const id = `${tracked.namespace}/${key}`;
      if (outcomes.has(key)) this.#byBinding.add(id, tracked);
      else this.#byBinding.delete(id, tracked);

      const awaited = this.#awaited.get(id);
      // An outcome that nobody waits for may be news, or may show a projection that has to go.
      if (!awaited?.delete(tracked) || awaited.size === 0) this.wake(id);
    }
  }
}
