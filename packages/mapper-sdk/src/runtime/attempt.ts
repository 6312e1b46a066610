import { NotReady } from "@svcbind/kube";

/** Gives a NotReady as a value. Any other error is passing, and is thrown. */
export async function attempt<T>(work: () => Promise<T>): Promise<{ value?: T; problem?: NotReady }> {
  try {
    return { value: await work() };
  } catch (error) {
    if (error instanceof NotReady) return { problem: error };
    throw error;
  }
}
