import type { KindDefinition, KubeObject, ObjectMeta, ObjectRef, PrinterColumn, Reader } from "@svcbind/kube";
import type * as z from "zod";
import type { Entries } from "./entries.js";
import type { Inputs } from "./inputs.js";
import type { Grant, GrantInput, RunContext, RunInputs } from "./context.js";
import type { serviceSchema } from "./schemas.js";

/** A kind of which the mapper may read any object. It gets that right, and its authors must have it too. */
export interface FixedRead {
  apiGroup: string;
  /** The plural. */
  resource: string;
  clusterScoped?: boolean;
  /** Authors need no right on it, since it only describes other kinds and holds nothing private. */
  skipAuthorCheck?: boolean;
}

/** A further kind that belongs to the mapper's controller. Its CRD is installed with the mapper's own. */
export interface OtherKind extends KindDefinition {
  /** The status that the controller would write, for `svcbind render`. */
  previewStatus?(this: void, object: KubeObject, reader: Reader, now: Date): Promise<Record<string, unknown>>;
  /** The mappers in other namespaces that use an object of this kind, by its status, for `svcbind explain`. */
  usersOf?(this: void, object: KubeObject): ObjectRef[];
}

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
  otherKinds?: readonly OtherKind[];
  /** How long one run may take, from 1 to 120. Default: 20. */
  deadlineSeconds?: number;
  /** What a resource is fed by, for `svcbind explain`. Default: `spec.service`, or else `status.service`. */
  serviceOf?(this: void, object: KubeObject): ObjectRef | undefined;
}

export interface CommonSpec {
  service: z.output<typeof serviceSchema>;
  inherit: boolean;
}

export interface MapInput<Spec> {
  spec: Spec & CommonSpec;
  metadata: ObjectMeta;
  service: KubeObject;
  /** The service's entries. With `bindingOptional` they are empty unless they are inherited. */
  entries: Entries;
  /** Further objects. Whatever is read is watched. */
  read: Inputs;
}

/** The names that a recipe's steps chose in earlier runs, by parameter, so that they choose the same again. */
export interface StepChoices {
  kept: Readonly<Record<string, string>>;
  keep(this: void, parameter: string, name: string): void;
}

/** What a mapper is told when it runs as a step of another. */
export interface StepContext {
  /** `entries` came from the step before. */
  isFed: boolean;
  parameters: Readonly<Record<string, string>>;
  /** The entries that earlier steps declare, those that they left out included. */
  declared: readonly string[];
  choices?: StepChoices | undefined;
}

export interface Step extends Partial<Omit<StepContext, "isFed">> {
  /** The step's spec, without `service`. */
  spec: unknown;
  /** The output of the step before. Without it, the service is read as the step's mapper alone would read it. */
  entries?: Entries | undefined;
}

/** All that `map` is given by a mapper that has a service. */
export interface MapContext<Spec, Status = object> extends MapInput<Spec>, RunContext<Status> {
  read: RunInputs;
  /** The mappers that this process has loaded with `--mapper`. Built-in ones may be among them. */
  mappers: readonly Mapper[];
  /** Set when this run is a step of another mapper. */
  step: StepContext | undefined;
  /** Runs another mapper's code on this one's service, and gives its whole output. Throws NotReady, redacted. */
  runStep(this: void, mapper: SecretMapper, step: Step): Promise<Entries>;
}

/** All that `map` is given by a mapper that has no service. */
export interface GeneratorContext<Spec, Status = object> extends RunContext<Status> {
  spec: Spec;
}

export type EntryValue = string | Uint8Array;

/** Entries to add or override. One that is undefined is left as it was. */
export type Mapped = Record<string, EntryValue | undefined> | ReadonlyMap<string, EntryValue | undefined>;

export type MapResult = Mapped | Entries | Promise<Mapped | Entries>;

