import type { KubeObject, LabelSelector, ObjectMeta, TypeRef } from "@svcbind/kube";
import type { OutputTraces, Step, StepContext } from "./built-in.js";
import type { Entries } from "./entries.js";
import type { InputRef, Inputs } from "./inputs.js";
import type { Mapper, SecretMapper } from "./mapper.js";

/** Short texts that are stored beside the data, in an annotation. They must hold nothing secret. */
export type Memo = Readonly<Record<string, string>>;

/** The reads that are open to a mapper's code. */
export interface RunInputs extends Inputs {
  /** The objects of a cluster-scoped kind that the mapper declares in `alsoReads` or `otherKinds`. */
  listClusterScoped(type: TypeRef, selector?: LabelSelector): Promise<KubeObject[]>;
  /**
   * Reads in another namespace. Only an import may.
   * @internal
   */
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
  /**
   * The resource has had an output, and the Secret is gone.
   * @internal
   */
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
  /**
   * Lets messages show this text, which holds nothing secret, even if an entry has the same value.
   * @internal
   */
  markPublic(this: void, text: string): void;
  /** A remark for `svcbind render`, `svcbind explain` and `testMapper`. The controller ignores it. */
  warn(this: void, text: string): void;
}

export interface CommonSpec {
  service: InputRef;
  inherit: boolean;
}

/** All that `map` is given by a mapper that has a service. */
export interface MapContext<Spec, Status = object> extends RunContext<Status> {
  spec: Spec & CommonSpec;
  service: KubeObject;
  /** The service's entries. With `bindingOptional` they are empty unless they are inherited. */
  entries: Entries;
  /**
   * The mappers that this process has loaded with `--mapper`. Built-in ones may be among them.
   * @internal
   */
  mappers: readonly Mapper[];
  /**
   * Set when this run is a step of another mapper.
   * @internal
   */
  step: StepContext | undefined;
  /**
   * Runs another mapper's code on this one's service, and gives its whole output. Throws NotReady, redacted.
   * @internal
   */
  runStep(this: void, mapper: SecretMapper, step: Step): Promise<Entries>;
}

/** All that `map` is given by a mapper that has no service. */
export interface GeneratorContext<Spec, Status = object> extends RunContext<Status> {
  spec: Spec;
  /**
   * Set for a stateful mapper.
   * @internal
   */
  traces?: OutputTraces;
}

export type EntryValue = string | Uint8Array;

/** Entries to add or override. One that is undefined is left as it was. */
export type Mapped = Record<string, EntryValue | undefined> | ReadonlyMap<string, EntryValue | undefined>;

export type MapResult = Mapped | Entries | Promise<Mapped | Entries>;

/** All that a forwarder's `choose` is given. */
export interface ChooseContext<Spec, Status> extends Pick<RunContext, "metadata" | "signal"> {
  spec: Spec;
  read: Inputs;
  /** Sets fields of the forwarder's own status. They are kept if `choose` then throws. */
  report(this: void, status: Partial<Status>): void;
}
