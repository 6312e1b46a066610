import { suggestion } from "@svcbind/conventions";
import { NotReady } from "@svcbind/mapper-sdk";
import type { RecipeSpec } from "./cluster-recipe.js";

/** The values that steps see. An empty value counts as none, since that is what a chart gives for an unset one. */
export function resolveParameters(
  declared: RecipeSpec["parameters"] = [],
  given: Readonly<Record<string, string>> = {},
): Record<string, string> {
  const values = new Map(Object.entries(given).filter(([, value]) => value !== ""));
  const names = declared.map(({ name }) => name);
  const unknown = [...values.keys()].find((name) => !names.includes(name));
  if (unknown !== undefined) {
    const hint = names.length > 0 ? suggestion(unknown, names) : "; it takes none";
    throw new NotReady("InvalidParameter", `there is no parameter ${JSON.stringify(unknown)}${hint}`);
  }

  for (const { name, description, required, default: standard } of declared) {
    if (values.has(name)) continue;
    if (standard) values.set(name, standard);
    else if (required) {
      throw new NotReady("InvalidParameter", {
        cause: `the parameter ${name} is required${description ? ` (${description})` : ""}`,
        fix: `set spec.parameters.${name}`,
      });
    }
  }
  return Object.fromEntries(values);
}
