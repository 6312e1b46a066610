import type { Resource } from "./api/resource.js";
import type { KubeObject, ObjectRef, TypeRef } from "./objects.js";
import type { LabelSelector } from "./selectors.js";

/**
 * The part of a large kind that a caller needs, so that a cache holds no more than that. A reader may
 * still give the whole object, so `trim` only removes, and keeps `metadata`'s name, namespace and labels.
 */
export interface View {
  /** Views of one kind and name share a cache. */
  name: string;
  trim(object: KubeObject): KubeObject;
}

/**
 * What deciding code sees of the world: a controller's cache, or objects that were read from files.
 * Results are shared, so never change them. A namespace is given for namespaced kinds and for no others.
 *
 * Each method throws NotReady when the kind cannot be read: `KindNotFound`, `Forbidden`, `WrongScope` or
 * `ApiUnavailable`. Any other error is passing, and must not be taken for absence.
 */
export interface Reader {
  resource(type: TypeRef, namespace: string | undefined): Promise<Resource>;
  get(ref: ObjectRef): Promise<KubeObject | undefined>;
  list(
    type: TypeRef,
    namespace: string | undefined,
    selector: LabelSelector,
    view?: View,
  ): Promise<KubeObject[]>;
}

/** The reads of one pass of a controller's loop, any change of which brings another pass. */
export interface PassReader extends Reader {
  /** The pass has written this over the version that it read, and another would find nothing to do. */
  accept(written: KubeObject): void;
}
