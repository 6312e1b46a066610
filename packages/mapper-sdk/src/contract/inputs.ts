import type { KubeObject, LabelSelector, Resource, TypeRef, View } from "@svcbind/kube";
import type { Entries } from "./entries.js";

export interface InputType extends TypeRef {
  /** The plural as the author stated it. It must agree with discovery. */
  resource?: string | undefined;
}

export interface InputRef extends InputType {
  name: string;
}

/**
 * Reads objects in the mapper's own namespace. All that is read is watched, absent objects too.
 * Results are shared, so never change them. A kind that is missing or forbidden throws NotReady.
 */
export interface Inputs {
  find(ref: InputRef): Promise<KubeObject | undefined>;
  /** Fails the mapper with `SourceNotFound` if the object is absent. */
  get(ref: InputRef): Promise<KubeObject>;
  /** A `view` keeps the cache small, where objects are large and little of them is needed. */
  list(type: InputType, selector: LabelSelector, view?: View): Promise<KubeObject[]>;
  /** A Secret's or ConfigMap's own entries, or those of any other object's binding Secret. */
  entries(object: KubeObject): Promise<Entries>;
  /**
   * What discovery says of a kind.
   * @internal
   */
  resource(type: TypeRef): Promise<Resource>;
  /** An object of a kind that the mapper declares in `alsoReads` as cluster-scoped. */
  findClusterScoped(ref: InputRef): Promise<KubeObject | undefined>;
}
