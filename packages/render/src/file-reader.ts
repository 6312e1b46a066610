import { groupKind, MemoryReader, NotReady } from "@svcbind/kube";
import type { KubeObject, LabelSelector, ObjectRef, Resource, TypeRef } from "@svcbind/kube";
import type { Kinds } from "./kinds.js";

/** A MemoryReader that, like a cluster, refuses a kind which it knows to be mistyped or of the other scope. */
export class FileReader extends MemoryReader {
  constructor(
    objects: readonly KubeObject[],
    private readonly resources: ReadonlyMap<string, Resource>,
    private readonly kinds: Kinds,
  ) {
    super(objects, [...resources.values()]);
  }

  override async resource(type: TypeRef, namespace: string | undefined): Promise<Resource> {
    this.#check(type, namespace);
    return super.resource(type, namespace);
  }

  override async get(ref: ObjectRef): Promise<KubeObject | undefined> {
    this.#check(ref, ref.namespace);
    return super.get(ref);
  }

  override async list(
    type: TypeRef,
    namespace: string | undefined,
    selector: LabelSelector,
  ): Promise<KubeObject[]> {
    this.#check(type, namespace);
    return super.list(type, namespace, selector);
  }

  #check(type: TypeRef, namespace: string | undefined): void {
    const mistake = this.kinds.mistakeIn(type);
    if (mistake) throw new NotReady("KindNotFound", mistake.message);
    if (namespace !== undefined && this.resources.get(groupKind(type))?.namespaced === false) {
      throw new NotReady("WrongScope", {
        cause: `the kind ${type.kind} is cluster-scoped`,
        fix: "name an object in this namespace",
      });
    }
  }
}
