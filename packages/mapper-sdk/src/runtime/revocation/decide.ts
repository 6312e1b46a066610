// The one exception to "the last good Secret stays": what was made from withdrawn entries must go.
import { describeRef, NotReady } from "@svcbind/kube";
import type { Diagnosis, ObjectRef } from "@svcbind/kube";
import type { GrantAnswer } from "../../contract/built-in.js";
import type { Output } from "../output/output.js";
import { GRANTS_ANNOTATION, REVOKED_ANNOTATION } from "../output/provenance.js";
import { UPSTREAM_PENDING } from "../run/read-record.js";
import { formatGrants, REVOKED, type Epochs, type GrantRecord } from "./grants.js";

/** What has happened at the roots since some epochs. */
export type Withdrawal = { extent: "some" } | { extent: "all"; diagnosis: Diagnosis };

/** What is known of the present output before the mapper runs. */
export interface Holding {
  output: Output | undefined;
  /** There is an output, or there has been one. */
  hasHadOutput: boolean;
  record: GrantRecord;
  behind: Withdrawal | undefined;
  /** Set for an import. */
  root: Root | undefined;
}

export interface Root {
  /** Its key among the epochs. */
  key: string;
  /** The entries that it holds, or that mappers downstream may still hold. */
  lent: readonly string[];
  /** Undefined while that cannot be known. */
  grant: GrantAnswer | undefined;
  /** Its spec names another lender, so a fresh output gives up the grant under which the present one was made. */
  isMoved: boolean;
}

/** What the mapper gave, and what that was made from. */
export interface Fresh extends Pick<OutputDecision, "output" | "problem"> {
  epochs: Epochs;
  behind: Withdrawal | undefined;
}

/** What to write, and what to report. With no output, the last good Secret stays. */
export interface OutputDecision {
  output?: Output | undefined;
  problem?: NotReady | undefined;
  isRevoked?: boolean;
}

const MOST_DROPPED_NAMES = 128;
const GRANT_ENDED = {
  cause: "the grant has ended, so the Secret was emptied",
  fix: "ask the owner of the BindingExport to grant it again",
};

export function emptiedUpstream(input: ObjectRef, namespace: string): Diagnosis {
  const named = input.namespace === namespace ? describeRef(input) : "the shared service";
  return {
    cause: `a grant has ended, and ${named} was emptied`,
    fix: "see the UpToDate condition for where that began",
  };
}

const wasEmptied = ({ output }: Holding): boolean => output?.notes[REVOKED_ANNOTATION] !== undefined;

/** The entries that a root has handed out, and that its grant has ceased to allow. */
function withdrawnNames({ root }: Holding): string[] {
  const allowed = root?.grant === "ended" ? [] : root?.grant?.entries;
  return root && allowed ? root.lent.filter((name) => !allowed.includes(name)) : [];
}

/** Something that the present output was made from has been withdrawn, so a pause must give way. */
export function isDue(holding: Holding): boolean {
  return holding.root?.grant === "ended" || holding.behind !== undefined || wasEmptied(holding);
}

/** Entries must go, even from a Secret that somebody has made immutable. */
export function withdraws(holding: Holding): boolean {
  return isDue(holding) || withdrawnNames(holding).length > 0;
}

/** The output with its record. A root's epoch grows by the clock, so that it outgrows that of a Secret which is lost. */
function recorded(
  holding: Holding,
  output: Output,
  epochs: Epochs,
  isWithdrawal: boolean,
  clock: number,
): Output {
  const { root } = holding;
  const record: GrantRecord = { epochs };
  if (root) {
    const withdrawn = new Set(withdrawnNames(holding));
    const { [root.key]: epoch = clock, ...borrowed } = holding.record.epochs;
    // Mappers downstream know the lender's own roots only by this epoch, so it must answer for any that it lets go of.
    const losesSight = Object.entries(borrowed).some(([key, known]) => (epochs[key] ?? Infinity) > known);
    const next = isWithdrawal || losesSight || withdrawn.size > 0 ? Math.max(clock, epoch + 1) : epoch;
    const dropped = isWithdrawal
      ? []
      : root.lent.filter((name) => !output.entries.has(name) && !withdrawn.has(name));
    record.epochs = { ...epochs, [root.key]: next };
    record.dropped = dropped.slice(0, MOST_DROPPED_NAMES).sort();
  }
  return { ...output, notes: { ...output.notes, [GRANTS_ANNOTATION]: formatGrants(record) } };
}

function revoke(holding: Holding, diagnosis: Diagnosis, clock: number): OutputDecision {
  const problem = new NotReady(REVOKED, diagnosis);
  if (!holding.hasHadOutput) return { problem, isRevoked: true };
  const empty = { entries: new Map(), notes: { ...holding.output?.notes, [REVOKED_ANNOTATION]: "true" } };
  return { problem, isRevoked: true, output: recorded(holding, empty, {}, !wasEmptied(holding), clock) };
}

/** Decides between the fresh output, the present one, a part of that, and nothing. */
export function decideRevocation(
  holding: Holding,
  fresh: Fresh,
  isPaused: boolean,
  clock: number,
): OutputDecision {
  const { output: held, behind, root } = holding;
  const { output, problem } = fresh;
  if (fresh.behind?.extent === "all") return revoke(holding, fresh.behind.diagnosis, clock);

  // Until the mappers in between have caught up, the fresh output is no cleaner than the one that is held.
  const isCleaner = root?.grant === "ended" || (behind !== undefined && !fresh.behind);
  if (output && (!isPaused || isCleaner || wasEmptied(holding)))
    return { output: recorded(holding, output, fresh.epochs, isCleaner || root?.isMoved === true, clock) };

  if (root?.grant === "ended") return revoke(holding, GRANT_ENDED, clock);
  if (behind?.extent === "all") return revoke(holding, behind.diagnosis, clock);
  const isStillEmpty = wasEmptied(holding) && !root;
  if (problem && (isStillEmpty || (behind && problem.reason !== UPSTREAM_PENDING))) {
    const { cause, fix } = problem.diagnosis;
    const why = `shared entries were withdrawn, so the Secret is empty until it can be made again: ${cause}`;
    return revoke(holding, { cause: why, fix }, clock);
  }

  const withdrawn = withdrawnNames(holding);
  if (withdrawn.length === 0) return { problem, output: isPaused ? held : undefined };
  if (!held) return revoke(holding, problem?.diagnosis ?? GRANT_ENDED, clock);
  const entries = new Map([...held.entries].filter(([name]) => !withdrawn.includes(name)));
  return { problem, output: recorded(holding, { ...held, entries }, holding.record.epochs, false, clock) };
}
