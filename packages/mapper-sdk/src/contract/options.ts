import type { KubeObject, ObjectRef, PrinterColumn } from "@svcbind/kube";
import type * as z from "zod";
import type { GrantAnswer, GrantInput, GuardedEdit } from "./built-in.js";
import type { ChooseContext, GeneratorContext, MapContext, MapResult } from "./context.js";
import type { FixedRead, OtherKind } from "./mapper.js";

export interface MapperIdentity {
  apiVersion: string;
  kind: string;
  /** The controller's name, as in `svcbind run NAME`. Default: the kind in lower case. */
  name?: string;
  /** Default: the usual English plural of the kind, in lower case. */
  plural?: string;
  shortNames?: readonly string[];
  /** What `kubectl explain` shows. */
  description?: string;
  /** Further columns for `kubectl get`. */
  columns?: readonly PrinterColumn[];
  alsoReads?: readonly FixedRead[];
  /** How long one run may take, from 1 to 120. Default: 20. */
  deadlineSeconds?: number;
  /** @internal */
  otherKinds?: readonly OtherKind[];
}

export interface OutputOptions<Status extends z.ZodObject> extends MapperIdentity {
  /** The mapper's own status fields, all optional, which `map` sets with `report`. */
  status?: Status;
  /** Copies the memo to an annotation of the resource, so that it survives a restore that lacks the Secret. */
  durableMemo?: boolean;
  /**
   * Fields of the spec that name further objects to read, each an object or a bounded list of objects
   * with `typeFields`. The admission policy requires that the author may read those too.
   */
  references?: readonly string[];
}

export interface MapperOptions<
  Schema extends z.ZodObject,
  Status extends z.ZodObject = z.ZodObject,
> extends OutputOptions<Status> {
  /** The mapper's own fields. `service` and `inherit` are added. */
  spec: Schema;
  /** The default of `spec.inherit`. Make it false if the service's entries are not for the workload. Default: true. */
  inheritByDefault?: boolean;
  /** Accept a service that has no binding Secret. */
  bindingOptional?: boolean;
  /**
   * The steps read the service's entries, so `entries` is empty and `map` returns the whole output.
   * @internal
   */
  runsSteps?: boolean;
  /** Throw NotReady when a person must act. Any other error is retried, and its message is never shown. */
  map(context: MapContext<z.output<Schema>, z.output<Status>>): MapResult;
}

export interface GeneratorOptions<
  Schema extends z.ZodObject,
  Status extends z.ZodObject = z.ZodObject,
> extends OutputOptions<Status> {
  /** The whole spec. */
  spec: Schema;
  /**
   * The output cannot be made again, as a password cannot. The SDK then confirms what `map` saw by live reads
   * before it stores new data, undoes an edit or a deletion from memory, and copies the memo to the resource.
   * What `map` remembers before it throws NotReady is stored too.
   * @internal
   */
  stateful?: boolean;
  /**
   * Whether a stateful mapper's Secret outlives this resource. It then has no owner, and a namesake takes it over.
   * @internal
   */
  keepsSecret?(this: void, spec: z.output<Schema>): boolean;
  /** @internal */
  guardedEdits?: readonly GuardedEdit[];
  /** Throw NotReady when a person must act. Any other error is retried, and its message is never shown. */
  map(context: GeneratorContext<z.output<Schema>, z.output<Status>>): MapResult;
}

export interface ImportOptions<
  Schema extends z.ZodObject,
  Status extends z.ZodObject,
> extends OutputOptions<Status> {
  /** The whole spec. */
  spec: Schema;
  /** What a resource is fed by, for `svcbind explain`. */
  serviceOf(this: void, object: KubeObject): ObjectRef | undefined;
  /**
   * It is asked before each run once there is an output. What it no longer allows is withdrawn, downstream too.
   * If it throws NotReady, nothing is.
   */
  grant(this: void, input: GrantInput<z.output<Schema>>): Promise<GrantAnswer>;
  map(context: GeneratorContext<z.output<Schema>, z.output<Status>>): MapResult;
}

export interface ForwarderOptions<
  Schema extends z.ZodObject,
  Status extends z.ZodObject,
> extends MapperIdentity {
  /** The whole spec. The admission policy requires `list` on the kind in `spec.service`. */
  spec: Schema;
  /** The forwarder's own status fields, all optional. */
  status: Status;
  /** Returns the service whose binding is forwarded, or throws NotReady. */
  choose(context: ChooseContext<z.output<Schema>, z.output<Status>>): KubeObject | Promise<KubeObject>;
}
