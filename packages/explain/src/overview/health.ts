import { isMapperKind, staleLinkOf } from "@svcbind/conventions";
import { conditionOf, isObserved, refOf, type KubeObject, type ObjectRef } from "@svcbind/kube";
import { serviceOf, upstreamRefs, writerOf } from "@svcbind/mapper-sdk/internal";
import { statusFault } from "../checks/controllers.js";
import { OUTPUTS_UNCHECKED, silentFault, warnOfUnverifiedServer } from "../checks/drift.js";
import { keyOf, type Inspection } from "../inspection.js";
import type { Fault } from "../report.js";

/** The link that keeps something from being Ready, or its credentials from being current. */
export interface BrokenLink extends ObjectRef {
  reason: string;
  message: string;
}

export interface Health {
  /** `Stale` is Ready with a broken link upstream, or Pods that are behind. `Paused` is Ready with a paused link. */
  health: "Ready" | "Paused" | "Stale" | "Revoked" | "Broken";
  brokenLink: BrokenLink | undefined;
}

export const READY: Health = { health: "Ready", brokenLink: undefined };

export function trouble(health: Health["health"], ref: ObjectRef, reason: string, message: string): Health {
  const { apiVersion, kind, namespace, name } = ref;
  return { health, brokenLink: { apiVersion, kind, namespace, name, reason, message } };
}

export function troubleOf(
  health: Health["health"],
  object: KubeObject,
  fault: Fault | undefined,
): Health | undefined {
  return fault && trouble(health, refOf(object), fault.reason, `${fault.cause}; ${fault.fix}`);
}

export function healthFor(state: string): Health["health"] {
  return state === "Paused" || state === "Revoked" ? state : "Stale";
}

/** The first that is not merely paused, since a pause must not hide a fault. */
export function worstOf(...all: (Health | undefined)[]): Health {
  return (
    all.find((each) => each && each.health !== "Paused" && each.health !== "Ready") ??
    all.find((each) => each?.brokenLink) ??
    READY
  );
}

/** Whether it has a controller of ours, as a mapper or a grant has. */
async function isLink(ref: ObjectRef, inspection: Inspection): Promise<boolean> {
  if (inspection.ownerOf(ref)) return true;
  return (
    (await inspection.attempt(OUTPUTS_UNCHECKED, () =>
      isMapperKind(ref, ref.namespace ?? "", inspection.reader),
    )) ?? false
  );
}

/** The mappers and grants that feed an object, itself included, each after its own inputs. */
export async function chainOf(
  object: KubeObject,
  inspection: Inspection,
  seen = new Set<string>(),
): Promise<KubeObject[]> {
  const { namespace } = object.metadata;
  seen.add(keyOf(refOf(object)));
  const isOwn = await isLink(refOf(object), inspection);
  const inputs = isOwn
    ? [serviceOf(object, inspection.mapperFor(object)), ...upstreamRefs(object)]
    : [writerOf(object)];
  const chain: KubeObject[] = [];
  for (const input of inputs) {
    const ref = input && { namespace, ...input };
    // A grant's status lists no mappers, and the Secret that it names may be the output of one.
    const mayLeadOn =
      ref && (ref.kind === "Secret" ? !inspection.mapperFor(object) : await isLink(ref, inspection));
    const next = mayLeadOn && !seen.has(keyOf(ref)) && (await inspection.find(OUTPUTS_UNCHECKED, ref));
    if (next) chain.push(...(await chainOf(next, inspection, seen)));
  }
  return isOwn ? [...chain, object] : chain;
}

async function reportedTrouble(mapper: KubeObject, inspection: Inspection): Promise<Health | undefined> {
  const stale = staleLinkOf(mapper);
  if (!stale) return troubleOf("Stale", mapper, statusFault(mapper, inspection));
  const ref = { namespace: mapper.metadata.namespace, ...stale };
  const object = await inspection.reader.get(ref).catch(() => undefined);
  const message = (object && conditionOf(object)?.message) ?? conditionOf(mapper, "UpToDate")?.message ?? "";
  return trouble(healthFor(stale.state), ref, stale.reason, message);
}

async function findChainHealth(service: KubeObject, inspection: Inspection): Promise<Health> {
  const chain = await chainOf(service, inspection);
  const last = chain.at(-1);
  if (!last) return READY;
  for (const mapper of chain) warnOfUnverifiedServer(mapper, inspection);
  // A mapper whose controller has stopped cannot say so itself.
  const stalled = chain.find((mapper) => !conditionOf(mapper) || !isObserved(mapper));
  if (stalled) return worstOf(troubleOf("Stale", stalled, statusFault(stalled, inspection)));
  const reported = await reportedTrouble(last, inspection);
  if (reported && reported.health !== "Paused") return reported;
  for (const mapper of chain) {
    // The controller that would pass a broken link's state down the chain may have stopped too.
    const fault = statusFault(mapper, inspection) ?? (await silentFault(mapper, inspection));
    if (fault) return worstOf(troubleOf("Stale", mapper, fault));
  }
  return reported ?? READY;
}

/** Whether a service's Secret follows its source, by the statuses along its chain and by working each link out again. */
export function chainHealth(service: KubeObject, inspection: Inspection): Promise<Health> {
  return inspection.once(`chain ${keyOf(refOf(service))}`, () => findChainHealth(service, inspection));
}
