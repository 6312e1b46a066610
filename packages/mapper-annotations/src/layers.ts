import { describeRef, groupResource, splitApiVersion } from "@svcbind/mapper-sdk/internal";
import type { Inputs, InputType, KubeObject, MapContext } from "@svcbind/mapper-sdk";
import { declaredByAnnotations, type Declaration } from "./declarations.js";
import { DESCRIPTORS_ANNOTATION, olmDeclarations } from "./olm.js";
import type { Spec } from "./spec.js";

const CRD = { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" };

async function crdOf(type: InputType, read: Inputs): Promise<KubeObject | undefined> {
  // A CRD's group has a dot, so a Service or a Deployment needs no right on CRDs.
  if (!splitApiVersion(type.apiVersion).group.includes(".")) return undefined;
  const resource = await read.resource(type);
  const plural = (resource.isGuess && type.resource) || resource.plural;
  return read.findClusterScoped({ ...CRD, name: groupResource({ ...resource, plural }) });
}

function annotationsOn({ kind, metadata }: KubeObject): Declaration[] {
  return declaredByAnnotations(metadata.annotations, `on ${describeRef({ kind, name: metadata.name })}`);
}

/** All that is declared for the service. Each layer overrides those before it. */
export async function readLayers({
  spec,
  metadata,
  service,
  read,
}: MapContext<Spec>): Promise<Declaration[][]> {
  const crd = await crdOf(spec.service, read);
  const wantsDescriptors = metadata.annotations?.[DESCRIPTORS_ANNOTATION] !== "false";
  const { version } = splitApiVersion(spec.service.apiVersion);
  return [
    crd && wantsDescriptors ? await olmDeclarations(crd, version, read) : [],
    crd ? annotationsOn(crd) : [],
    annotationsOn(service),
    declaredByAnnotations(spec.annotations, "in spec.annotations"),
  ];
}
