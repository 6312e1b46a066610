import { defineMapper, NotReady, withRule, z } from "@svcbind/mapper-sdk";
import { MAPPING_API_VERSION, splitApiVersion } from "@svcbind/mapper-sdk/internal";
import type { Entries, MapContext } from "@svcbind/mapper-sdk";
import { chooseRecipe } from "./choose.js";
import { clusterRecipeKind, MAX_PARAMETER_LENGTH, MAX_PARAMETERS } from "./cluster-recipe.js";
import { recipeNames, type Recipe } from "./library.js";
import { resolveParameters } from "./parameters.js";
import { prepareStep, type PreparedStep } from "./steps.js";

const specSchema = z.object({
  recipe: z
    .string()
    .min(1)
    .max(253)
    .optional()
    .describe(
      "The name of a ClusterRecipe or a built-in recipe. By default, the service's group and kind choose.",
    ),
  parameters: withRule(z.record(z.string(), z.string().max(MAX_PARAMETER_LENGTH)), {
    cel: `size(self) <= ${MAX_PARAMETERS}`,
    holds: (parameters) => Object.keys(parameters).length <= MAX_PARAMETERS,
    message: `a Recipe has at most ${MAX_PARAMETERS} parameters`,
  })
    .optional()
    .describe("Values for the recipe's parameters, such as user and database."),
});

type Context = MapContext<z.output<typeof specSchema>>;

/** Puts the place before the cause of a failure. */
async function within<T>(place: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof NotReady)) throw error;
    const { cause, fix } = error.diagnosis;
    throw new NotReady(error.reason, { cause: `${place}: ${cause}`, fix });
  }
}

async function follow({ name, spec: recipe }: Recipe, context: Context): Promise<Map<string, Buffer>> {
  const title = `recipe ${JSON.stringify(name)}`;
  const parameters = await within(title, () => resolveParameters(recipe.parameters, context.spec.parameters));

  // All steps are checked first, so that a mistake shows at once, even while an input is absent.
  const steps: (PreparedStep & { place: string })[] = [];
  for (const [index, step] of recipe.steps.entries()) {
    const place = `${title}, step ${index + 1} (${step.kind})`;
    steps.push({ place, ...(await within(place, () => prepareStep(step, recipe, context.mappers))) });
  }

  let entries: Entries | undefined;
  for (const { place, mapper, spec } of steps) {
    entries = await within(place, () => context.runStep(mapper, { spec, entries, parameters }));
  }
  const { omit = [], omitIfEmpty = [] } = recipe;
  return new Map(
    [...(entries ?? [])].filter(
      ([key, value]) => !omit.includes(key) && (value.length > 0 || !omitIfEmpty.includes(key)),
    ),
  );
}

export const recipeMapper = defineMapper({
  apiVersion: MAPPING_API_VERSION,
  kind: "Recipe",
  description: "Recipe makes a binding from an operator's service, by a built-in recipe or a ClusterRecipe.",
  spec: specSchema,
  columns: [{ name: "Recipe", type: "string", jsonPath: ".spec.recipe", priority: 1 }],
  bindingOptional: true,
  runsSteps: true,
  otherKinds: [clusterRecipeKind],
  alsoReads: [{ apiGroup: "", resource: "secrets" }],

  async map(context) {
    const { spec, read, markPublic } = context;
    const service = { group: splitApiVersion(spec.service.apiVersion).group, kind: spec.service.kind };
    const clusterRecipes = await read.listClusterScoped(clusterRecipeKind);
    // A recipe's name is often the value of its entry "provider".
    markPublic(recipeNames(clusterRecipes).join(" "));
    return follow(chooseRecipe(spec.recipe, service, clusterRecipes), context);
  },
});
