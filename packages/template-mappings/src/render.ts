import { Budget, loadFunctions, type Template, templateData, TemplateError } from "@svcbind/go-template";
import { type Entries, NotReady, type z } from "@svcbind/mapper-sdk";
import { cached } from "./cache.js";
import type { templateSpec } from "./schema.js";

/** Throws `TemplateError`. A template charges its own compilation to the budget of each render. */
export type TemplateLanguage = (source: string) => Template;

const CACHED_CHARACTERS = 256 * 1024;

interface Input {
  spec: z.output<typeof templateSpec>;
  entries: Entries;
}

/** The `map` function of a template mapper. All mappings of a resource share one budget. */
export function renderMappings(language: TemplateLanguage): (input: Input) => Record<string, Uint8Array> {
  const compile = cached(language, CACHED_CHARACTERS);
  return ({ spec, entries }) => {
    const data = templateData(entries);
    const budget = new Budget();
    return Object.fromEntries(
      spec.mappings.map(({ name, value, template }) => {
        const compiled = inMapping(name, "InvalidTemplate", () => compile(value ?? template ?? ""));
        return [name, inMapping(name, "TemplateFailed", () => compiled.render(data, budget))];
      }),
    );
  };
}

/** Like `renderMappings`, and first loads the libraries that the templates' functions need. */
export function loadAndRenderMappings(
  language: TemplateLanguage,
): (input: Input) => Promise<Record<string, Uint8Array>> {
  const render = renderMappings(language);
  return async (input) => {
    await loadFunctions(...input.spec.mappings.map(({ value, template }) => value ?? template ?? ""));
    return render(input);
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
