import { upToDateFinding } from "@svcbind/conventions";
import { compareText, describeRef, textAt, withFindings, type Condition, type Finding } from "@svcbind/kube";
import { isProblem, problemOf, type Problem } from "../problem.js";
import { adoption, hasRotatedSinceAdoption, REVISION_ADOPTED } from "./adopted-revision.js";
import type { BindingOutcome } from "./outcome.js";
import { isImmutable } from "./plan.js";
import type { ResolvedBinding } from "./resolve.js";
import { targetOf } from "./target.js";

export interface BindingStatus {
  observedGeneration?: number;
  conditions: Condition[];
  binding?: { name: string };
}

const RESTART = "RestartOnChange";
/** Ours that may no longer apply, and those of implementations that had the binding before. */
const TRANSIENT_TYPES = [RESTART, "WorkloadProjected", "CollectionReady", "InjectionReady"];
const MAX_NAMED_FAILURES = 3;
const MAX_FAILURES_LENGTH = 900;

export const WORKLOAD_NOT_FOUND: BindingOutcome = {
  problem: problemOf("WorkloadNotFound", "it does not exist", "create it, or correct the binding"),
};

const failed = (type: string, { reason, message }: Problem): Finding => ({
  type,
  status: "False",
  reason,
  message,
});
const holds = (type: string, reason: string, message: string): Finding => ({
  type,
  status: "True",
  reason,
  message,
});

/** It gives no count, or each new workload would cost a write. */
function aggregate(kind: string, outcomes: ReadonlyMap<string, BindingOutcome>): Problem | undefined {
  const failures = [...outcomes]
    .flatMap(([name, { problem }]) => (problem ? [{ name, ...problem }] : []))
    .sort((a, b) => compareText(a.name, b.name));
  const parts: string[] = [];
  for (const { name, message } of failures.slice(0, MAX_NAMED_FAILURES)) {
    const part = `${describeRef({ kind, name })}: ${message}`;
    if (parts.length > 0 && parts.join().length + part.length > MAX_FAILURES_LENGTH) break;
    parts.push(part);
  }
  if (failures.length > parts.length) parts.push("More workloads fail too");
  return failures[0] && { reason: failures[0].reason, message: parts.join(". ") };
}

function serviceFinding({ service }: ResolvedBinding): Finding {
  const type = "ServiceAvailable";
  if (!service) return failed(type, { reason: "InvalidSpec", message: "spec.service is incomplete" });
  return isProblem(service)
    ? failed(type, service)
    : holds(type, "Resolved", `the binding Secret is "${service.secret}"`);
}

function freshnessFinding({ binding, service }: ResolvedBinding): Finding {
  if (service && !isProblem(service)) return upToDateFinding(service.staleLink);
  const [apiVersion = "", kind = "", name = ""] = ["apiVersion", "kind", "name"].map((field) =>
    textAt(binding, "spec", "service", field),
  );
  const { type, status, reason } = upToDateFinding({
    apiVersion,
    kind,
    name,
    state: "LinkBroken",
    reason: "",
  });
  const message = `${describeRef({ kind, name })} is not available (${service?.reason ?? "InvalidSpec"}), so the credentials may be stale; see the ServiceAvailable condition`;
  return { type, status, reason, message };
}

function restartFinding(
  resolved: ResolvedBinding,
  outcomes: ReadonlyMap<string, BindingOutcome>,
): Finding | undefined {
  const { binding, service, restartsOnChange } = resolved;
  if (!restartsOnChange || !service || isProblem(service)) return undefined;
  if (service.revision === undefined) {
    const [kind = "", name = ""] = ["kind", "name"].map((field) => textAt(binding, "spec", "service", field));
    const message = `${describeRef({ kind, name })} publishes no status.revision, so a change restarts nothing; bind it through a mapper`;
    return failed(RESTART, { reason: "NoRevision", message });
  }
  if (isImmutable(targetOf(binding)) || [...outcomes.values()].some(({ cannotRestart }) => cannotRestart)) {
    const { kind } = targetOf(binding);
    const cause = isImmutable(targetOf(binding))
      ? `a ${kind} cannot be changed once it exists`
      : "a bare PodSpec has no annotations to carry the revision";
    const message = `${cause}, so a change restarts nothing`;
    return failed(RESTART, { reason: "RestartUnsupported", message });
  }
  return holds(
    RESTART,
    "RevisionTracked",
    "the workload rolls out when the service's status.revision changes",
  );
}

/** The adopted revision is kept until every workload has one of its own. */
function adoptionOf(
  { binding, service, request }: ResolvedBinding,
  outcomes: ReadonlyMap<string, BindingOutcome>,
): Finding | "keep" | "drop" {
  if (isProblem(request) || !service || isProblem(service) || service.revision === undefined) return "keep";
  const all = [...outcomes.values()];
  const isAwaited = all.some(({ awaitsRotation }) => awaitsRotation);
  if (isAwaited && !hasRotatedSinceAdoption(binding, service)) return adoption(service);
  return isAwaited || all.some(({ problem }) => problem) ? "keep" : "drop";
}

function readyFinding(
  { binding, request }: ResolvedBinding,
  outcomes: ReadonlyMap<string, BindingOutcome>,
): Finding {
  if (isProblem(request)) return failed("Ready", request);
  const { kind, name } = targetOf(binding);
  const problem = aggregate(kind, outcomes);
  if (problem) return failed("Ready", problem);
  if (outcomes.size === 0)
    return holds("Ready", "NoMatchingWorkloads", `no ${kind} matches the selector yet`);
  const where = name ? describeRef({ kind, name }) : `every ${kind} that matches the selector`;
  const [remark] = [...outcomes.values()].flatMap((outcome) => outcome.remark ?? []).sort();
  const done = `Secret "${request.projection.secret}" is projected into ${where}`;
  return holds("Ready", "Projected", remark ? `${done}, but ${remark}` : done);
}

/** `outcomes` has one for each workload that the binding names or selects, by the workload's name. */
export function bindingStatus(
  resolved: ResolvedBinding,
  outcomes: ReadonlyMap<string, BindingOutcome>,
  now: Date,
): BindingStatus {
  const { binding, service, request } = resolved;
  const ready = readyFinding(resolved, outcomes);
  const restart = restartFinding(resolved, outcomes);
  if (ready.status === "True" && restart?.status === "False") ready.message += `; ${restart.message}`;
  const adopted = adoptionOf(resolved, outcomes);
  const findings = [
    ready,
    serviceFinding(resolved),
    ...(restart ? [restart] : []),
    freshnessFinding(resolved),
    ...(typeof adopted === "string" ? [] : [adopted]),
  ];
  const outdated = adopted === "drop" ? [...TRANSIENT_TYPES, REVISION_ADOPTED] : TRANSIENT_TYPES;
  const conditions = withFindings(binding, findings, now).filter(
    ({ type }, index) => index < findings.length || !outdated.includes(type),
  );

  // While nothing new can be projected, the last Secret stays in the workload, and so in the status.
  const resolvedSecret = service && !isProblem(service) ? service.secret : undefined;
  const lastSecret = textAt(binding, "status", "binding", "name");
  const secret = isProblem(request) ? (lastSecret ?? resolvedSecret) : resolvedSecret;
  const { generation } = binding.metadata;
  return {
    ...(generation !== undefined && { observedGeneration: generation }),
    conditions,
    ...(secret && { binding: { name: secret } }),
  };
}
