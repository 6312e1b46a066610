import { suggestion, table, type ClusterFlags } from "@svcbind/conventions";
import { toYaml } from "@svcbind/conventions/install";
import { hasStatus, NoKubeconfig, StartupError, type KubeObject } from "@svcbind/kube";
import {
  allRecipes,
  builtInTexts,
  clusterRecipeKind,
  describeKind,
  frameworks,
  presetTexts,
  recipeNames,
} from "@svcbind/mapper-recipe";
import { parse } from "yaml";
import { withCluster } from "../cluster.js";
import { printData, type DataFormat } from "../output-flag.js";

export interface RecipesFlags extends ClusterFlags {
  builtIn?: boolean;
  output?: DataFormat;
}

/** More would make every row too wide to read. */
const MOST_PARAMETERS = 5;

/** The built-in recipes need no cluster, so one that cannot be asked is only remarked on. */
async function clusterRecipes(flags: RecipesFlags, env: NodeJS.ProcessEnv): Promise<KubeObject[]> {
  try {
    return await withCluster(flags, env, (client) =>
      client
        .list(clusterRecipeKind)
        .catch((error: unknown) => (hasStatus(error, 404) ? [] : Promise.reject(error))),
    );
  } catch (error) {
    if (!(error instanceof StartupError)) throw error;
    if (!(error instanceof NoKubeconfig))
      console.error(`svcbind: only the built-in recipes are shown, since ${error.message}`);
    return [];
  }
}

function textOf(name: string, ofCluster: readonly KubeObject[]): string {
  const own = ofCluster.find(({ metadata }) => metadata.name === name);
  const text = own
    ? toYaml([{ apiVersion: own.apiVersion, kind: own.kind, metadata: { name }, spec: own.spec }])
    : (builtInTexts().get(name) ?? presetTexts().get(name));
  if (text !== undefined) return text;
  const names = [...recipeNames(ofCluster), ...presetTexts().keys()];
  throw new StartupError(`there is no recipe ${JSON.stringify(name)}${suggestion(name, names)}`);
}

async function printOne(
  name: string,
  ofCluster: readonly KubeObject[],
  format: DataFormat | undefined,
): Promise<void> {
  const text = textOf(name, ofCluster);
  if (format === "json") await printData(parse(text) as object, format);
  else process.stdout.write(text);
}

async function printAll(ofCluster: readonly KubeObject[], format: DataFormat | undefined): Promise<void> {
  const recipes = allRecipes(ofCluster).map(({ name, isBuiltIn, spec }) => ({
    name,
    description: spec.description,
    service: describeKind(spec.service),
    parameters: spec.parameters ?? [],
    source: isBuiltIn ? "built-in" : "cluster",
    testedWith: spec.testedWith,
  }));
  const presets = [...frameworks(ofCluster)].map(([framework, types]) => ({ for: framework, types }));
  if (format) return printData({ recipes, presets }, format);

  const rows = recipes.map(({ name, service, parameters, source, testedWith }) => {
    const names = parameters.map((parameter) => parameter.name);
    const shown = names.length > MOST_PARAMETERS ? [...names.slice(0, MOST_PARAMETERS - 1), "..."] : names;
    const hasOperator = source === "built-in" && service.includes(".");
    return [name, service, testedWith ?? (hasOperator ? "source only" : "-"), shown.join(",") || "-", source];
  });
  console.log(table([["NAME", "SERVICE", "RUN AGAINST", "PARAMETERS", "SOURCE"], ...rows]));
  console.log(`\n${table([["--FOR", "TYPES"], ...presets.map((each) => [each.for, each.types.join(",")])])}`);
}

export async function printRecipes(
  name: string | undefined,
  flags: RecipesFlags,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  const ofCluster = flags.builtIn ? [] : await clusterRecipes(flags, env);
  await (name === undefined ? printAll(ofCluster, flags.output) : printOne(name, ofCluster, flags.output));
}
