import { isDeepStrictEqual } from "node:util";
import type { KubeObject } from "@svcbind/kube";
import { hasData, outputSecret, revisionOf, type Output, type Revision } from "./output.js";
import { changeBetween, type DataChange } from "./rotation.js";

export interface WriteObservation {
  mapper: KubeObject;
  output: Output;
  existing: KubeObject | undefined;
  /** The output as this process last knew it to be right. */
  last: KubeObject | undefined;
}

export type WritePlan =
  | { action: "none"; secret: KubeObject }
  | {
      /** A Secret's type cannot be changed, and neither can the data of an immutable one, so those are replaced. */
      action: "create" | "update" | "replace";
      secret: KubeObject;
      /** It only puts back what somebody has undone. */
      isRepair: boolean;
      /** Set when the data is new, and so is its revision, unless there was none before. */
      change: DataChange | undefined;
    };

function isUpToDate(secret: KubeObject, wanted: KubeObject): boolean {
  const owners = ({ metadata }: KubeObject): Set<unknown> => new Set(metadata.ownerReferences);
  return (
    secret.type === wanted.type &&
    isDeepStrictEqual(secret.metadata.annotations, wanted.metadata.annotations) &&
    isDeepStrictEqual(owners(secret), owners(wanted))
  );
}

/** From what was observed to the one write that brings the Secret in line. */
export function planWrite(
  { mapper, output, existing, last }: WriteObservation,
  newRevision: () => Revision,
): WritePlan {
  const isStored = existing !== undefined && hasData(existing, output);
  const isRemembered = last !== undefined && (last === existing ? isStored : hasData(last, output));
  const remembered = isRemembered ? revisionOf(last) : undefined;
  const stored = isStored ? revisionOf(existing) : undefined;
  // Somebody may have edited the new data in ahead of us, leaving the old revision on it.
  const isOutdated = !remembered && stored?.token === revisionOf(last)?.token;
  const known = (isOutdated ? undefined : stored) ?? remembered;

  const before = last ?? existing;
  const change =
    before && !known ? changeBetween(before, outputSecret(mapper, output, undefined)) : undefined;
  const earlier = change && !change.isOfCredentials ? revisionOf(before) : undefined;
  const revision = known ?? { ...newRevision(), rotationTime: earlier?.rotationTime ?? earlier?.time };
  const secret = outputSecret(mapper, output, revision, existing);
  if (isStored && isUpToDate(existing, secret)) return { action: "none", secret: existing };

  const mustGo = existing?.type !== secret.type || (existing?.immutable === true && !isStored);
  return {
    action: existing ? (mustGo ? "replace" : "update") : "create",
    secret,
    isRepair: isRemembered && isUpToDate(last, outputSecret(mapper, output, undefined, last)),
    change,
  };
}
