import { isMapperKind } from "@svcbind/conventions";
import { describeRef, isSecret, StartupError, textAt, type KubeObject } from "@svcbind/kube";
import { bindingNameOf } from "@svcbind/mapper-sdk/internal";
import type { ServiceOrigin } from "@svcbind/mapper-sharing";
import { exportPrefix, originOf } from "../chains.js";
import { EXPORT, RECIPE } from "../kinds.js";
import { describeLogin } from "../login.js";
import { choosesLogin, isKind, isSame, type LoginChoice } from "../request.js";
import { addsAuthority } from "./local-route.js";
import { findOffers, type Offer } from "./offers.js";
import { askForExport, askForGrant, exportName, formatOwnerRequest } from "./owner-request.js";
import { manifest, serviceField } from "./resources.js";
import { describeChoice, gives, mergeChoices, recipeFor, takesType } from "./route.js";
import type { OwnerRequest, Route, Situation } from "./route.js";

/** Exports that may be granted, but of which only a trial import can tell the caller anything. */
export interface UnknownExports {
  unknownExports: string[];
}

const loginOf = (origin: ServiceOrigin | undefined): string | undefined =>
  origin &&
  describeLogin({
    account: origin.account ?? origin.parameters?.user,
    database: origin.database ?? origin.parameters?.database,
    isAdministrator: origin.administrator === true,
  });

const describeOffer = ({ name, origin }: Offer): string =>
  `the BindingExport ${name} gives ${loginOf(origin) ?? "an account that you cannot see"}`;

const hasRecipe = (origin: ServiceOrigin | undefined): boolean =>
  origin?.chain.some((link) => isKind(link, RECIPE)) ?? true;

/** A Recipe after the import puts this namespace's mount path into the URIs. */
function through(offer: Offer, { request }: Situation, forOwner?: OwnerRequest): Route {
  return {
    from: { namespace: request.service.namespace, name: offer.name },
    witness: offer.witness,
    forOwner:
      forOwner ?? (offer.isGranted ? undefined : askForGrant(request, offer.name, loginOf(offer.origin))),
    needsRecipe: hasRecipe(offer.origin),
    choice: { parameters: {} },
    hasType: request.type !== undefined && offer.origin?.parameters?.type === request.type,
  };
}

/** The user has named the export, or a Recipe of the owner's, so the flags can only be compared with it. */
function checkedOffer(offer: Offer, { request }: Situation): Offer {
  if (!choosesLogin(request) || (offer.origin && gives(offer.origin, request))) return offer;
  const flaw = offer.origin
    ? `${describeOffer(offer)}, not`
    : `you cannot see whether the BindingExport ${offer.name} gives`;
  throw new StartupError(
    `${flaw} ${describeChoice(request)}; name the service itself, as NAMESPACE/KIND/NAME, to see what its owner must apply`,
  );
}

/** Whether the export's Recipe names an account or a database that nobody has asked for here. */
const isParticular = ({ origin }: Offer, wanted: LoginChoice): boolean =>
  ["user", "database"].some((name) => name in (origin?.parameters ?? {}) && !(name in wanted.parameters));

/** What no flag says is the recipe's default, or else whatever the owner has put under the service's own name. */
function bestOf(fitting: Offer[], wanted: LoginChoice, { request }: Situation): Offer | undefined {
  const isNamesake = ({ name, origin }: Offer): boolean =>
    [name, origin?.chain[0]?.name].includes(request.service.name);
  return (
    fitting.find(({ name }) => name === exportName(request, wanted)) ??
    fitting.find(isNamesake) ??
    fitting.find((offer) => !isParticular(offer, wanted))
  );
}

async function ownerNeedsRecipe(
  service: KubeObject | undefined,
  wanted: LoginChoice,
  situation: Situation,
): Promise<boolean> {
  const { request, reader, clusterRecipes } = situation;
  if (choosesLogin(wanted)) return true;
  if (isSecret(request.service) || (await isMapperKind(request.service, request.namespace, reader)))
    return false;
  if (!service) return recipeFor(request.service, undefined, clusterRecipes) !== undefined;
  return bindingNameOf(service) === undefined || addsAuthority(service, situation);
}

/** The export of an earlier `bind`, which keeps the workload on its account. */
function earlierOffer(offers: readonly Offer[], { request, earlier }: Situation): Offer | undefined {
  const name = textAt(earlier?.import, "spec", "from", "name");
  if (!name || !earlier?.import) return undefined;
  const seen = offers.find((offer) => offer.name === name);
  const origin = seen?.origin ?? originOf(earlier.import);
  if (origin && !origin.chain.some((link) => isSame(link, request.service))) return undefined;
  const wasGranted = bindingNameOf(earlier.import) !== undefined;
  // The flags with which that export was asked for are not known, so only other flags replace it.
  const isAwaited =
    name.startsWith(exportPrefix(request)) &&
    name !== exportName(request, request) &&
    !choosesLogin(request) &&
    request.type === undefined;
  return seen ?? (wasGranted || isAwaited ? { name, origin, isGranted: false } : undefined);
}

