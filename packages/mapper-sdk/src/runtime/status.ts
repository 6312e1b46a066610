import { UP_TO_DATE, upToDateFinding } from "@svcbind/conventions";
import { describeRef, textAt, withFindings } from "@svcbind/kube";
import type { StaleLink } from "@svcbind/conventions";
import type { Finding, KubeObject, NotReady } from "@svcbind/kube";
import { directoryOf } from "./output/directory.js";
import { ownEntries } from "../contract/entries.js";
import type { Evaluation } from "./evaluate.js";
import { AWAITING_GATE } from "./gate/decide.js";
import { revisionOf } from "./output/output.js";
import {
  annotationOf,
  bindingNameOf,
  GRANTS_ANNOTATION,
  INHERITED_ANNOTATION,
  namedRef,
} from "./output/provenance.js";
import { UPSTREAM_PENDING } from "./run/read-record.js";
import { entryNamesOf, ownStatusOf } from "../contract/schemas.js";

const isWait = ({ reason }: NotReady): boolean => reason === UPSTREAM_PENDING || reason === AWAITING_GATE;

function readiness(
  object: KubeObject,
  { problem, existing, forwarded, isPaused }: Evaluation,
): Omit<Finding, "type"> {
  if (problem) {
    const { reason, message } = problem;
    return { status: isWait(problem) ? "Unknown" : "False", reason, message };
  }
  const pause = isPaused ? ", and is paused" : "";
  if (existing) {
    const size = ownEntries(existing)?.names().length;
    const message = `Secret "${existing.metadata.name}" holds ${size} ${size === 1 ? "entry" : "entries"}${pause}`;
    return { status: "True", reason: "Mapped", message };
  }
  const source = forwarded ? ` of ${describeRef(forwarded.service)}` : "";
  const message = `forwards Secret "${forwarded?.secretName ?? bindingNameOf(object)}"${source}${pause}`;
  return { status: "True", reason: "Selected", message };
}

/** The link nearest to the source is the one to mend first. A pause upstream does not hide a fault here. */
function staleLink(
  object: KubeObject,
  { staleUpstream, problem, isRevoked, isPaused }: Evaluation,
): StaleLink | undefined {
  const self = namedRef(object);
  if (isRevoked)
    return staleUpstream?.state === "Revoked"
      ? staleUpstream
      : { ...self, state: "Revoked", reason: "Revoked" };
  if (staleUpstream && staleUpstream.state !== "Paused") return staleUpstream;
  const isBroken = problem && !isWait(problem) && problem.reason !== "Paused";
  if (isBroken) return { ...self, state: "LinkBroken", reason: problem.reason };
  return staleUpstream ?? (isPaused ? { ...self, state: "Paused", reason: "Paused" } : undefined);
}

function published(
  object: KubeObject,
  { problem, existing, forwarded }: Evaluation,
): { name?: string | undefined; [field: string]: unknown } {
  const last = (field: string): string | undefined => textAt(object, "status", field);
  const kept = {
    revision: last("revision"),
    revisionTime: last("revisionTime"),
    rotationTime: last("rotationTime"),
  };
  if (forwarded) {
    const { service: _, secretName, ...passedOn } = forwarded;
    return { name: secretName, ...passedOn };
  }
  if (existing) {
    const revision = revisionOf(existing);
    return {
      name: existing.metadata.name,
      ...(revision
        ? {
            revision: revision.token,
            revisionTime: revision.time,
            rotationTime: revision.rotationTime ?? revision.time,
          }
        : kept),
      entries: ownEntries(existing)?.names(),
      directory: directoryOf(existing),
      inheritedFrom: annotationOf(existing, INHERITED_ANNOTATION),
    };
  }
  // A stranger's Secret under our name must not be passed on as our output. The time still shows that there was one.
  if (problem?.reason === "SecretConflict") return { revisionTime: kept.revisionTime };
  return {
    name: bindingNameOf(object),
    ...kept,
    entries: entryNamesOf(object),
    variables: entryNamesOf(object, "variables"),
    directory: last("directory"),
    inheritedFrom: last("inheritedFrom"),
  };
}

/** A mapper's own fields describe its output, so they stay while the last good one does. */
function ownFields(object: KubeObject, { reported, output, problem, isRevoked }: Evaluation): object {
  if (reported || isRevoked) return reported ?? {};
  return (!problem && output?.reported) || ownStatusOf(object);
}

/** The whole status. `evaluation.existing` must be the output Secret as it stands after any write. */
export function mapperStatus(object: KubeObject, evaluation: Evaluation, now: Date): Record<string, unknown> {
  const { name, ...rest } = published(object, evaluation);
  const ready = { type: "Ready", ...readiness(object, evaluation) };
  const link = staleLink(object, evaluation);
  const upToDate =
    !link && ready.status === "Unknown" ? { ...ready, type: UP_TO_DATE } : upToDateFinding(link);
  const fields = Object.entries({
    ...ownFields(object, evaluation),
    ...(evaluation.isImport &&
      evaluation.existing && { grantRecord: annotationOf(evaluation.existing, GRANTS_ANNOTATION) }),
    observedGeneration: object.metadata.generation,
    conditions: withFindings(object, [ready, upToDate], now),
    binding: name && { name },
    ...rest,
    inputs: evaluation.inputs.length > 0 ? evaluation.inputs : undefined,
    upstream: evaluation.upstream.length > 0 ? evaluation.upstream : undefined,
    staleLink: link,
  });
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
}
