import { NotReady, type KubeObject, type ObjectRef, type TypeRef } from "@svcbind/kube";
import type { FixedRead } from "../../contract/mapper.js";

/** A reason that gives Ready=Unknown: nothing is broken, but it is too early to say. */
export const UPSTREAM_PENDING = "UpstreamPending";

/** What one evaluation has read. */
export class ReadRecord {
  /** The mappers that were read, or whose output was, by namespace and identity. */
  readonly upstream = new Map<string, ObjectRef>();
  readonly secrets = new Set<KubeObject>();
  /** Every object that was asked for by name, absent ones too, or that a list gave. */
  readonly objects: ObjectRef[] = [];
  /** What the mapper's own code asked for. A list has no name. */
  readonly requests: (TypeRef & { name?: string })[] = [];
  /** Errors that were ours, and so hold no value. */
  readonly ownErrors = new Set<unknown>();
  /** A failure to read that says nothing about the object. It stands even if the mapper catches it. */
  passingError: Error | undefined;
  /** The first input that a revocation has emptied. It stands even if the mapper catches the error. */
  revokedInput: ObjectRef | undefined;
  /** How many reads are waiting for the API server. */
  pending = 0;
  /** Set when the evaluation is over, since code that is still running must start no more watches. */
  isClosed = false;

  constructor(
    /** The mapper's own namespace. */
    readonly namespace: string,
    /** What the mapper declares. Each step adds its own. */
    readonly fixedReads: FixedRead[],
    readonly mayCrossNamespaces: boolean,
  ) {}

  async guard<T>(read: () => Promise<T>): Promise<T> {
    if (this.isClosed) throw new Error("the run has ended");
    this.pending++;
    try {
      return await read();
    } catch (error) {
      if (error instanceof NotReady) this.ownErrors.add(error);
      else this.passingError ??= error as Error;
      throw error;
    } finally {
      this.pending--;
    }
  }
}
