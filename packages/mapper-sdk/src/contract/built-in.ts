// What only svcbind's own mappers use: the steps of a Recipe, the custody of a Password, and the grants of a BindingImport.
import type { ObjectMeta } from "@svcbind/kube";
import type { Memo, RunInputs } from "./context.js";
import type { Entries } from "./entries.js";

/**
 * The names that a recipe's steps chose in earlier runs, by parameter, so that they choose the same again.
 * @internal
 */
export interface StepChoices {
  kept: Readonly<Record<string, string>>;
  keep(this: void, parameter: string, name: string): void;
}

/**
 * What a mapper is told when it runs as a step of another.
 * @internal
 */
export interface StepContext {
  /** `entries` came from the step before. */
  isFed: boolean;
  parameters: Readonly<Record<string, string>>;
  /** The entries that earlier steps declare, those that they left out included. */
  declared: readonly string[];
  choices?: StepChoices | undefined;
}

/** @internal */
export interface Step extends Partial<Omit<StepContext, "isFed">> {
  /** The step's spec, without `service`. */
  spec: object | undefined;
  /** The output of the step before. Without it, the service is read as the step's mapper alone would read it. */
  entries?: Entries | undefined;
}

/**
 * What a stateful mapper can compare, to tell whether its Secret and its resource have the same past.
 * @internal
 */
export interface OutputTraces {
  onSecret: Memo | undefined;
  onResource: Memo | undefined;
  /** Whether the status has the Secret's revision. Undefined if it has none. */
  isReported: boolean | undefined;
}

/**
 * An edit of a resource that costs its Secret, and so needs the author's own right on that Secret.
 * @internal
 */
export interface GuardedEdit {
  /** In CEL, over `object` and `oldObject`, which is null for a new resource. */
  when: string;
  verb: "update" | "delete";
  /** Ends the refusal, after "since". */
  why: string;
}

/**
 * What the owner of borrowed entries allows at present.
 * @internal
 */
export interface GrantTerms {
  /** Where the entries come from. */
  namespace: string;
  /** The only entries that may be held. Default: any. */
  entries?: readonly string[] | undefined;
  /** When to ask again, even if nothing has changed. */
  recheckAt?: Date;
}

/** @internal */
export type GrantAnswer = GrantTerms | "ended";

/** @internal */
export interface GrantInput<Spec> {
  spec: Spec;
  metadata: ObjectMeta;
  /** Its `namespace` and `name` are the lender's, which `map` must remember and report as `grant`. */
  memo: Memo;
  now: Date;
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
