import { NotReady, type KubeObject } from "@svcbind/mapper-sdk";
import { byAge, formatSelector } from "@svcbind/mapper-sdk/internal";
import type { Spec } from "./spec.js";

const NAMES_SHOWN = 5;

/** Within one second, the first name wins in both directions. */
function byYouth(a: KubeObject, b: KubeObject): number {
  return a.metadata.creationTimestamp === b.metadata.creationTimestamp ? byAge(a, b) : byAge(b, a);
}

/** Looks at the matches' ages alone, so neither the order of events nor a passing fault can move it to another service. */
export function chooseAmong(matches: readonly KubeObject[], { service, choose }: Spec): KubeObject {
  const byPreference = choose === "Newest" ? byYouth : byAge;
  const ranked = [...matches].sort(byPreference);
  const [first] = ranked;
  const labels = formatSelector(service.selector);

  if (!first) {
    const fix = "create or label one in this namespace, or correct the selector";
    throw new NotReady("ServiceNotFound", { cause: `no ${service.kind} matches ${labels}`, fix });
  }
  if (choose === "Only" && ranked.length > 1) {
    const names = ranked.slice(0, NAMES_SHOWN).map(({ metadata }) => JSON.stringify(metadata.name));
    const shown = [...names, ...(ranked.length > NAMES_SHOWN ? ["…"] : [])].join(", ");
    const fix = "narrow the selector, or set choose to Oldest or Newest";
    throw new NotReady("SeveralMatches", {
      cause: `${ranked.length} of kind ${service.kind} match ${labels}: ${shown}`,
      fix,
    });
  }
  return first;
}
