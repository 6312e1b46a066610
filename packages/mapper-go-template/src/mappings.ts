import { Budget, loadFunctions, type Template, templateData, TemplateError } from "@svcbind/go-template";
import { type Entries, NotReady, type z } from "@svcbind/mapper-sdk";
import { LRUCache } from "lru-cache";
import type { templateSpec } from "./schema.js";

export { templateSpec } from "./schema.js";

/** Throws `TemplateError`. A template charges its own compilation to the budget of each render. */
export type TemplateLanguage = (source: string) => Template;

const CACHED_CHARACTERS = 256 * 1024;
/** What a template weighs beyond its source, so that tiny ones are bounded too. */
const TEMPLATE_WEIGHT = 32;

interface Input {
  spec: z.output<typeof templateSpec>;
  entries: Entries;
  /** In a recipe, the entries that it declares. It knows that some may be absent. */
  step?: { declared: readonly string[] } | undefined;
}

/** The `map` function of a template mapper. All mappings of a resource share one budget. */
export function templateMap(
  language: TemplateLanguage,
): (input: Input) => Promise<Record<string, Uint8Array>> {
  const compiled = new LRUCache<string, Template>({
    maxSize: CACHED_CHARACTERS,
    sizeCalculation: (_, source) => source.length + TEMPLATE_WEIGHT,
    memoMethod: (source) => language(source),
  });
  return async ({ spec, entries, step }) => {
    const sources = spec.mappings.map(({ value, template }) => value ?? template ?? "");
    await loadFunctions(...sources);
    const data = templateData(entries, step?.declared);
    const budget = new Budget();
    return Object.fromEntries(
      spec.mappings.map(({ name }, index) => {
        const template = inMapping(name, "InvalidTemplate", () => compiled.memo(sources[index]!));
        return [name, inMapping(name, "TemplateFailed", () => template.render(data, budget))];
      }),
    );
  };
}

function inMapping<T>(name: string, reason: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    const { message, advice } = error;
    const cause = `mapping ${JSON.stringify(name)}, ${advice ? message.slice(0, -`; ${advice}`.length) : message}`;
    throw new NotReady(error.limitExceeded ? "LimitExceeded" : reason, { cause, fix: advice });
  }
}
