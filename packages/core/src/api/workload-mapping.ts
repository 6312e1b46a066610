import type { KindDefinition } from "@svcbind/kube";
import * as z from "zod";

const fixedPath = (meaning: string): z.ZodOptional<z.ZodString> =>
  z.string().optional().describe(`A Fixed JSONPath to ${meaning}`);

const container = z.object({
  path: z.string().describe("A JSONPath that matches objects which are like containers."),
  name: fixedPath("the container's name. Without it, a binding's list of containers is ignored."),
  env: fixedPath("the container's variables. Default: .env"),
  volumeMounts: fixedPath("the container's mounts. Default: .volumeMounts"),
});

const template = z.object({
  version: z.string().describe("A version of the workload's API, or * for those not listed."),
  annotations: fixedPath("the annotations that reach the Pod. Default: .spec.template.metadata.annotations"),
  containers: z
    .array(container)
    .optional()
    .describe("Where the containers are. Default: containers and initContainers of .spec.template.spec"),
  volumes: fixedPath("the volumes. Default: .spec.template.spec.volumes"),
});

export const mappingSpecSchema = z.object({
  versions: z.array(template).optional().describe("The mapping for each version of the workload's API."),
});

export type MappingTemplate = z.output<typeof template>;

export const workloadMappingKind: KindDefinition = {
  apiVersion: "servicebinding.io/v1",
  otherVersions: ["v1beta1", "v1alpha3"],
  kind: "ClusterWorkloadResourceMapping",
  plural: "clusterworkloadresourcemappings",
  namespaced: false,
  description: "Says where a kind of workload keeps its containers and volumes. Name it <plural>.<group>.",
  spec: mappingSpecSchema,
  columns: [],
};
