import * as z from "zod";
import type { BindingReport } from "../report.js";

/** The mapper reads `hold`, `until` and `message`. The rest lets a restarted gate keep to its backoff. */
export const verdictSchema = z.object({
  hold: z.boolean(),
  /** A hold lapses unless it is renewed, so a gate that is down, or cannot reach the server, holds nothing. */
  until: z.iso.datetime().optional(),
  /** It goes into a status, so it has no address or account in it. */
  message: z.string(),
  /** The change passed, though no login with it succeeded or was rejected. */
  unchecked: z.boolean().optional(),
  refusals: z.int().default(0),
  /** Refusals since the account last logged in, which is what servers lock an account by. */
  inARow: z.int().default(0),
  nextTry: z.iso.datetime().optional(),
});

export type Verdict = z.output<typeof verdictSchema>;

export interface Trial {
  logInWithNew(): Promise<BindingReport>;
  logInWithOld(): Promise<BindingReport>;
  now(): number;
}

const BACKOFF_SECONDS = [15, 60, 300, 900, 3600];
const UNREACHED_RETRY_SECONDS = 15;
const MOST_IN_A_ROW = 2;
const HOLD_SECONDS = 120;
// Each renewal is a write that wakes the mapper.
const RENEW_AFTER_SECONDS = 30;

const after = (now: number, seconds: number): string => new Date(now + seconds * 1000).toISOString();
const pass = (message: string): Verdict => ({ hold: false, message, refusals: 0, inARow: 0 });
const hasLoggedIn = ({ passed }: BindingReport): boolean => passed.includes("login");

function passUnchecked({ failure }: BindingReport): Verdict {
  const why = failure ? `failed at the stage "${failure.stage}"` : "cannot log in to this service";
  return { ...pass(`the change passed unchecked, since the gate ${why}`), unchecked: true };
}

function isSameAccount(a: BindingReport, b: BindingReport): boolean {
  return a.account === b.account && a.host === b.host && a.port === b.port;
}

/**
 * The next verdict on a change that is new or held. While it is held, the old credentials are tried each time.
 * That costs no failed login, clears the server's count of failures, and shows when the server has moved on.
 */
export async function judge(held: Verdict | undefined, trial: Trial): Promise<Verdict> {
  const isDue = !held || (held.nextTry !== undefined && Date.parse(held.nextTry) <= trial.now());
  const fresh = isDue ? await trial.logInWithNew() : undefined;
  if (fresh && !fresh.failure?.rejected) {
    if (hasLoggedIn(fresh)) return pass("the server accepts the new credentials");
    return held ? { ...held, nextTry: after(trial.now(), UNREACHED_RETRY_SECONDS) } : passUnchecked(fresh);
  }

  const old = await trial.logInWithOld();
  if (old.failure?.rejected) return pass("the server rejects the old credentials");
  const now = trial.now();
  const until = after(now, HOLD_SECONDS);
  if (held && !fresh) {
    const isAging = Date.parse(until) - Date.parse(held.until ?? "") >= RENEW_AFTER_SECONDS * 1000;
    return hasLoggedIn(old) && isAging ? { ...held, until } : held;
  }

  const refusals = (held?.refusals ?? 0) + 1;
  const inARow = fresh && hasLoggedIn(old) && isSameAccount(fresh, old) ? 0 : (held?.inARow ?? 0) + 1;
  const cause = `the gate holds the new entries: ${fresh?.failure?.cause}`;
  const verdict = { hold: true, until, refusals, inARow };
  if (inARow >= MOST_IN_A_ROW) {
    const fix =
      "correct the source, or mend the server and delete the candidate Secret to have them tried again";
    return { ...verdict, message: `${cause}, and a further try could lock the account; ${fix}` };
  }
  const wait = BACKOFF_SECONDS[Math.min(refusals, BACKOFF_SECONDS.length) - 1] ?? 0;
  return { ...verdict, message: `${cause}; ${fresh?.failure?.fix}`, nextTry: after(now, wait) };
}
