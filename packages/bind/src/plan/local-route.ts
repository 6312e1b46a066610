import { isMapperKind } from "@svcbind/conventions";
import { describeRef, fieldAt, isSecret, StartupError, type KubeObject } from "@svcbind/kube";
import { bindingNameOf, namedRef, ownEntries } from "@svcbind/mapper-sdk/internal";
import { MODELLED_TYPES } from "@svcbind/service-model";
import { CROSSPLANE_SECRET, EXPORT, IMPORT, RECIPE, SERVICE } from "../kinds.js";
import { factsIn, originIn } from "../login.js";
import { choosesLogin, isKind } from "../request.js";
import { manifest, serviceField } from "./resources.js";
import { describeChoice, gives, recipeFor, type Route, type Situation } from "./route.js";

const NO_CHOICE = { parameters: {} };

/** Whether a recipe gives the login of the service's own binding, and an authority with which to verify the server. */
export async function addsAuthority(service: KubeObject, situation: Situation): Promise<boolean> {
  const { serviceType, clusterRecipes, rehearsal } = situation;
  if (!recipeFor(service, undefined, clusterRecipes)) return false;
  const { namespace = "", name } = service.metadata;
  const recipe = manifest(RECIPE, { namespace, name }, { service: serviceField(serviceType, name) });
  const { secret, reads = [] } = await rehearsal.previewAfresh(recipe);
  const isSameLogin = reads.some((ref) => isSecret(ref) && ref.name === bindingNameOf(service));
  return isSameLogin && secret !== undefined && ownEntries(secret)?.has("ca.crt") === true;
}

/** Crossplane's Secrets have other names for the host, and an authority is of no use until a URI names its file. */
function needsModel(secret: KubeObject, type: string | undefined): boolean {
  const entries = new Map<string, string | Uint8Array>(ownEntries(secret));
  if (type) entries.set("type", type);
  const isModelled = MODELLED_TYPES.includes(factsIn(entries)?.type ?? "");
  const isCrossplanes = !entries.has("host") && (entries.has("endpoint") || entries.has("address"));
  return isModelled && (isCrossplanes || secret.type === CROSSPLANE_SECRET || entries.has("ca.crt"));
}

async function mapperRoute(mapper: KubeObject, { request, reader, rehearsal }: Situation): Promise<Route> {
  const service = namedRef(mapper);
  if (bindingNameOf(mapper) === undefined) rehearsal.awaitOutput(mapper);
  const origin = await originIn(request.namespace, service, reader);
  const chooser = origin.chain.findLast((link) => isKind(link, RECIPE));
  const isImport = isKind(mapper, IMPORT);
  const needsRecipe =
    fieldAt(mapper, "status", "needsDirectory") === true || (isImport && chooser !== undefined);
  if (!chooser && !isImport) return { service, needsRecipe: choosesLogin(request), choice: request };
  // A further Recipe could only put another name beside the same password.
  if (gives(origin, request)) return { service, needsRecipe, choice: NO_CHOICE };
  throw new StartupError(
    `${describeRef(service)} does not give ${describeChoice(request)}; bind the service that it reads, with the same flags`,
  );
}

/** Throws StartupError. */
export async function localRoute(object: KubeObject, situation: Situation): Promise<Route> {
  const { request, reader, serviceType, earlier, clusterRecipes } = situation;
  if (isKind(object, EXPORT))
    throw new StartupError(
      "a BindingExport serves other namespaces; in its own, bind the service that it names",
    );
  if (await isMapperKind(object, request.namespace, reader)) return mapperRoute(object, situation);
  const isUntyped =
    request.type === undefined && !("type" in request.parameters) && request.recipe === undefined;
  if (
    isKind(object, SERVICE) &&
    isUntyped &&
    !earlier &&
    recipeFor(object, undefined, clusterRecipes)?.isBuiltIn
  ) {
    throw new StartupError(
      `${describeRef(request.service)} does not say what it serves; add --type, such as postgresql or redis, and --password-from secret/NAME:KEY`,
    );
  }
  const needsRecipe =
    choosesLogin(request) ||
    bindingNameOf(object) === undefined ||
    (isSecret(object)
      ? needsModel(object, request.type)
      : !earlier?.recipe && (await addsAuthority(object, situation)));
  return { service: serviceField(serviceType, object.metadata.name), needsRecipe, choice: request };
}
