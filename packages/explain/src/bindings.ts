import {
  BINDING_KINDS,
  BindingIndex,
  bindingKey,
  findWorkloads,
  planWorkload,
  targetOf,
} from "@svcbind/core";
import { describeRef, fieldAt, textAt, type KubeObject } from "@svcbind/kube";
import { asNamedRef, namedRef } from "@svcbind/mapper-sdk";
import { didYouMean } from "@svcbind/hints";
import type { Inspection } from "./inspection.js";
import { findStalePods } from "./pods.js";
import { breaks, link, type Finding, type Link } from "./report.js";
import { ServiceWalk } from "./services.js";

const MAX_HEALTHY_WORKLOADS_SHOWN = 10;

/** The core never reads the Secret, so it cannot know these. */
function checkEntries(binding: KubeObject, self: Link, offered: string[]): void {
  const overrides = ["type", "provider"].filter((field) => textAt(binding, "spec", field));
  const all = [...new Set([...offered, ...overrides])].sort();
  const added = overrides.filter((name) => !offered.includes(name));
  self.entries = { all, added, overridden: overrides.filter((name) => offered.includes(name)), dropped: [] };

  for (const variable of [fieldAt(binding, "spec", "env") ?? []].flat()) {
    const key = textAt(variable, "key") ?? "";
    if (all.includes(key)) continue;
    const cause = `the variable ${textAt(variable, "name")} reads the entry "${key}", which the Secret lacks, so Pods cannot start`;
    breaks(self, {
      reason: "EnvKeyMissing",
      cause,
      fix: `correct spec.env, or map that entry${didYouMean(key, all)}`,
    });
  }
  if (!all.includes("type")) {
    const cause = "the binding has no type entry, so applications ignore it or fail to start";
    breaks(self, { reason: "TypeMissing", cause, fix: "set spec.type, or put a TypeProvider in the chain" });
  }
}

async function findDrift(
  binding: KubeObject,
  workloads: KubeObject[],
  inspection: Inspection,
): Promise<Finding | undefined> {
  for (const workload of workloads) {
    const options = { keep: () => true, mappingsMayBeForbidden: true };
    const { patch, outcomes } = await planWorkload(workload, [binding], inspection.reader, options);
    if (patch.length === 0 || outcomes.get(bindingKey(binding))?.problem) continue;
    return inspection.notRunning(
      binding,
      `${describeRef(namedRef(workload))} is not bound as this binding asks`,
    );
  }
  return undefined;
}

async function bindingLink(
  binding: KubeObject,
  workloads: KubeObject[],
  inspection: Inspection,
): Promise<Link> {
  const self = link(namedRef(binding), "binding");
  self.directory = textAt(binding, "spec", "name") ?? binding.metadata.name;
  const finding = inspection.statusFinding(binding) ?? (await findDrift(binding, workloads, inspection));
  if (finding) breaks(self, finding);

  const service = asNamedRef(fieldAt(binding, "spec", "service"));
  const offer = service && (await new ServiceWalk(inspection).visit(service, true));
  if (offer) self.links.push(offer.link);
  if (offer?.link.secret) self.secret = offer.link.secret;
  if (offer?.entries) checkEntries(binding, self, offer.entries.names());
  return self;
}

/** A binding, with its chain and its workloads below it. */
export async function explainBinding(binding: KubeObject, inspection: Inspection): Promise<Link> {
  const { name, ...target } = targetOf(binding);
  const named = name === undefined ? undefined : link({ ...target, name }, "workload");
  const workloads = named
    ? [(await inspection.load(named)) ?? []].flat()
    : ((await inspection.attempt("the workloads", () => findWorkloads(binding, inspection.reader))) ?? []);

  const self = await bindingLink(binding, workloads, inspection);
  if (named && workloads.length === 0) self.links.push(named);
  for (const [index, workload] of workloads.entries()) {
    const links = await findStalePods(workload, inspection, bindingKey(binding));
    if (links.length === 0 && index >= MAX_HEALTHY_WORKLOADS_SHOWN) continue;
    self.links.push({ ...link(namedRef(workload), "workload"), links });
  }
  return self;
}

/** The bindings that name or select a workload. Undefined if the caller may not list them. */
export async function bindingsOf(
  workload: KubeObject,
  inspection: Inspection,
): Promise<KubeObject[] | undefined> {
  const index = new BindingIndex();
  const notesBefore = inspection.unseen.size;
  for (const kind of BINDING_KINDS) {
    for (const binding of (await inspection.list("bindings", kind)) ?? []) index.set(binding);
  }
  const bindings = [...index.targeting(workload)];
  return bindings.length === 0 && inspection.unseen.size > notesBefore ? undefined : bindings;
}

/** A workload, with its bindings and its outdated Pods below it. */
export async function explainWorkload(
  workload: KubeObject,
  bindings: KubeObject[],
  inspection: Inspection,
): Promise<Link> {
  const self = link(namedRef(workload), "workload");
  for (const binding of bindings) self.links.push(await bindingLink(binding, [workload], inspection));
  self.links.push(...(await findStalePods(workload, inspection)));
  return self;
}
