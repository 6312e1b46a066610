import { GRANT_HINT as CORE_GRANT_HINT } from "@svcbind/core";
import type { Diagnosis } from "@svcbind/kube";
import { GRANT_HINT } from "@svcbind/mapper-sdk/internal";
import type { Fault } from "./report.js";

/** Fixes that only a controller would arrive at, since the caller's rights are other than its own. */
const CONTROLLERS_FIXES = [CORE_GRANT_HINT, GRANT_HINT];

/** For problems that come with no fix of their own. */
const USUAL_FIXES = new Map([
  ["EntryNotFound", "use one of those entries, or add this one upstream"],
  ["InvalidSpec", "correct the spec"],
]);

/**
 * A status holds a problem as one sentence. `diagnosis` is the same problem as it has been worked out here, in its
 * parts. Where there is none, or it is about something else, the whole sentence is the cause.
 */
export function faultOf({
  reason,
  message,
  diagnosis,
}: {
  reason: string;
  message: string;
  diagnosis?: Diagnosis | undefined;
}): Fault {
  const fix = [diagnosis?.fix, ...CONTROLLERS_FIXES].find((each) => each && message.endsWith(`; ${each}`));
  if (fix) return { reason, cause: message.slice(0, -`; ${fix}`.length), fix };
  return {
    reason,
    cause: message,
    fix:
      diagnosis?.fix ??
      USUAL_FIXES.get(reason) ??
      `correct what the cause names; docs/guides/troubleshooting.md explains ${reason}`,
  };
}
