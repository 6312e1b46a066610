import { staleLinkOf, type StaleLink } from "@svcbind/conventions";
import { type ObjectRef, type Reader } from "@svcbind/kube";
import { attempt } from "./attempt.js";

/** The first link upstream that is broken or paused, as seen from `namespace`. Each mapper's status has its own. */
export async function staleLinkUpstream(
  upstream: readonly ObjectRef[],
  namespace: string,
  reader: Reader,
): Promise<StaleLink | undefined> {
  for (const ref of upstream) {
    const { value: mapper } = await attempt(() => reader.get(ref));
    const link = mapper && staleLinkOf(mapper);
    if (!link) continue;
    if (ref.namespace === namespace) return link;
    // A grant shows a consumer the lender's namespace, and none that the lender itself borrows from.
    return { ...link, ...(link.namespace ? ref : { namespace: ref.namespace }) };
  }
  return undefined;
}
