import { AsyncLocalStorage } from "node:async_hooks";
import type { Logger } from "@svcbind/kube";
import { describeCrash } from "./redaction.js";

type Blame = (error: unknown) => void;

/** Follows a mapper's code through its promises and timers, so that an error that nobody awaits finds its owner. */
const culprit = new AsyncLocalStorage<Blame | undefined>();

export function asMapper<T>(blame: Blame, work: () => T): T {
  return culprit.run(blame, work);
}

/** For our own work that a mapper sets off. A watch that it starts outlives the run, and is not the mapper's. */
export function outsideMapper<T>(work: () => T): T {
  return culprit.getStore() ? culprit.run(undefined, work) : work();
}

let isGuarded = false;

/** Keeps a mapper's stray error from ending the process. */
export function guardProcess(log: Logger): void {
  if (isGuarded) return;
  isGuarded = true;
  const onRejection = (error: unknown): void => {
    const blame = culprit.getStore();
    if (blame) blame(error);
    // A client that a mapper shares between its runs rejects outside all of them.
    else log.error({ error: describeCrash(error) }, "a promise was rejected, and nothing awaited it");
  };
  const onException = (error: unknown): void => {
    const blame = culprit.getStore();
    if (blame) return blame(error);
    // Nothing says what state this left behind. Node would print the message, which may hold a value.
    log.error({ error: describeCrash(error) }, "an exception was not caught; exiting");
    process.exit(1);
  };
  process.on("unhandledRejection", onRejection).on("uncaughtException", onException);
}
