import type { KubeObject } from "@svcbind/mapper-sdk";
import { fieldAt } from "@svcbind/mapper-sdk/internal";
import { bindsSecrets } from "./library.js";
import type { RecipeSpec } from "./cluster-recipe.js";

function holds(value: unknown, name: string): boolean {
  if (typeof value !== "object" || value === null) return value === name;
  return Object.entries(value).some(([key, field]) => key === name || holds(field, name));
}

/** Whether the service or the recipe spells this name out, so that a status may show it although a Secret has it too. */
export function isShown(name: string, service: KubeObject, recipe: RecipeSpec): boolean {
  if (bindsSecrets(recipe)) return false;
  return holds([service.metadata.name, service.spec, fieldAt(service, "status"), recipe.steps], name);
}
