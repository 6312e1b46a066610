import {
  BINDING_KINDS,
  BindingIndex,
  bindingKey,
  findWorkloads,
  isImmutable,
  isProblem,
} from "@svcbind/core";
import { planWorkload, resolveBinding, targetOf, type Problem, type ResolvedBinding } from "@svcbind/core";
import { conditionOf, describeRef, fieldAt, formatSelector, textAt, type KubeObject } from "@svcbind/kube";
import { asNamedRef, namedRef } from "@svcbind/mapper-sdk/internal";
import { annotationMistakes } from "./annotation-mistakes.js";
import { checkEntries, overridesOf, rotationWarning } from "./entry-checks.js";
import type { Inspection } from "./inspection.js";
import { warnOfNextApply } from "./next-apply.js";
import { findStalePods, podOf, requiredBy, unmetRequirement } from "./pods.js";
import { breaks, link, type Fault, type ChainLink } from "./report.js";
import { ServiceWalk } from "./services.js";

const MAX_HEALTHY_WORKLOADS_SHOWN = 10;

/** Plans each workload again, for the problems in their parts and for a workload that the core has not reached. */
async function replan(
  resolved: ResolvedBinding,
  workloads: KubeObject[],
  inspection: Inspection,
): Promise<{ problems: Problem[]; unbound: KubeObject | undefined }> {
  const { binding, request, key } = resolved;
  const problems = isProblem(request) ? [request] : [];
  let unbound: KubeObject | undefined;
  for (const workload of workloads) {
    const options = { keep: () => true, mappingsMayBeForbidden: true };
    const { patch, outcomes } = await planWorkload(workload, [binding], inspection.reader, options);
    const problem = outcomes.get(key)?.problem;
    if (problem) problems.push(problem);
    else if (patch.length > 0) unbound ??= workload;
  }
  return { problems, unbound };
}

/** The status calls these Ready, since the core has done all that it can. */
function unmetWish(binding: KubeObject): Fault | undefined {
  const { kind, selector = {} } = targetOf(binding);
  if (conditionOf(binding)?.reason === "NoMatchingWorkloads") {
    const fix =
      kind === "Pod"
        ? "start its Pods, or correct the selector; if their owner has made none, see its events"
        : "create one, or correct the selector, which matches the workload's own labels and not its Pods'";
    return {
      reason: "NoMatchingWorkloads",
      cause: `no ${kind} matches ${formatSelector(selector) || "its selector"}`,
      fix,
    };
  }
  const restart = conditionOf(binding, "RestartOnChange");
  if (restart?.status !== "False") return undefined;
  return {
    reason: restart.reason,
    cause: restart.message,
    fix: "mend that, or remove the annotation restart-on-change",
  };
}

async function bindingLink(
  binding: KubeObject,
  workloads: KubeObject[],
  inspection: Inspection,
): Promise<ChainLink> {
  const self = link(namedRef(binding), "binding");
  self.directory = textAt(binding, "spec", "name") ?? binding.metadata.name;
  const resolved = await resolveBinding(binding, inspection.reader);
  const { problems, unbound } = await replan(resolved, workloads, inspection);
  const diagnosis = problems.find(({ reason }) => reason === conditionOf(binding)?.reason)?.diagnosis;
  const drift =
    unbound &&
    inspection.notRunning(binding, `${describeRef(namedRef(unbound))} is not bound as this binding asks`);
  const finding = inspection.statusFault(binding, diagnosis) ?? drift ?? unmetWish(binding);
  if (finding) breaks(self, finding);
  const warning = rotationWarning(resolved);
  for (const each of [...annotationMistakes(binding), ...(warning ? [warning] : [])])
    inspection.warn(binding, each);

  const service = asNamedRef(fieldAt(binding, "spec", "service"));
  const offer = service && (await new ServiceWalk(inspection).visit(service, true));
  if (offer) self.links.push(offer.link);
  if (offer?.link.secret) self.secret = offer.link.secret;
  const offered = offer?.entries?.names();
  if (!offered) return self;

  const overrides = overridesOf(binding);
  self.entries = {
    all: [...new Set([...offered, ...overrides])].sort(),
    added: overrides.filter((name) => !offered.includes(name)),
    overridden: overrides.filter((name) => offered.includes(name)),
    dropped: [],
  };
  for (const each of checkEntries(resolved, offered)) breaks(self, each);
  return self;
}

/** With `onlyFor`, only the Pods that lack that binding count. */
async function workloadLink(
  workload: KubeObject,
  inspection: Inspection,
  onlyFor?: string,
): Promise<ChainLink> {
  const self = link(namedRef(workload), "workload");
  const ofPods = requiredBy(workload).length > 0 ? await bindingsOf(podOf(workload), inspection) : undefined;
  const unmet = ofPods && unmetRequirement(workload, ofPods);
  if (unmet) breaks(self, unmet);
  if (!isImmutable(workload)) await warnOfNextApply(workload, inspection);
  self.links = await findStalePods(workload, inspection, onlyFor);
  return self;
}

/** A binding, with its chain and its workloads below it. */
export async function explainBinding(binding: KubeObject, inspection: Inspection): Promise<ChainLink> {
  const { name, ...target } = targetOf(binding);
  const named = name === undefined ? undefined : link({ ...target, name }, "workload");
  const workloads = named
    ? [(await inspection.load(named)) ?? []].flat()
    : await selectedBy(binding, inspection);

  const self = await bindingLink(binding, workloads, inspection);
  if (named && workloads.length === 0) self.links.push(named);
  for (const [index, workload] of workloads.entries()) {
    const each = await workloadLink(workload, inspection, bindingKey(binding));
    if (each.links.length + each.findings.length > 0 || index < MAX_HEALTHY_WORKLOADS_SHOWN)
      self.links.push(each);
  }
  return self;
}

async function selectedBy(binding: KubeObject, inspection: Inspection): Promise<KubeObject[]> {
  return (await inspection.attempt("the workloads", () => findWorkloads(binding, inspection.reader))) ?? [];
}

/** The bindings that name or select a workload. Undefined if the caller may not list them. */
export async function bindingsOf(
  workload: KubeObject | undefined,
  inspection: Inspection,
): Promise<KubeObject[] | undefined> {
  if (!workload) return [];
  const index = new BindingIndex();
  let isComplete = true;
  for (const kind of BINDING_KINDS) {
    const bindings = await inspection.list("bindings", kind);
    isComplete &&= bindings !== undefined;
    for (const binding of bindings ?? []) index.set(binding);
  }
  const bindings = index.targeting(workload);
  return bindings.length === 0 && !isComplete ? undefined : bindings;
}

/** A workload, with its bindings, those of its Pods, and its outdated Pods below it. Undefined if it has none. */
export async function explainWorkload(
  workload: KubeObject,
  bindings: KubeObject[],
  inspection: Inspection,
): Promise<ChainLink | undefined> {
  const ofPods = (await bindingsOf(podOf(workload), inspection)) ?? [];
  if (bindings.length + ofPods.length === 0 && !unmetRequirement(workload, [])) return undefined;
  const self = await workloadLink(workload, inspection);
  const links: ChainLink[] = [];
  for (const binding of bindings) links.push(await bindingLink(binding, [workload], inspection));
  for (const binding of ofPods)
    links.push(await bindingLink(binding, await selectedBy(binding, inspection), inspection));
  self.links.unshift(...links);
  return self;
}
