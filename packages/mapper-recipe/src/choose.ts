import { didYouMean } from "@svcbind/conventions";
import { NotReady, type KubeObject } from "@svcbind/mapper-sdk";
import { MAPPING_API_VERSION, splitApiVersion } from "@svcbind/mapper-sdk/internal";
import { describeKind, findRecipes, recipeNamed, recipeNames, recipesServing } from "./library.js";
import type { Recipe, ServiceKind } from "./library.js";

const namesOf = (recipes: readonly Recipe[]): string => recipes.map(({ name }) => name).join(", ");

/** The built-in recipe that takes the entries of any binding Secret. */
export const SECRET_RECIPE = "secret";

const MAPPING_GROUP = splitApiVersion(MAPPING_API_VERSION).group;

/** The recipe that a Recipe names, or else the only one for its service's kind, or else the one for any binding. */
export function chooseRecipe(
  name: string | undefined,
  service: ServiceKind,
  clusterRecipes: readonly KubeObject[],
  hasBinding = false,
): Recipe {
  const kind = describeKind(service);
  const refusal = (reason: string, cause: string): NotReady => {
    const fitting = recipesServing(service, clusterRecipes);
    const fix =
      fitting.length > 0
        ? `set spec.recipe to one of: ${namesOf(fitting)}`
        : `write a ClusterRecipe for ${kind}, or use a JSONPath mapper; svcbind recipes lists the kinds that have one`;
    return new NotReady(reason, { cause, fix });
  };

  if (name === undefined) {
    const found = findRecipes(service, clusterRecipes);
    if (found.length === 1) return found[0]!;
    // No ClusterRecipe stands in here, since the author policy checks what one reads only for its own kind.
    if (found.length === 0 && (hasBinding || service.group === MAPPING_GROUP))
      return recipeNamed(SECRET_RECIPE)!;
    if (found.length === 0) throw refusal("RecipeNotFound", `there is no default recipe for ${kind}`);
    throw refusal("RecipeAmbiguous", `there are ${found.length} recipes for ${kind}`);
  }

  const named = recipeNamed(name, clusterRecipes);
  if (!named) {
    throw refusal(
      "RecipeNotFound",
      `there is no recipe ${JSON.stringify(name)}${didYouMean(name, recipeNames(clusterRecipes))}`,
    );
  }
  const served = describeKind(named.spec.service);
  if (served === kind) return named;
  if (name === SECRET_RECIPE) return recipeNamed(SECRET_RECIPE)!;
  throw refusal("RecipeNotFound", `the recipe ${JSON.stringify(name)} binds ${served}, not ${kind}`);
}
