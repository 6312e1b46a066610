export { builtInTexts } from "./built-in.js";
export { clusterRecipeKind } from "./cluster-recipe.js";
export { component } from "./component.js";
export { allRecipes, describeKind, findRecipes, recipeNamed, recipeNames, type Recipe } from "./library.js";
export { recipeMapper as default } from "./mapper.js";
