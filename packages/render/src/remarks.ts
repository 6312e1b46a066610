import { annotationMistakes } from "@svcbind/explain";
import { splitApiVersion, type KubeObject } from "@svcbind/kube";

const OPERATOR_GROUP = "binding.operators.coreos.com";

/** What is valid in a file, and still will not do what its author expects. */
export function remarksOn(object: KubeObject): string[] {
  if (splitApiVersion(object.apiVersion).group !== OPERATOR_GROUP) return annotationMistakes(object);
  return [
    `${object.kind} ${object.metadata.name} belongs to Service Binding Operator (${OPERATOR_GROUP}), and svcbind does not serve it; rewrite it as servicebinding.io/v1, as docs/guides/service-binding-operator.md shows`,
  ];
}
