import { defineMapper, withRule, z } from "@svcbind/mapper-sdk";
import { MAPPING_API_VERSION } from "@svcbind/mapper-sdk/internal";

const label = z.string().min(1).max(253).optional();

export default defineMapper({
  apiVersion: MAPPING_API_VERSION,
  kind: "TypeProvider",
  name: "type-provider",
  shortNames: ["tp"],
  description: "TypeProvider sets the type and provider entries, by which applications find a binding.",
  spec: withRule(
    z.object({
      type: label.describe("The type entry: what sort of service this is, such as postgresql."),
      provider: label.describe("The provider entry: who provides the service, such as crunchydata."),
    }),
    {
      cel: "has(self.type) || has(self.provider)",
      holds: ({ type, provider }) => type !== undefined || provider !== undefined,
      message: "set type, provider or both",
    },
  ),
  columns: [{ name: "Type", type: "string", jsonPath: ".spec.type", priority: 1 }],

  map: ({ spec: { type, provider } }) => ({ type, provider }),
});
