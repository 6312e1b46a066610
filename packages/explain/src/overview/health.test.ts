import { MemoryReader } from "@svcbind/kube";
import { expect, test } from "vitest";
import { Inspection } from "../inspection.js";
import { chainHealth } from "./health.js";

test.each([
  [
    { needsDirectory: true },
    [expect.stringMatching(/^Recipe\/db: its server offers TLS.*spec\.directory.*upgrade step/)],
  ],
  [{}, []],
])("a Recipe whose status has %j is Ready, with the warnings that it needs", async (status, warnings) => {
  const recipe = {
    apiVersion: "mapping.service.binding/v1alpha2",
    kind: "Recipe",
    metadata: { name: "db", namespace: "shop", generation: 1 },
    status: { observedGeneration: 1, conditions: [{ type: "Ready", status: "True" }], ...status },
  };
  const means = {
    reader: new MemoryReader([recipe]),
    mappers: [],
    mapperKinds: async () => [],
    review: async () => true,
    renewals: new Map(),
  };
  const inspection = new Inspection(means, "shop");
  expect(await chainHealth(recipe, inspection)).toMatchObject({ health: "Ready" });
  expect([...inspection.warnings]).toEqual(warnings);
});
