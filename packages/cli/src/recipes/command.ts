import { addClusterFlags } from "@svcbind/conventions";
import { Command } from "commander";
import { outputOption } from "../output-flag.js";
import type { RecipesFlags } from "./action.js";

const EXAMPLES = `
Examples:
  svcbind recipes
  svcbind recipes -o json
  svcbind recipes cloudnative-pg > recipe.yaml
  svcbind recipes django > preset.yaml`;

export function recipesCommand(env: NodeJS.ProcessEnv): Command {
  const command = new Command("recipes")
    .summary("list the recipes and the presets, or print one for editing")
    .description(
      "Lists the built-in recipes and the cluster's ClusterRecipes, each with the operator's version that it was run against, " +
        "then the presets of bind --for. With a name, prints that one as a ClusterRecipe.",
    )
    .argument("[name]", "the recipe or preset to print")
    .option("--built-in", "leave the cluster out")
    .addOption(outputOption("print data in place of the tables"))
    .addHelpText("after", EXAMPLES);

  return addClusterFlags(command).action(async (name: string | undefined, flags: RecipesFlags) => {
    const { printRecipes } = await import("./action.js");
    await printRecipes(name, flags, env);
  });
}
