import goTemplate from "@svcbind/mapper-go-template";
import jsonPath from "@svcbind/mapper-jsonpath";
import recipeMapper from "@svcbind/mapper-recipe";
import { testMapper, type MapperCase } from "@svcbind/mapper-sdk/testing";
import type { Case } from "./cases.js";

/** Runs a case's Recipe in this process, in the namespace "shop". */
export function runCase({ service, others, mapper }: Case, more: MapperCase = {}) {
  const placed = { ...service, metadata: { ...service.metadata, namespace: "shop" } };
  // Through JSON, as from an API server, which has no undefined fields.
  const given = JSON.parse(JSON.stringify({ service: placed, objects: others, spec: mapper.spec }));
  return testMapper(recipeMapper, { ...given, mappers: [jsonPath, goTemplate], ...more });
}
