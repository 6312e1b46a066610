import { isMapperKind } from "@svcbind/conventions";
import {
  fieldAt,
  isObserved,
  NotReady,
  refOf,
  type KubeObject,
  type ObjectRef,
  type Reader,
} from "@svcbind/kube";
import { attempt } from "./attempt.js";
import { LIMITS } from "../contract/limits.js";
import { asNamedRef, identityOf, upstreamRefs } from "./output/provenance.js";

const keyOf = (ref: ObjectRef): string => `${ref.namespace}/${identityOf(ref)}`;

/** The mappers that this one reads. Its status knows them all, once its controller has seen the spec. */
async function upstreamOf(ref: ObjectRef, reader: Reader): Promise<ObjectRef[]> {
  const { namespace = "" } = ref;
  const mapper = await reader.get(ref);
  if (!mapper) return [];
  if (isObserved(mapper)) return upstreamRefs(mapper).map((next) => ({ namespace, ...next }));
  const service = asNamedRef(fieldAt(mapper, "spec", "service"));
  return service && (await isMapperKind(service, namespace, reader)) ? [{ ...service, namespace }] : [];
}

/** Names in other namespaces are left out, since the reader of the message may have no right to them. */
function describeCycle(trail: readonly ObjectRef[], home: string | undefined): string {
  return trail
    .map(({ kind, name, namespace }) => (namespace === home ? `${kind}/${name}` : "another namespace"))
    .filter((text, index, all) => text.includes("/") || text !== all[index - 1])
    .join(" → ");
}

/**
 * Searches upstream, breadth first, for the mapper itself. Returns the cycle or the limit that it met.
 * A cycle through several namespaces is found by its members that cross from one to the next.
 */
export async function findChainFault(
  mapper: KubeObject,
  upstream: readonly ObjectRef[],
  reader: Reader,
  crossesNamespaces: boolean,
): Promise<NotReady | undefined> {
  const self = refOf(mapper);
  const seen = new Set<string>();
  const paths = upstream.map((head) => ({ head, trail: [self, head] }));
  for (const { head, trail } of paths) {
    if (keyOf(head) === keyOf(self)) {
      return new NotReady("CycleDetected", {
        cause: `this mapper depends on itself: ${describeCycle(trail, self.namespace)}`,
        fix: "point one of them elsewhere",
      });
    }
    if (seen.has(keyOf(head)) || (!crossesNamespaces && head.namespace !== self.namespace)) continue;
    seen.add(keyOf(head));
    if (trail.length > LIMITS.chainDepth) {
      return new NotReady(
        "LimitExceeded",
        `the chain is past the limit of ${LIMITS.chainDepth} mappers in a row`,
      );
    }
    if (seen.size > LIMITS.upstreamMappers) {
      return new NotReady(
        "LimitExceeded",
        `the chain is past the limit of ${LIMITS.upstreamMappers} upstream mappers`,
      );
    }
    // A link that cannot be read is reported by the mapper next to it.
    const { value: further = [] } = await attempt(() => upstreamOf(head, reader));
    for (const next of further) paths.push({ head: next, trail: [...trail, next] });
  }
  return undefined;
}
