import { setImmediate as nextTurn } from "node:timers/promises";
import {
  ConnectionError,
  describeDiagnosis,
  NotReady,
  stringifyJson,
  type Diagnosis,
  type KubeObject,
} from "@svcbind/kube";
import { ownEntries } from "../../contract/entries.js";
import type { ReadRecord } from "./read-record.js";
import { describeCrash, redact } from "./redaction.js";
import { asMapper } from "./stray-errors.js";

/** What a controller adds to the runs of a mapper's code. A preview has none of it. */
export interface ControllerHooks {
  /** Aborts when the process stops leading. */
  signal: AbortSignal;
  /** Starts the run when it is the namespace's turn. */
  pace<T>(run: () => Promise<T>): Promise<T>;
  /** Is told of an error that the code left unawaited, by its class and place. Finding those slows every promise. */
  onStrayError?(description: string): void;
}

const HIDDEN = "its message is not shown, since it may hold a Secret's value";

/** Runs a mapper's own code, so that it ends in time and nothing that it throws carries a Secret's value further. */
export class Supervisor {
  /** Entries that are in no Secret that was read: the present output, and what steps gave. */
  readonly otherEntries: Iterable<[string, Buffer]>[] = [];
  /** What the code has declared to hold nothing secret. */
  readonly publicTexts: string[] = [];
  /** The code crashed or ran out of time, which no watch will report the end of. */
  callsForRetry = false;

  constructor(
    private readonly object: KubeObject,
    private readonly record: ReadRecord,
    private readonly deadlineSeconds: number,
    private readonly hooks: ControllerHooks | undefined,
  ) {}

  /** Throws NotReady, or a passing error that calls for another try. */
  run<T>(code: (signal: AbortSignal) => Promise<T>): Promise<T> {
    return this.hooks ? this.hooks.pace(() => this.#race(code)) : this.#race(code);
  }

  /** Turns whatever the code throws into a NotReady that is safe to show. */
  async contain<T>(code: () => Promise<T>): Promise<T> {
    const [result] = await Promise.allSettled([code()]);
    if (this.record.passingError) throw this.record.passingError;
    if (result.status === "fulfilled") return result.value;

    const error: unknown = result.reason;
    if (!(error instanceof NotReady)) throw this.#crash(`the mapper's code threw ${describeCrash(error)}`);
    if (this.record.ownErrors.has(error)) throw error;
    const isSafeReason =
      /^[A-Z][A-Za-z0-9]{0,127}$/.test(error.reason) &&
      !this.#entries().some(
        ([, value]) => value.length === error.reason.length && value.toString() === error.reason,
      );
    // The error is the vendor's, and may come from any copy of the SDK or have had its message changed.
    const { diagnosis, message }: { diagnosis?: Diagnosis; message: string } = error;
    const { cause, fix } =
      diagnosis && describeDiagnosis(diagnosis) === message ? diagnosis : { cause: message, fix: undefined };
    throw new NotReady(isSafeReason ? error.reason : "MapperFailed", {
      cause: this.redact(cause),
      fix: fix && this.redact(fix),
    });
  }

  redact(text: string): string {
    const entries = this.#entries();
    const { metadata, spec } = this.object;
    const names = this.record.objects.map(({ kind, name }) => [kind, name]);
    const publicText = stringifyJson([
      spec,
      metadata.namespace,
      this.publicTexts,
      names,
      entries.map(([name]) => name),
    ]);
    return redact(
      text,
      entries.map(([, value]) => value),
      publicText,
    );
  }

  #entries(): [string, Buffer][] {
    const read = [...this.record.secrets].map((secret) => ownEntries(secret) ?? []);
    return [...read, ...this.otherEntries].flatMap((entries) => [...entries]);
  }

  #crash(cause: string): NotReady {
    this.callsForRetry = true;
    return new NotReady("MapperFailed", `${cause}; ${HIDDEN}`);
  }

  #timeout(): Error {
    if (this.record.pending > 0)
      return new ConnectionError("the API server did not answer a mapper's read in time");
    this.callsForRetry = true;
    return new NotReady("MapperTimedOut", {
      cause: `the mapper's code did not finish within its deadline of ${this.deadlineSeconds} s, and will be tried again`,
      fix: "see that the services that it calls answer",
    });
  }

  async #race<T>(code: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const { hooks } = this;
    hooks?.signal.throwIfAborted();
    const aborter = new AbortController();
    let end: ((error: Error) => void) | undefined;
    const ended = new Promise<never>((_, reject) => {
      end = (error) => {
        reject(error);
        aborter.abort(error);
      };
    });
    const blame = (error: unknown): void => {
      // What the code had started rejects with the abort, which is no news.
      if (aborter.signal.aborted) return;
      hooks?.onStrayError?.(describeCrash(error));
      end?.(this.#crash(`the mapper's code did not await a call that failed with ${describeCrash(error)}`));
    };
    const finish = async (): Promise<T> => {
      if (!hooks?.onStrayError) return this.contain(() => code(aborter.signal));
      const result = await this.contain(() => asMapper(blame, () => code(aborter.signal)));
      // Node reports a rejection that nobody awaits at the end of the turn.
      await nextTurn();
      return result;
    };
    // The listeners of the signal are the mapper's code too.
    const onStop = (): void => asMapper(blame, () => end?.(new Error("the controller has stopped")));
    const timer = setTimeout(
      () => asMapper(blame, () => end?.(this.#timeout())),
      this.deadlineSeconds * 1000,
    );
    hooks?.signal.addEventListener("abort", onStop);
    try {
      return await Promise.race([ended, finish()]);
    } finally {
      end = undefined;
      clearTimeout(timer);
      hooks?.signal.removeEventListener("abort", onStop);
    }
  }
}
