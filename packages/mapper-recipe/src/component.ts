import type { BuiltInComponent } from "@svcbind/conventions";
import { mapperController, type MapperControllerOptions } from "@svcbind/mapper-sdk/internal";
import { clusterRecipeKind } from "./cluster-recipe.js";
import { recipeMapper } from "./mapper.js";

export const component: BuiltInComponent<MapperControllerOptions> = {
  kinds: [recipeMapper.definition, clusterRecipeKind],
  controller: ({ mappers }) => mapperController(recipeMapper, { mappers }),
  declaration: async () => (await import("./install/declaration.js")).recipeDeclaration(),
};
