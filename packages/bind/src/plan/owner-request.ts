import { printable } from "@svcbind/conventions";
import { toYaml } from "@svcbind/conventions/install";
import { isSecret, shortHash, splitApiVersion, type KubeObject } from "@svcbind/kube";
import { namedRef } from "@svcbind/mapper-sdk/internal";
import { exportPrefix } from "../chains.js";
import { EXPORT, RECIPE } from "../kinds.js";
import { describeLogin, offeringOf } from "../login.js";
import type { LoginChoice, Pairing } from "../request.js";
import { firstFree, isUnused } from "./names.js";
import { manifest, serviceField } from "./resources.js";
import { recipeFor, type OwnerRequest, type Situation } from "./route.js";

/** One name for one purpose, so that it collides with nothing of the owner's, even where the caller cannot look. */
export function exportName(pairing: Pairing, { recipe, parameters }: LoginChoice): string {
  const { group } = splitApiVersion(pairing.service.apiVersion);
  const purpose = [
    group,
    pairing.service.name,
    recipe,
    Object.entries(parameters).sort(([a], [b]) => (a < b ? -1 : 1)),
  ];
  return exportPrefix(pairing) + shortHash(JSON.stringify(purpose)).slice(0, 6);
}

async function handoverOf(
  shared: KubeObject | undefined,
  choice: LoginChoice,
  situation: Situation,
): Promise<string> {
  const { request, rehearsal, clusterRecipes } = situation;
  const { namespace, ...service } = request.service;
  const offering = await offeringOf(namespace, shared ? namedRef(shared) : service, rehearsal);
  const { user, database } = choice.parameters;
  const login = describeLogin({
    ...offering,
    account: offering.account ?? user,
    database: offering.database ?? database,
  });
  if (login && (offering.entries || user)) return login;
  if (!shared) return `every entry of ${isSecret(service) ? "that Secret" : "that service's binding"}`;
  const recipe = recipeFor(service, choice.recipe, clusterRecipes);
  const rule = recipe?.spec.parameters?.find(({ name }) => name === "user")?.description;
  return [`the account that its recipe gives by default${rule ? ` (user: ${rule})` : ""}`, login]
    .filter(Boolean)
    .join(" and ");
}

/** A new export, and a Recipe before it if `needsRecipe`. Throws NotReady for a mistake in `choice`. */
export async function askForExport(
  choice: LoginChoice,
  needsRecipe: boolean,
  situation: Situation,
): Promise<OwnerRequest> {
  const { request, reader, serviceType, rehearsal } = situation;
  const { namespace } = request.service;
  const name = await firstFree(exportName(request, choice), (each) =>
    isUnused([EXPORT, RECIPE], namespace, each, reader),
  );
  const service = serviceField(serviceType, request.service.name);
  const recipe = needsRecipe ? manifest(RECIPE, { namespace, name }, { service, ...choice }) : undefined;
  if (recipe) await rehearsal.add(recipe);
  const grant = { service: recipe ? namedRef(recipe) : service, to: { namespaces: [request.namespace] } };
  return {
    sentence: `Ask the owner of namespace ${namespace} to apply this.`,
    resources: [...(recipe ? [recipe] : []), manifest(EXPORT, { namespace, name }, grant)],
    handover: await handoverOf(recipe, choice, situation),
  };
}

/** Printing a new export in place of one that exists would take the grant from its other namespaces. */
export function askForGrant(
  { service, namespace }: Pairing,
  name: string,
  login: string | undefined,
): OwnerRequest {
  return {
    sentence: `Ask the owner of namespace ${service.namespace} to add ${namespace} to spec.to.namespaces of the BindingExport ${name}.`,
    resources: [],
    handover: login ?? "whatever that export offers",
  };
}

/** The resources come last, with a comment for the owner, so that they can be passed on as they are. */
export function formatOwnerRequest({ sentence, resources, handover }: OwnerRequest): string {
  const effect = printable(`This hands over ${handover}.`);
  return resources.length > 0
    ? `${sentence}\n\n# ${effect}\n${toYaml(resources).trimEnd()}`
    : `${sentence} ${effect}`;
}
