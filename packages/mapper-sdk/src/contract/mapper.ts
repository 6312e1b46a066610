import type { KindDefinition, KubeObject, ObjectRef, Reader } from "@svcbind/kube";
import type { GrantAnswer, GrantInput, GuardedEdit } from "./built-in.js";
import type { ChooseContext, GeneratorContext, MapContext, MapResult } from "./context.js";

/** A kind of which the mapper may read any object. It gets that right, and its authors must have it too. */
export interface FixedRead {
  apiGroup: string;
  /** The plural. */
  resource: string;
  clusterScoped?: boolean;
  /** Authors need no right on it, since it only describes other kinds and holds nothing private. */
  skipAuthorCheck?: boolean;
}

/**
 * A further kind that belongs to the mapper's controller. Its CRD is installed with the mapper's own.
 * @internal
 */
export interface OtherKind extends KindDefinition {
  /** The status that the controller would write, for `svcbind render`. */
  previewStatus?(this: void, object: KubeObject, reader: Reader, now: Date): Promise<Record<string, unknown>>;
  /** The mappers in other namespaces that use an object of this kind, by its status, for `svcbind explain`. */
  usersOf?(this: void, object: KubeObject): ObjectRef[];
}

interface DefinedMapper {
  /** The controller's name. */
  name: string;
  /** @internal */
  definition: KindDefinition;
  /** @internal */
  alsoReads: readonly FixedRead[];
  /** @internal */
  otherKinds: readonly OtherKind[];
  /** @internal */
  deadlineSeconds: number;
}

interface WritingMapper extends DefinedMapper {
  /** @internal */
  references: readonly string[];
  /** @internal */
  durableMemo: boolean;
}

/** Makes a Secret from a service. */
export interface ServiceMapper extends WritingMapper {
  role: "service";
  /** @internal */
  bindingOptional: boolean;
  /** @internal */
  runsSteps: boolean;
  /** @internal */
  map(context: MapContext<object>): MapResult;
}

/** Makes a Secret from nothing but its spec and what it fetches. */
export interface GeneratorMapper extends WritingMapper {
  role: "generator";
  /** @internal */
  stateful: boolean;
  /** @internal */
  keepsSecret?: ((spec: object) => boolean) | undefined;
  /** @internal */
  guardedEdits?: readonly GuardedEdit[] | undefined;
  /** @internal */
  map(context: GeneratorContext<object>): MapResult;
}

/** Makes a Secret from entries that another namespace lends it. */
export interface ImportMapper extends WritingMapper {
  role: "import";
  /** @internal */
  serviceOf(this: void, object: KubeObject): ObjectRef | undefined;
  /** @internal */
  grant(this: void, input: GrantInput<object>): Promise<GrantAnswer>;
  /** @internal */
  map(context: GeneratorContext<object>): MapResult;
}

/** Writes no Secret, and passes on the binding of a service that it chooses. */
export interface Forwarder extends DefinedMapper {
  role: "forwarder";
  /** @internal */
  choose(context: ChooseContext<object, object>): KubeObject | Promise<KubeObject>;
}

export type SecretMapper = ServiceMapper | GeneratorMapper | ImportMapper;

/** Plain data and functions, so that it works with any copy of the SDK. */
export type Mapper = SecretMapper | Forwarder;
