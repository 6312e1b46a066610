import { splitApiVersion, type KubeObject, type Resource, type TypeRef } from "@svcbind/kube";
import { findRecipes, recipeNamed, recipesServing, type Recipe } from "@svcbind/mapper-recipe";
import type { NamedRef } from "@svcbind/mapper-sdk/internal";
import type { ServiceOrigin } from "@svcbind/mapper-sharing";
import type { EarlierBinding } from "../chains.js";
import type { BindRequest, LoginChoice, Surroundings } from "../request.js";
import type { Rehearsal } from "./rehearsal.js";

/** What every part of a plan starts from. */
export interface Situation extends Surroundings {
  request: BindRequest;
  serviceType: Resource;
  clusterRecipes: readonly KubeObject[];
  earlier: EarlierBinding | undefined;
  rehearsal: Rehearsal;
}

/** What the owner of a service in another namespace has yet to do. */
export interface OwnerRequest {
  sentence: string;
  /** What to apply, unless an export that exists only needs another grant. */
  resources: KubeObject[];
  /** Which account that would hand over. */
  handover: string;
}

/** How the binding's own namespace comes by the service. */
export type Route = (
  | { service: NamedRef }
  | {
      from: { namespace: string; name: string };
      /** An import that holds this export's entries already. */
      witness: KubeObject | undefined;
      forOwner: OwnerRequest | undefined;
    }
) & {
  /** Whether a Recipe must stand in this namespace, whatever the binding does with its entries. */
  needsRecipe: boolean;
  /** What that Recipe is to be told. */
  choice: LoginChoice;
  /** Whether the type has gone to the owner's Recipe. */
  hasType?: boolean;
};

export function hasOwnRecipe({ apiVersion, kind }: TypeRef, clusterRecipes: readonly KubeObject[]): boolean {
  return recipesServing({ group: splitApiVersion(apiVersion).group, kind }, clusterRecipes).length > 0;
}

/** The recipe that a Recipe would follow. Undefined for a kind with none of its own. */
export function recipeFor(
  { apiVersion, kind }: TypeRef,
  name: string | undefined,
  clusterRecipes: readonly KubeObject[],
): Recipe | undefined {
  return name === undefined
    ? findRecipes({ group: splitApiVersion(apiVersion).group, kind }, clusterRecipes)[0]
    : recipeNamed(name, clusterRecipes);
}

export const takesType = (recipe: Recipe | undefined): boolean =>
  recipe === undefined || (recipe.spec.parameters?.some(({ name }) => name === "type") ?? false);

/** `asked` over `before`. Another recipe has other parameters. */
export function mergeChoices(before: Partial<LoginChoice> | undefined, asked: LoginChoice): LoginChoice {
  const isOtherRecipe =
    asked.recipe !== undefined && before?.recipe !== undefined && asked.recipe !== before.recipe;
  const parameters = { ...(isOtherRecipe ? {} : before?.parameters), ...asked.parameters };
  return { recipe: asked.recipe ?? before?.recipe, parameters };
}

/** Whether a chain gives what was asked for. What its status reports goes before what its spec asks. */
export function gives(origin: ServiceOrigin, { recipe, parameters }: LoginChoice): boolean {
  const actual = {
    ...origin.parameters,
    ...origin.choices,
    ...(origin.database && { database: origin.database }),
  };
  const matches = ([name, value]: [string, string]): boolean =>
    (actual as Record<string, string>)[name] === value || (name === "user" && origin.account === value);
  return (recipe === undefined || recipe === origin.recipe) && Object.entries(parameters).every(matches);
}

export function describeChoice({ recipe, parameters }: LoginChoice): string {
  return Object.entries({ ...(recipe && { recipe }), ...parameters })
    .map(([name, value]) => `the ${name} ${JSON.stringify(value)}`)
    .join(" and ");
}
