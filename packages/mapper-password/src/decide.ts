import { createHash } from "node:crypto";
import type { Memo } from "@svcbind/mapper-sdk";
import type { OutputTraces } from "@svcbind/mapper-sdk/internal";

// A rollback or a restore brings an earlier spec.rotation back. That must not count as a new one.
const MOST_REMEMBERED = 200;

export interface Situation extends OutputTraces {
  rotation: string;
  /** The resource's. Files that are rendered have none. */
  uid: string | undefined;
  hasPassword: boolean;
  /** There is a Secret, or there has been one. */
  hasPast: boolean;
}

export interface PasswordStep {
  action: "keep" | "generate" | "reportLoss" | "reportMismatch";
  /** The values that `spec.rotation` has had, the one that is in dispute, and the resource that saw them. */
  memo: Memo;
}

const digestOf = (rotation: string): string =>
  createHash("sha256").update(rotation).digest("hex").slice(0, 12);

const historyIn = (memo: Memo | undefined): string[] => memo?.rotations?.split(",") ?? [];

/** Whether this very resource has seen this very Secret, so that a new rotation is an edit and no accident of a restore. */
function isAcquainted({ uid, onSecret, onResource, isReported }: Situation): boolean {
  if (uid === undefined) return true;
  if (onSecret?.uid === undefined) return isReported === true;
  return onSecret.uid === uid && (onResource !== undefined || isReported !== false);
}

function actionIn(situation: Situation, digest: string): PasswordStep["action"] {
  const { rotation, hasPassword, hasPast, onSecret, onResource } = situation;
  const [ofSecret, ofResource] = [historyIn(onSecret), historyIn(onResource)];
  const seen = [...ofSecret, ...ofResource];
  const isNew = rotation !== "" && seen.length > 0 && !seen.includes(digest);
  if (!hasPassword) return !hasPast || isNew ? "generate" : "reportLoss";

  // A Secret with no history is one that somebody has typed in.
  if (rotation === "" || ofSecret.length === 0) return "keep";
  if (ofSecret.includes(digest)) return onSecret?.disputed === digest ? "reportMismatch" : "keep";
  return isNew && isAcquainted(situation) ? "generate" : "reportMismatch";
}

/** A password is replaced only when a resource that knows it is given a rotation that nobody has seen. */
export function decidePassword(situation: Situation): PasswordStep {
  const { rotation, uid, onSecret, onResource } = situation;
  const digest = digestOf(rotation);
  const action = actionIn(situation, digest);
  const ofSecret = historyIn(onSecret);
  const all = new Set([
    ...historyIn(onResource).filter((each) => !ofSecret.includes(each)),
    ...ofSecret,
    digest,
  ]);
  const memo = {
    rotations: [...all].slice(-MOST_REMEMBERED).join(","),
    ...(action === "reportMismatch" && { disputed: digest }),
    ...(uid && { uid }),
  };
  return { action, memo };
}
