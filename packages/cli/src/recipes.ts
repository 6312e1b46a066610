import { suggestion, table, addClusterFlags, type ClusterFlags } from "@svcbind/conventions";
import { hasStatus, StartupError, type KubeObject } from "@svcbind/kube";
import { Command } from "commander";
import { withCluster } from "./cluster.js";

interface RecipesFlags extends ClusterFlags {
  builtIn?: boolean;
}

const EXAMPLES = `
Examples:
  svcbind recipes
  svcbind recipes cloudnative-pg > recipe.yaml`;

/** The built-in recipes need no cluster, so one that cannot be asked is only remarked on. */
async function clusterRecipes(flags: RecipesFlags, env: NodeJS.ProcessEnv): Promise<KubeObject[]> {
  const { clusterRecipeKind } = await import("@svcbind/mapper-recipe");
  try {
    return await withCluster(flags, env, (client) =>
      client
        .list(clusterRecipeKind)
        .catch((error: unknown) => (hasStatus(error, 404) ? [] : Promise.reject(error))),
    );
  } catch (error) {
    if (!(error instanceof StartupError)) throw error;
    if (!error.message.startsWith("no cluster"))
      console.error(`svcbind: only the built-in recipes are shown, since ${error.message}`);
    return [];
  }
}

async function textOf(name: string, ofCluster: readonly KubeObject[]): Promise<string> {
  const { builtInTexts, recipeNames } = await import("@svcbind/mapper-recipe");
  const { toYaml } = await import("@svcbind/conventions/install");
  const own = ofCluster.find(({ metadata }) => metadata.name === name);
  const text = own
    ? toYaml([{ apiVersion: own.apiVersion, kind: own.kind, metadata: { name }, spec: own.spec }])
    : builtInTexts().get(name);
  if (text === undefined)
    throw new StartupError(
      `there is no recipe ${JSON.stringify(name)}${suggestion(name, recipeNames(ofCluster))}`,
    );
  return text;
}

async function listOf(ofCluster: readonly KubeObject[]): Promise<string> {
  const { allRecipes, describeKind } = await import("@svcbind/mapper-recipe");
  const rows = allRecipes(ofCluster).map(({ name, isBuiltIn, spec }) => [
    name,
    describeKind(spec.service),
    spec.parameters?.map((parameter) => parameter.name).join(",") || "-",
    isBuiltIn ? "built-in" : "cluster",
  ]);
  return `${table([["NAME", "SERVICE", "PARAMETERS", "SOURCE"], ...rows])}\n`;
}

export function recipesCommand(env: NodeJS.ProcessEnv): Command {
  const command = new Command("recipes")
    .summary("list the recipes, or print one for editing")
    .description(
      "Lists the built-in recipes and the cluster's ClusterRecipes. With a name, prints that one as a ClusterRecipe.",
    )
    .argument("[name]", "the recipe to print")
    .option("--built-in", "leave the cluster out")
    .addHelpText("after", EXAMPLES);

  return addClusterFlags(command).action(async (name: string | undefined, flags: RecipesFlags) => {
    const ofCluster = flags.builtIn ? [] : await clusterRecipes(flags, env);
    process.stdout.write(await (name === undefined ? listOf(ofCluster) : textOf(name, ofCluster)));
  });
}
