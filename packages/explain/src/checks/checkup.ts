import { NotReady } from "@svcbind/kube";
import type { Fault } from "../report.js";

/** What a check that needs no more than a Reader has found. */
export interface Checkup {
  faults: Fault[];
  /** What is not broken, but may not be meant. */
  warnings: Fault[];
  /** What the caller may not read, and so was not checked. */
  unseen: string[];
}

export const emptyCheckup = (): Checkup => ({ faults: [], warnings: [], unseen: [] });

/** Undefined if it could not be read, which is noted together with what is therefore `unchecked`. */
export async function attempt<T>(
  unchecked: string,
  read: () => Promise<T>,
  note: (sentence: string) => void,
): Promise<T | undefined> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof NotReady)) throw error;
    if (error.reason !== "KindNotFound") note(`${unchecked}: ${error.message}`);
    return undefined;
  }
}
