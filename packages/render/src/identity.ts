import { groupKind, refOf, SECRET, type KubeObject, type ObjectRef } from "@svcbind/kube";
import { outputName } from "@svcbind/mapper-sdk/internal";

/** The same for every version of an object. It sorts by namespace, kind and name. */
export function idOf(target: ObjectRef | KubeObject): string {
  const ref = "metadata" in target ? refOf(target) : target;
  return [ref.namespace ?? "", groupKind(ref), ref.name].join(" ");
}

/** The Secret that a mapper writes. */
export function outputRefOf({ kind, metadata: { name, namespace } }: KubeObject): ObjectRef {
  return { ...SECRET, namespace, name: outputName({ kind, name }) };
}
