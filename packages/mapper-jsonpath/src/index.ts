import { defineMapper } from "@svcbind/mapper-sdk";
import { MAPPING_API_VERSION } from "@svcbind/mapper-sdk/internal";
import { ADVICE_TO_AUTHOR, ADVICE_TO_USER } from "./advice.js";
import { Keys } from "./keys.js";
import { compileMapping, inheritedEntries } from "./mappings.js";
import { Paths } from "./paths.js";
import type { JsonPathRun } from "./run.js";
import { Scope } from "./scope.js";
import { Sources } from "./sources.js";
import { specSchema } from "./spec.js";
import { compileVariables } from "./variables.js";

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
    previous,
    markPublic,
  }) {
    // Everything is compiled first, so that a mistake shows at once, even while an input is absent.
    const advice = step ? ADVICE_TO_USER : ADVICE_TO_AUTHOR;
    const scope = new Scope(variables.length > 0, step?.parameters ?? {});
    const paths = new Paths(scope, advice);
    const run: JsonPathRun = {
      service,
      scope,
      paths,
      keys: new Keys(read, step?.isFed ? entries : undefined, advice),
      sources: new Sources(sources, paths, service, read, advice, markPublic),
      choices: step?.choices,
      previousEntry: (name) => (previous?.has(name) ? previous.bytes(name).toString() : undefined),
      markPublic,
    };
    const defineVariables = compileVariables(variables, run);
    const valueFinders = new Map(mappings.map((mapping) => [mapping.name, compileMapping(mapping, run)]));

    await defineVariables();
    await run.sources.readAll();

    const mapped = await inheritedEntries(sources, run);
    for (const [name, find] of valueFinders) mapped.set(name, (await find()) ?? mapped.get(name));
    return mapped;
  },
});