interface OutputOptions<Spec, Status extends z.ZodObject> extends MapperIdentity {
  /** The mapper's own status fields, all optional, which `map` sets with `report`. */
  status?: Status;
  /** Copies the memo to an annotation of the resource, so that it survives a restore that lacks the Secret. */
  durableMemo?: boolean;
  /**
   * Fields of the spec that name further objects to read, each an object or a bounded list of objects
   * with `typeFields`. The admission policy requires that the author may read those too.
   */
  references?: readonly string[];
  /**
   * The output cannot be made again, as a password cannot. The SDK then confirms what `map` saw by live reads
   * before it stores new data, undoes an edit or a deletion from memory, and copies the memo to the resource.
   */
  stateful?: boolean;
  /** Whether the Secret outlives this resource. It then has no owner, and a namesake takes it over. */
  keepsSecret?(this: void, spec: Spec): boolean;
}

export interface ServiceMapperOptions<
  Schema extends z.ZodObject,
  Status extends z.ZodObject = z.ZodObject,
> extends OutputOptions<z.output<Schema>, Status> {
  /** The mapper's own fields. `service` and `inherit` are added. */
  spec: Schema;
  /** The default of `spec.inherit`. Make it false if the service's entries are not for the workload. Default: true. */
  inheritByDefault?: boolean;
  /** Accept a service that has no binding Secret. */
  bindingOptional?: boolean;
  /** The steps read the service's entries, so `entries` is empty and `map` returns the whole output. */
  runsSteps?: boolean;
  /** Throw NotReady when a person must act. Any other error is retried, and its message is never shown. */
  map(input: MapContext<z.output<Schema>, z.output<Status>>): MapResult;
}

/** The options of a mapper whose `map` needs no more than a MapInput, and so can be called with one. */
export interface MapperOptions<Schema extends z.ZodObject> extends ServiceMapperOptions<Schema> {
  map(input: MapInput<z.output<Schema>>): Mapped | Promise<Mapped>;
}

export interface GeneratorOptions<
  Schema extends z.ZodObject,
  Status extends z.ZodObject = z.ZodObject,
> extends OutputOptions<z.output<Schema>, Status> {
  /** The whole spec. */
  spec: Schema;
  /**
   * For entries that are borrowed from another namespace. It is asked before each run once there is an output.
   * What it no longer allows is withdrawn, downstream too. If it throws NotReady, nothing is.
   */
  grant?(this: void, input: GrantInput<z.output<Schema>>): Promise<Grant | "ended">;
  /** Throw NotReady when a person must act. Any other error is retried, and its message is never shown. */
  map(input: GeneratorContext<z.output<Schema>, z.output<Status>>): MapResult;
}

export interface ChooseInput<Spec, Status> {
  spec: Spec;
  metadata: ObjectMeta;
  read: Inputs;
  /** Sets fields of the forwarder's own status. They are kept if `choose` then throws. */
  report(this: void, status: Partial<Status>): void;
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
  choose(
    input: ChooseInput<z.output<Schema>, z.output<Status>> & Pick<RunContext, "signal">,
  ): KubeObject | Promise<KubeObject>;
}

/** Whatever is optional here is absent from a mapper that was made with an older copy of the SDK. */
export interface DefinedMapper extends Pick<MapperIdentity, "otherKinds" | "deadlineSeconds" | "serviceOf"> {
  name: string;
  definition: KindDefinition;
  alsoReads: readonly FixedRead[];
}

export interface SecretMapper extends DefinedMapper {
  role: "map";
  bindingOptional: boolean;
  references: readonly string[];
  /** It was made with `defineGenerator`, so its spec has no `service` and no `inherit`. */
  isGenerator?: boolean;
  runsSteps?: boolean;
  stateful?: boolean;
  durableMemo?: boolean;
  keepsSecret?(this: void, spec: object): boolean;
  grant?(this: void, input: GrantInput<object>): Promise<Grant | "ended">;
  map(input: MapInput<object>): Mapped | Promise<Mapped>;
}

export interface Forwarder extends DefinedMapper {
  role: "forward";
  choose(input: ChooseInput<object, object>): KubeObject | Promise<KubeObject>;
}

/** Plain data and one function, so that it works with any copy of the SDK. */
export type Mapper = SecretMapper | Forwarder;
