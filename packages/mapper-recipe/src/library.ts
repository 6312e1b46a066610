import { parseSpec } from "@svcbind/kube";
import type { KubeObject } from "@svcbind/mapper-sdk";
import { fieldAt, textAt } from "@svcbind/mapper-sdk/internal";
import { builtInRecipes } from "./built-in.js";
import { recipeSchema, type RecipeSpec } from "./cluster-recipe.js";

export interface ServiceKind {
  group: string;
  kind: string;
}

export interface Recipe {
  name: string;
  isBuiltIn: boolean;
  spec: RecipeSpec;
}

const recipes = new WeakMap<KubeObject, Recipe>();

function asRecipe(object: KubeObject, isBuiltIn: boolean): Recipe {
  const recipe = recipes.get(object) ?? {
    name: object.metadata.name,
    isBuiltIn,
    spec: parseSpec(recipeSchema, object.spec),
  };
  recipes.set(object, recipe);
  return recipe;
}

function serves(object: KubeObject, { group, kind }: ServiceKind): boolean {
  const service = fieldAt(object, "spec", "service");
  return (textAt(service, "group") ?? "") === group && textAt(service, "kind") === kind;
}

const withoutPresets = (clusterRecipes: readonly KubeObject[]): KubeObject[] =>
  clusterRecipes.filter((object) => fieldAt(object, "spec", "presets") === undefined);

/** A ClusterRecipe takes the place of the built-in one of its name. */
function gather(
  clusterRecipes: readonly KubeObject[],
  isWanted: (object: KubeObject) => boolean,
  mayBeWanted: (name: string) => boolean,
): Recipe[] {
  const own = withoutPresets(clusterRecipes);
  const taken = new Set(own.map(({ metadata }) => metadata.name));
  const builtIn = builtInRecipes.objects((name) => !taken.has(name) && mayBeWanted(name));
  return [
    ...own.filter(isWanted).map((object) => asRecipe(object, false)),
    ...builtIn.filter(isWanted).map((object) => asRecipe(object, true)),
  ].sort((a, b) => (a.name < b.name ? -1 : 1));
}

export function recipeNames(clusterRecipes: readonly KubeObject[] = []): string[] {
  return [
    ...new Set([
      ...builtInRecipes.texts().keys(),
      ...withoutPresets(clusterRecipes).map(({ metadata }) => metadata.name),
    ]),
  ].sort();
}

/** Every recipe, in the order of their names. */
export function allRecipes(clusterRecipes: readonly KubeObject[] = []): Recipe[] {
  return gather(
    clusterRecipes,
    () => true,
    () => true,
  );
}

export function recipeNamed(name: string, clusterRecipes: readonly KubeObject[] = []): Recipe | undefined {
  const [recipe] = gather(
    clusterRecipes,
    ({ metadata }) => metadata.name === name,
    (each) => each === name,
  );
  return recipe;
}

/** By kind of service. Searching the texts anew would cost each Recipe a twentieth of its time. */
const mentions = new Map<string, Set<string>>();

/** The built-in recipes whose text names a kind, so that no other is parsed. */
function builtInMentioning(service: ServiceKind): Set<string> {
  const names =
    mentions.get(describeKind(service)) ??
    new Set(
      [...builtInRecipes.texts()].flatMap(([name, text]) =>
        text.includes(service.group) && text.includes(`kind: ${service.kind}`) ? name : [],
      ),
    );
  mentions.set(describeKind(service), names);
  return names;
}

/** Every recipe that can bind this kind. */
export function recipesServing(service: ServiceKind, clusterRecipes: readonly KubeObject[] = []): Recipe[] {
  const names = builtInMentioning(service);
  return gather(
    clusterRecipes,
    (object) => serves(object, service),
    (name) => names.has(name),
  );
}

/** The recipes among which a Recipe with no `spec.recipe` chooses. Those of the cluster displace built-in ones. */
export function findRecipes(service: ServiceKind, clusterRecipes: readonly KubeObject[] = []): Recipe[] {
  const candidates = recipesServing(service, clusterRecipes).filter(({ spec }) => !spec.onlyByName);
  const own = candidates.filter(({ isBuiltIn }) => !isBuiltIn);
  return own.length > 0 ? own : candidates;
}

/** `Cluster.postgresql.cnpg.io` */
export function describeKind({ group, kind }: ServiceKind): string {
  return group === "" ? kind : `${kind}.${group}`;
}

/** Such a recipe chooses nothing: its entries are whatever somebody has put into the Secret. */
export function bindsSecrets({ service }: RecipeSpec): boolean {
  return describeKind(service) === "Secret";
}
