import { defineMapper } from "@svcbind/mapper-sdk";
import { MAPPING_API_VERSION, type EntryValue } from "@svcbind/mapper-sdk/internal";
import { Keys } from "./keys.js";
import { compileMapping } from "./mappings.js";
import { Paths } from "./paths.js";
import { Scope } from "./scope.js";
import { Sources } from "./sources.js";
import { specSchema } from "./spec.js";
import { compileVariable } from "./variables.js";

export default defineMapper({
  apiVersion: MAPPING_API_VERSION,
  kind: "JSONPath",
  plural: "jsonpaths",
  shortNames: ["jp"],
  description: "JSONPath reads binding entries from a service, and from the resources that it points to.",
  spec: specSchema,
  bindingOptional: true,
  references: ["sources"],

  async map({
    spec: { variables = [], sources = [], mappings = [] },
    service,
    entries,
    read,
    step,
    markPublic,
  }) {
    // Everything is compiled first, so that a mistake shows at once, even while an input is absent.
    const scope = new Scope(variables.length > 0, step?.parameters ?? {});
    const paths = new Paths(scope);
    const keys = new Keys(read, step?.isFed ? entries : undefined);
    const pass = {
      service,
      scope,
      paths,
      keys,
      markPublic,
      sources: new Sources(sources, paths, service, read),
    };
    const definitions = variables.map((variable) => compileVariable(variable, pass));
    const valueFinders = new Map(mappings.map((mapping) => [mapping.name, compileMapping(mapping, pass)]));

    for (const define of definitions) await define();
    await pass.sources.readAll();

    const mapped = new Map<string, EntryValue | undefined>();
    for (const [name, find] of valueFinders) mapped.set(name, await find());
    return mapped;
  },
});
