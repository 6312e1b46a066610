import type { KubeObject, LabelSelector, ObjectMeta, TypeRef } from "@svcbind/kube";
import type { Entries } from "./entries.js";
import type { Inputs } from "./inputs.js";

/** Short texts that are stored beside the data, in an annotation. They must hold nothing secret. */
export type Memo = Readonly<Record<string, string>>;

/** The reads that are open to a mapper's code. */
export interface RunInputs extends Inputs {
  /** The objects of a cluster-scoped kind that the mapper declares in `alsoReads` or `otherKinds`. */
  listClusterScoped(type: TypeRef, selector?: LabelSelector): Promise<KubeObject[]>;
  /** Reads in another namespace. Only a mapper that defines `grant` may. */
  inNamespace(namespace: string): RunInputs;
}

/** What every run of `map` is given, with a service or without one. */
export interface RunContext<Status = object> {
  metadata: ObjectMeta;
  /** Further objects. Whatever is read is watched. */
  read: RunInputs;
  /** Aborts at the deadline, or when this process stops leading. Pass it to whatever is slow. */
  signal: AbortSignal;
  /** The entries of the present output. Undefined if there is none. */
  previous: Entries | undefined;
  /** The resource has had an output, and the Secret is gone. */
  isLost: boolean;
  /** What was remembered with the present output. With `durableMemo` it outlasts a lost Secret. */
  memo: Memo;
  /** Nothing that this run returns will be stored, as in `svcbind render` or a pause. Call no service then. */
  isPreview: boolean;
  /** Stores these texts in the same write as the data. They replace the whole memo, which otherwise stays. */
  remember(this: void, memo: Memo): void;
  /** Sets status fields that describe this output. They stay for as long as it does, and must hold nothing secret. */
  report(this: void, status: Partial<Status>): void;
  /** Says that the entries name files under this absolute path, so that the binding must be mounted there. */
  mountAt(this: void, directory: string): void;
  /** Runs the mapper again at this time, or after this many milliseconds, and in a second at the soonest. */
  refreshAfter(this: void, when: Date | number): void;
  /** Lets messages show this text, which holds nothing secret, even if an entry has the same value. */
  markPublic(this: void, text: string): void;
  /** A remark for `svcbind render`, `svcbind explain` and `testMapper`. The controller ignores it. */
  warn(this: void, text: string): void;
}

/** What the owner of borrowed entries allows at present. */
export interface Grant {
  /** Where the entries come from. */
  namespace: string;
  /** The only entries that may be held. Default: any. */
  entries?: readonly string[] | undefined;
}

export interface GrantInput<Spec> {
  spec: Spec;
  metadata: ObjectMeta;
  memo: Memo;
  /** The names of the entries that the output holds, or that mappers downstream may still hold. */
  held: readonly string[];
  /** The output has been emptied already. */
  isRevoked: boolean;
  /** Nothing will be stored, and the objects at hand may be only a part of the cluster. */
  isPreview: boolean;
  read: RunInputs;
  /** Reads from the API server and not from the cache. Confirm with it before anything is withdrawn. */
  live: RunInputs;
}
