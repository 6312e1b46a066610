import { defineMapper, NotReady } from "@svcbind/mapper-sdk";
import { describeRef, MAPPING_API_VERSION } from "@svcbind/mapper-sdk/internal";
import { generate } from "./generate.js";
import { readLayers } from "./layers.js";
import { specSchema } from "./spec.js";

export default defineMapper({
  apiVersion: MAPPING_API_VERSION,
  kind: "BindingAnnotations",
  name: "annotations",
  plural: "bindingannotations",
  shortNames: ["bann"],
  description:
    "BindingAnnotations makes a binding Secret from a service's service.binding annotations and OLM descriptors.",
  spec: specSchema,
  bindingOptional: true,
  alsoReads: [
    { apiGroup: "", resource: "secrets" },
    { apiGroup: "", resource: "configmaps" },
    { apiGroup: "apiextensions.k8s.io", resource: "customresourcedefinitions", clusterScoped: true },
    { apiGroup: "operators.coreos.com", resource: "clusterserviceversions", skipAuthorCheck: true },
  ],

  async map(input) {
    const { spec, service, entries, read } = input;
    const layers = await readLayers(input);
    if (layers.flat().length === 0 && entries.names().length === 0) {
      const problem = `no service.binding annotation or descriptor was found for ${describeRef(spec.service)} or its CRD`;
      const fix = "add some in spec.annotations, or give svcbind render the CRD too";
      throw new NotReady("AnnotationsNotFound", { cause: problem, fix });
    }
    return generate(layers, service, read);
  },
});
