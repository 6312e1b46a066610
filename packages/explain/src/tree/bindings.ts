import {
  BINDING_KINDS,
  BindingIndex,
  findWorkloads,
  isImmutable,
  resolveBinding,
  targetOf,
} from "@svcbind/core";
import { conditionOf, formatSelector, refOf, textAt, type KubeObject } from "@svcbind/kube";
import type { Entries } from "@svcbind/mapper-sdk";
import { bindingNameOf, namedRef, serviceOf } from "@svcbind/mapper-sdk/internal";
import { checkAddress } from "../checks/address.js";
import { annotationMistakes } from "../checks/annotation-mistakes.js";
import { bindingFault, contentFaults, noteRisk, restartFault, secretInUse } from "../checks/binding.js";
import { overridesOf } from "../checks/entries.js";
import { warnOfNextApply } from "../checks/next-apply.js";
import type { Inspection } from "../inspection.js";
import { podFaults } from "../pods/faults.js";
import { readBoundPods, tallyOf, type PodReading } from "../pods/tally.js";
import { podOf, requiredBy, unmetRequirement } from "../pods/template.js";
import { breaks, link, upstreamFirst, type ChainLink, type Fault } from "../report.js";
import { ServiceWalk } from "./services.js";

const MAX_HEALTHY_WORKLOADS_SHOWN = 10;

/** The status calls this Ready, since the core has done all that it can. */
function unmatchedSelector(binding: KubeObject): Fault | undefined {
  if (conditionOf(binding)?.reason !== "NoMatchingWorkloads") return undefined;
  const { kind, selector = {} } = targetOf(binding);
  const fix =
    kind === "Pod"
      ? "start its Pods, or correct the selector; if their owner has made none, see its events"
      : "create one, or correct the selector, which matches the workload's own labels and not its Pods'";
  const cause = `no ${kind} matches ${formatSelector(selector) || "its selector"}`;
  return { reason: "NoMatchingWorkloads", cause, fix };
}

async function warnOfAddresses(binding: KubeObject, entries: Entries, inspection: Inspection): Promise<void> {
  const text = (name: string): string => (entries.has(name) ? entries.bytes(name).toString().trim() : "");
  const listed = text("hosts").split(",").filter(Boolean);
  for (const address of listed.length > 0 ? listed : [text("host")]) {
    const [, host = "", port = text("port")] = /^([^:]+)(?::(\d+))?$/.exec(address.trim()) ?? [];
    // With neither a domain nor a port, an entry named host need not be an address at all.
    if (!host.includes(".") && !port) continue;
    const question = { namespace: binding.metadata.namespace ?? "", host, port };
    inspection.accept(binding, await checkAddress(question, inspection.reader));
  }
}

async function bindingLink(
  binding: KubeObject,
  workloads: KubeObject[],
  inspection: Inspection,
): Promise<ChainLink> {
  const self = link(namedRef(binding), "binding");
  self.directory = textAt(binding, "spec", "name") ?? binding.metadata.name;
  const resolved = await resolveBinding(binding, inspection.reader);
  const ofRestart = restartFault(resolved, inspection);
  breaks(
    self,
    (await bindingFault(resolved, workloads, inspection)) ?? unmatchedSelector(binding) ?? ofRestart,
  );
  for (const mistake of annotationMistakes(binding)) inspection.warn(binding, mistake);

  const service = serviceOf(binding);
  const offer = service && (await new ServiceWalk(inspection).visit(service, true));
  if (!offer) return self;
  self.links.push(offer.link);
  if (offer.link.secret) self.secret = offer.link.secret;
  const missing = upstreamFirst(offer.link).find(({ findings }) => findings[0]?.reason === "NotFound");
  if (missing) await noteRisk(workloads.map(refOf), missing, bindingNameOf(binding), inspection);
  if (!offer.entries) return self;

  const offered = offer.entries.names();
  const overrides = overridesOf(binding);
  self.entries = {
    all: [...new Set([...offered, ...overrides])].sort(),
    added: overrides.filter((name) => !offered.includes(name)),
    overridden: overrides.filter((name) => offered.includes(name)),
    dropped: [],
  };
  await warnOfAddresses(binding, offer.entries, inspection);
  return breaks(self, ...(await contentFaults(resolved, workloads, offered, inspection)));
}

/** Counts the workload's Pods on `self`, and gives how far each is with the binding. */
export async function countPods(
  self: ChainLink,
  workload: KubeObject,
  binding: KubeObject,
  inspection: Inspection,
): Promise<PodReading[]> {
  const used = await secretInUse(binding, inspection);
  const readings = await readBoundPods(workload, { binding, used }, inspection);
  const tally = used && tallyOf(readings);
  if (tally) self.pods = tally;
  return readings;
}

async function workloadLink(workload: KubeObject, inspection: Inspection): Promise<ChainLink> {
  const ofPods = requiredBy(workload).length > 0 ? await bindingsOf(podOf(workload), inspection) : undefined;
  if (!isImmutable(workload)) await warnOfNextApply(workload, inspection);
  return breaks(link(namedRef(workload), "workload"), ofPods && unmetRequirement(workload, ofPods));
}

function attachStalePods(self: ChainLink, workload: KubeObject, readings: readonly PodReading[]): void {
  for (const [pod, fault] of podFaults(workload, readings)) {
    if (pod === workload) breaks(self, fault);
    else if (!self.links.some(({ role, name }) => role === "pod" && name === pod.metadata.name))
      self.links.push(breaks(link(namedRef(pod), "pod"), fault));
  }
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
    const each = await workloadLink(workload, inspection);
    attachStalePods(each, workload, await countPods(each, workload, binding, inspection));
    if (
      each.findings.length > 0 ||
      each.pods?.rest.length ||
      each.links.length > 0 ||
      index < MAX_HEALTHY_WORKLOADS_SHOWN
    )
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
    const bindings = await inspection.list("bindings", kind, workload.metadata.namespace);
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
  attachStalePods(self, workload, await readBoundPods(workload, undefined, inspection));
  const links: ChainLink[] = [];
  for (const binding of [...bindings, ...ofPods]) {
    const targets = bindings.includes(binding) ? [workload] : await selectedBy(binding, inspection);
    const each = await bindingLink(binding, targets, inspection);
    attachStalePods(self, workload, await countPods(each, workload, binding, inspection));
    links.push(each);
  }
  self.links.unshift(...links);
  return self;
}
