import { conditionOf, fieldAt, isObserved, matchesSelector, requirements, textAt } from "@svcbind/kube";
import type { KubeObject, LabelSelector } from "@svcbind/kube";
import { serviceOf } from "@svcbind/mapper-sdk/internal";
import { traceOrigin, type ServiceOrigin } from "@svcbind/mapper-sharing";
import { originOf } from "../chains.js";
import { EXPORT, IMPORT, RECIPE } from "../kinds.js";
import { ifReadable, listIfReadable } from "../lookups.js";
import { isKind } from "../request.js";
import type { Situation } from "./route.js";

/** An export of the service's namespace, as far as the caller can tell. */
export interface Offer {
  name: string;
  /** Undefined if the caller cannot see what it is of. */
  origin: ServiceOrigin | undefined;
  isGranted: boolean;
  witness?: KubeObject;
}

async function grants(
  bindingExport: KubeObject,
  { request: { namespace }, reader }: Situation,
): Promise<boolean> {
  const to = fieldAt(bindingExport, "spec", "to") ?? {};
  const { namespaces = [], selector = {} } = to as { namespaces?: string[]; selector?: LabelSelector };
  if (namespaces.includes(namespace)) return true;
  if (requirements(selector).length === 0) return false;
  const own = await ifReadable(reader.get({ apiVersion: "v1", kind: "Namespace", name: namespace }));
  return !own || matchesSelector(selector, own.metadata.labels);
}

async function readOffer(bindingExport: KubeObject, situation: Situation): Promise<Offer> {
  const { reader } = situation;
  const { namespace = "", name } = bindingExport.metadata;
  const service = serviceOf(bindingExport);
  const origin = service && (await traceOrigin(service, (ref) => reader.get({ ...ref, namespace })));
  const isCut = isKind(origin?.chain.at(-1), RECIPE);
  return { name, origin: isCut ? undefined : origin, isGranted: await grants(bindingExport, situation) };
}

/** A granted import says what its export is of, which a tenant cannot read from the export itself. */
function witnessedOffers(bindingImport: KubeObject, namespace: string): Offer[] {
  const [home, name] = ["namespace", "name"].map((field) => textAt(bindingImport, "spec", "from", field));
  const origin = originOf(bindingImport);
  const isCurrent = isObserved(bindingImport) && conditionOf(bindingImport)?.status === "True";
  return home === namespace && name && origin && isCurrent
    ? [{ name, origin, isGranted: true, witness: bindingImport }]
    : [];
}

/** `isComplete` is false if the caller may not list the exports, so that there may be more. */
export async function findOffers(situation: Situation): Promise<{ offers: Offer[]; isComplete: boolean }> {
  const { request, reader } = situation;
  const { namespace } = request.service;
  const [exports, imports] = await Promise.all([
    ifReadable(reader.list(EXPORT, namespace, {})),
    listIfReadable(reader, IMPORT, request.namespace),
  ]);
  const read = await Promise.all((exports ?? []).map((each) => readOffer(each, situation)));
  const offers = new Map(read.map((offer) => [offer.name, offer]));
  for (const offer of imports.flatMap((each) => witnessedOffers(each, namespace))) {
    const seen = offers.get(offer.name);
    offers.set(offer.name, seen?.origin ? { ...offer, ...seen } : offer);
  }
  return { offers: [...offers.values()], isComplete: exports !== undefined };
}
