export { builtInTexts, presetTexts } from "./built-in.js";
export { SECRET_RECIPE } from "./choose.js";
export { clusterRecipeKind } from "./cluster-recipe.js";
export { component } from "./component.js";
export {
  allRecipes,
  describeKind,
  findRecipes,
  recipeNamed,
  recipeNames,
  recipesServing,
  type Recipe,
} from "./library.js";
export { recipeMapper as default } from "./mapper.js";
export { checkFramework, frameworks, presetsFor } from "./presets.js";
export { statusSchema as recipeStatusSchema, type RecipeStatus } from "./schemas.js";
