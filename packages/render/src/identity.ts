import { groupKind, type KubeObject, type ObjectRef, refOf } from "@svcbind/kube";

/** The same for every version of an object. It sorts by namespace, kind and name. */
export function idOf(target: ObjectRef | KubeObject): string {
  const ref = "metadata" in target ? refOf(target) : target;
  return [ref.namespace ?? "", groupKind(ref), ref.name].join(" ");
}
