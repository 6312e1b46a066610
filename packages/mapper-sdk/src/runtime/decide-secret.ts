import type { KubeObject, NotReady, Reader } from "@svcbind/kube";
import type { Mapper, SecretMapper } from "../contract/mapper.js";
import { attempt } from "./attempt.js";
import { findBlanked, withCredentialInputs } from "./output/blanks.js";
import { inCustody } from "./output/custody.js";
import { formatMemo, isStateful } from "./output/memo.js";
import { checkWritable, isOutputOf, notOurs, revisionOf } from "./output/output.js";
import { annotationOf, MEMO_ANNOTATION, outputRef } from "./output/provenance.js";
import { isPaused, nothingToHold } from "./pause.js";
import { decideRevocation, isDue, withdraws, type OutputDecision } from "./revocation/decide.js";
import { RevocationObserver } from "./revocation/observe.js";
import { MapRun, type EvaluationScope } from "./run/map-run.js";

export interface SecretOptions {
  mappers: readonly Mapper[];
  isPreview: boolean;
  now: Date;
  /** Reads past the cache. Default: the reader itself. */
  live?: Reader;
  /** The output as this process last knew it to be right. */
  lastInPlace?: KubeObject | undefined;
  /** A stateful mapper's Secret that was restored, and that the garbage collector took at once. */
  collected?: KubeObject | undefined;
  /** What has been offered to the gate. */
  candidate?: KubeObject | undefined;
}

export interface SecretDecision extends OutputDecision {
  /** The mapper's present output Secret. */
  existing?: KubeObject | undefined;
  /** The output takes something away that a grant has ceased to allow, so nothing may hold it up. */
  withdraws?: boolean;
  /** What a stateful mapper remembered before it failed. */
  memo?: string | undefined;
  /** When to decide again, even in a pause. */
  recheckAt?: Date | undefined;
}

/** What counts as the present output. Memory stands in for a Secret that was damaged and cannot be made again. */
function heldOutput(
  mapper: SecretMapper,
  object: KubeObject,
  existing: KubeObject | undefined,
  last: KubeObject | undefined,
): KubeObject | undefined {
  if (!last) return existing;
  if (!isStateful(mapper))
    return existing ?? (isPaused(object) || mapper.role === "import" ? last : undefined);
  // Another revision, or another memo on the resource, means that another leader has written since.
  const isStillOurs = existing
    ? [undefined, revisionOf(last)?.token].includes(revisionOf(existing)?.token)
    : [undefined, annotationOf(last, MEMO_ANNOTATION)].includes(annotationOf(object, MEMO_ANNOTATION));
  return isStillOurs ? last : existing;
}

/** Runs a mapper that writes a Secret, and decides what that Secret should hold. */
export async function decideSecret(
  mapper: SecretMapper,
  scope: EvaluationScope,
  reader: Reader,
  chainFault: () => Promise<NotReady | undefined>,
  { mappers, isPreview, now, live = reader, lastInPlace, collected, candidate }: SecretOptions,
): Promise<SecretDecision> {
  const { object, record } = scope;
  const { value: existing, problem: unreadable } = await attempt(() => reader.get(outputRef(object)));
  if (unreadable) return { problem: unreadable };
  if (existing && !isOutputOf(object, existing))
    return { problem: notOurs(existing, isStateful(mapper) ? object : undefined) };

  const held = heldOutput(mapper, object, existing, lastInPlace) ?? collected;
  const observer = new RevocationObserver(mapper, object, held, { reader, live, isPreview, now });
  const holding = await observer.holding();
  const isFrozen = isPaused(object) || object.metadata.deletionTimestamp !== undefined;
  const run = new MapRun(mapper, scope, {
    // A mapper that fetches a token must find the one that it has offered, or it would fetch another on each pass.
    held:
      candidate && held && mapper.role === "service" && !mapper.durableMemo && !isDue(holding)
        ? candidate
        : held,
    isTainted: holding.behind !== undefined && !holding.root,
    isPreview: isPreview || (isFrozen && !isDue(holding)),
    mappers,
  });
  const ran = await attempt(() => run.output());
  // A Secret that has been deleted protects nothing, which is how a person lets an empty password through.
  const blanked = ran.value && existing && findBlanked(lastInPlace ?? existing, ran.value, record.secrets);
  const problem =
    (await chainFault()) ?? ran.problem ?? blanked ?? (isFrozen && !held ? nothingToHold() : undefined);

  // An import's record would name what the owner has kept at home.
  const mapped = problem
    ? undefined
    : ran.value && withCredentialInputs(ran.value, holding.root ? [] : record.secrets);
  const fresh = await observer.fresh({ problem, output: mapped }, record, holding);
  let decision = decideRevocation(holding, fresh, isFrozen, isPreview ? 0 : now.getTime());
  const { output } = decision;
  const isWithdrawal = withdraws(holding) || decision.isRevoked === true;
  if (existing && output && !decision.problem && !isWithdrawal) {
    const refusal = await attempt(async () => checkWritable(object, output, existing));
    if (refusal.problem) decision = refusal;
  }
  const decided = { ...decision, existing, withdraws: isWithdrawal, recheckAt: observer.recheckAt };
  if (!isStateful(mapper)) return decided;
  const memo = ran.problem && run.remembered && formatMemo(run.remembered);
  return { ...decided, memo, output: inCustody(mapper, object, decision.output, held, memo) };
}
