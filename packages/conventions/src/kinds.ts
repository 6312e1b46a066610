import { conditionSchema, crdOf, type KindDefinition, type KubeObject } from "@svcbind/kube";
import * as z from "zod";

/** The status of a Provisioned Service that reports conditions. */
export const bindingStatusSchema = z.object({
  observedGeneration: z.int().optional().describe("The metadata.generation that the controller last saw."),
  conditions: z.array(conditionSchema).optional().describe("What the controller observed. Ready sums it up."),
  binding: z
    .object({ name: z.string().describe("The Secret's name, in this namespace.") })
    .optional()
    .describe("The binding Secret."),
});

export function toCrd(definition: KindDefinition): KubeObject {
  // `kubectl delete -n X svcbind --all` must stay within X, and a tenant must be able to `kubectl get svcbind`.
  const ours = definition.namespaced ? ["svcbind"] : [];
  return crdOf({ ...definition, categories: [...ours, ...(definition.categories ?? [])] });
}