/** The names that an owner who follows the guide, or an earlier `bind`, would have given the export. */
function likelyNames({ request }: Situation, wanted: LoginChoice): string[] {
  const { service, name } = request;
  const qualified = [wanted.parameters.user, wanted.parameters.database, service.kind].flatMap((word) =>
    word
      ? `${service.name}-${word
          .toLowerCase()
          .replaceAll(/[^a-z0-9]+/g, "-")
          .replaceAll(/^-|-$/g, "")}`
      : [],
  );
  return [...new Set([exportName(request, wanted), service.name, ...qualified, ...(name ? [name] : [])])];
}

/** `service` is undefined if the caller may not read it. Throws StartupError or NotReady. */
export async function foreignRoute(
  service: KubeObject | undefined,
  situation: Situation,
  mayTry: boolean,
): Promise<Route | UnknownExports> {
  const { request, clusterRecipes, rehearsal, serviceType } = situation;
  const { offers, isComplete } = await findOffers(situation);
  if (isKind(request.service, EXPORT)) {
    const { name } = request.service;
    const offer = offers.find((each) => each.name === name) ?? { name, origin: undefined, isGranted: false };
    return mayTry && !offer.origin
      ? { unknownExports: [name] }
      : through(checkedOffer(offer, situation), situation);
  }

  const kept = earlierOffer(offers, situation);
  if (kept && (!choosesLogin(request) || (kept.origin && gives(kept.origin, request))))
    return through(kept, situation);

  const choice = mergeChoices({ parameters: kept?.origin?.parameters ?? {} }, request);
  const needsRecipe = await ownerNeedsRecipe(service, choice, situation);
  const hasType =
    needsRecipe &&
    request.type !== undefined &&
    takesType(recipeFor(request.service, choice.recipe, clusterRecipes));
  const wanted = hasType ? mergeChoices(choice, { parameters: { type: request.type! } }) : choice;
  const { namespace, name } = request.service;
  const isRecipe = isKind(request.service, RECIPE);
  if (needsRecipe && !isRecipe)
    await rehearsal.checkWording(
      manifest(RECIPE, { namespace, name }, { service: serviceField(serviceType, name), ...wanted }),
    );

  const ofService = offers.filter(({ origin }) =>
    origin?.chain.some((link) => isSame(link, request.service)),
  );
  const fitting = ofService.filter(({ origin }) => gives(origin!, wanted));
  const granted = bestOf(
    fitting.filter(({ isGranted }) => isGranted),
    wanted,
    situation,
  );
  if (granted) return through(granted, situation);

  const unseen = isComplete
    ? []
    : likelyNames(situation, wanted).filter((each) => !offers.some((offer) => offer.name === each));
  const unknownExports = [
    ...unseen,
    ...offers.filter(({ origin, isGranted }) => isGranted && !origin).map((offer) => offer.name),
  ];
  if (mayTry && unknownExports.length > 0) return { unknownExports };
  if (isRecipe && choosesLogin(request))
    throw new StartupError(
      `no export of ${describeRef(request.service)} gives ${describeChoice(request)}; bind the service that it reads, with the same flags`,
    );

  const exact = fitting.find((offer) => !isParticular(offer, wanted));
  const forOwner = exact
    ? askForGrant(request, exact.name, loginOf(exact.origin))
    : await askForExport(wanted, needsRecipe, situation);
  const others = [
    ...new Set([
      ...ofService.filter(({ isGranted }) => isGranted),
      ...(kept && bindingNameOf(situation.earlier!.import!) ? [kept] : []),
    ]),
  ];
  if (others.length > 0) {
    const flaw = `no export to namespace ${request.namespace} gives ${describeChoice(wanted) || "the default account"}: ${others.map(describeOffer).join(", and ")}`;
    throw new StartupError(
      `${flaw}. To take one, name what it gives with --user and --database.\n${formatOwnerRequest(forOwner)}`,
    );
  }
  const awaited = exact ?? {
    name: forOwner.resources.at(-1)!.metadata.name,
    origin: undefined,
    isGranted: false,
  };
  const route = through(awaited, situation, forOwner);
  return { ...route, hasType, needsRecipe: exact ? route.needsRecipe : needsRecipe || isRecipe };
}
