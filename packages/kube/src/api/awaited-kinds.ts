import { patience } from "../backoff.js";
import type { TypeRef } from "../objects.js";

/** What this needs of discovery. */
interface Catalog {
  apiVersions(): Promise<string[]>;
  resourcesOf(apiVersion: string): Promise<{ kind: string }[]>;
}

interface Waiter extends TypeRef {
  wake(): void;
}

/**
 * Waits for absent kinds to be installed. One look serves all that wait, and asks only about API versions that
 * exist, so its cost does not grow with the number of kinds that tenants misspell.
 */
export class AwaitedKinds {
  readonly #waiters = new Set<Waiter>();
  #newestSince = 0;
  #timer: NodeJS.Timeout | undefined;
  #dueAt = Infinity;
  #isLooking = false;

  constructor(private readonly catalog: Catalog) {}

  /** Resolves once the kind is served, or the signal aborts. */
  untilServed({ apiVersion, kind }: TypeRef, signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        this.#waiters.delete(waiter);
        signal.removeEventListener("abort", wake);
        resolve();
      };
      const waiter = { apiVersion, kind, wake };
      if (signal.aborted) return resolve();
      signal.addEventListener("abort", wake);
      this.#waiters.add(waiter);
      this.#newestSince = performance.now();
      this.#schedule();
    });
  }

  #schedule(): void {
    const delay = patience(performance.now() - this.#newestSince);
    if (this.#isLooking || this.#waiters.size === 0 || this.#dueAt <= performance.now() + delay) return;
    clearTimeout(this.#timer);
    this.#dueAt = performance.now() + delay;
    this.#timer = setTimeout(() => void this.#look(), delay).unref();
  }

  async #look(): Promise<void> {
    this.#dueAt = Infinity;
    if (this.#waiters.size === 0) return;
    this.#isLooking = true;
    // Whatever fails here is asked again at the next look.
    for (const apiVersion of await this.catalog.apiVersions().catch(() => [])) {
      const waiters = [...this.#waiters].filter((waiter) => waiter.apiVersion === apiVersion);
      if (waiters.length === 0) continue;
      const served = await this.catalog.resourcesOf(apiVersion).catch(() => []);
      for (const waiter of waiters) if (served.some(({ kind }) => kind === waiter.kind)) waiter.wake();
    }
    this.#isLooking = false;
    this.#schedule();
  }
}
