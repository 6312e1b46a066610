import { targetOf, WORKLOAD_RESOURCE_ANNOTATION } from "@svcbind/core";
import { fieldAt, groupKind, guessPlural, splitApiVersion, textAt } from "@svcbind/kube";
import type { KubeObject, Resource, TypeRef } from "@svcbind/kube";
import { isBuiltIn, type Kinds } from "./kinds.js";

const CLUSTER_SCOPED: Record<string, string[]> = {
  v1: ["Namespace", "Node", "PersistentVolume"],
  "apiextensions.k8s.io/v1": ["CustomResourceDefinition"],
  "rbac.authorization.k8s.io/v1": ["ClusterRole", "ClusterRoleBinding"],
  "storage.k8s.io/v1": ["StorageClass"],
};

function definedBy(crd: KubeObject): Resource[] {
  if (groupKind(crd) !== "CustomResourceDefinition.apiextensions.k8s.io") return [];
  const group = textAt(crd, "spec", "group");
  const [kind, plural] = ["kind", "plural"].map((field) => textAt(crd, "spec", "names", field));
  if (!group || !kind || !plural) return [];
  const categories = [fieldAt(crd, "spec", "names", "categories")]
    .flat()
    .flatMap((each) => textAt(each) ?? []);
  const namespaced = textAt(crd, "spec", "scope") !== "Cluster";
  return [{ apiVersion: `${group}/`, kind, plural, namespaced, categories }];
}

/** With no CRD to say otherwise, a binding is right about its workload's plural. */
function statedBy(binding: KubeObject): Resource[] {
  const { apiVersion, kind } = targetOf(binding);
  const plural = binding.metadata.annotations?.[WORKLOAD_RESOURCE_ANNOTATION];
  return plural && !isBuiltIn({ apiVersion, kind }) ? [{ apiVersion, kind, plural, namespaced: true }] : [];
}

/** What discovery would say, as far as the objects tell, by `groupKind`. */
export function knownResources(objects: readonly KubeObject[], kinds: Kinds): Map<string, Resource> {
  const clusterScoped = (type: TypeRef): Resource => ({
    ...type,
    plural: guessPlural(type.kind),
    namespaced: false,
  });
  const clusterReads = kinds.mappers.flatMap(({ alsoReads }) =>
    alsoReads.filter((read) => read.clusterScoped),
  );
  const isReadClusterWide = ({ apiVersion, kind }: TypeRef): boolean =>
    clusterReads.some(
      (read) => read.apiGroup === splitApiVersion(apiVersion).group && read.resource === guessPlural(kind),
    );

  const leastCertainFirst = [
    ...objects.filter((object) => kinds.isBinding(object)).flatMap(statedBy),
    ...objects.filter(isReadClusterWide).map(({ apiVersion, kind }) => clusterScoped({ apiVersion, kind })),
    ...Object.entries(CLUSTER_SCOPED).flatMap(([apiVersion, names]) =>
      names.map((kind) => clusterScoped({ apiVersion, kind })),
    ),
    ...objects.flatMap(definedBy),
    ...kinds.definitions,
  ];
  return new Map(leastCertainFirst.map((resource) => [groupKind(resource), resource]));
}
