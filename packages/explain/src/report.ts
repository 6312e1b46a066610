import type { ObjectRef } from "@svcbind/kube";

/** Something wrong with one link. It never holds a Secret's value. */
export interface Fault {
  reason: string;
  cause: string;
  fix: string;
}

/** Why a Pod is not known to hold the present revision. */
export type PodLag = "OldTemplate" | "OldRevision" | "AwaitingKubelet" | "Presumed" | "Unknown";

/** How far the present revision of one Secret has come among one workload's Pods. */
export interface PodTally {
  total: number;
  /** How many are known to hold it. */
  present: number;
  rest: { name: string; lag: PodLag; isTerminating?: true }[];
}

/** A workload that has lost a link of its chain. */
export interface WorkloadAtRisk extends ObjectRef {
  risk: string;
}

/** One object in a chain. `svcbind explain -o json` prints this, so its fields are public. */
export interface ChainLink {
  apiVersion: string;
  kind: string;
  name: string;
  /** Only for an object outside the report's namespace. */
  namespace?: string;
  role: "workload" | "binding" | "mapper" | "service" | "pod";
  /** `Unknown` means that the caller may not see it. */
  state: "Ready" | "Broken" | "Unknown";
  isPaused?: true;
  /** The binding Secret that it offers or mounts, or the Secret that a workload reads without a binding. */
  secret?: string;
  /** Where a binding is mounted, under `$SERVICE_BINDING_ROOT`. */
  directory?: string;
  /** Entry names: all that it offers, and how they differ from what it was given, where that is known. */
  entries?: { all: string[]; added?: string[]; overridden?: string[]; dropped?: string[] };
  /** For a user: the earliest time at which it can have been given the credentials. */
  since?: string;
  /** On whichever of a binding and its workload stands below the other. */
  pods?: PodTally;
  findings: Fault[];
  links: ChainLink[];
}

/** What a look leaves open, because the caller may not read it. */
export type BlindSpot = "outputs" | "pods";

export interface Report {
  namespace: string;
  ready: boolean;
  /** The broken link that is furthest upstream, and so the one to mend first. */
  firstBroken?: Fault & Pick<ChainLink, "apiVersion" | "kind" | "name" | "namespace">;
  atRisk: WorkloadAtRisk[];
  /** What the caller could not see, and so was not checked. */
  unseen: string[];
  blindSpots: BlindSpot[];
  /** What is not broken yet. */
  warnings: string[];
  root: ChainLink;
  /** For a service, a Secret or a mapper: what reads it, each with its own users below it. */
  users?: ChainLink[];
}

/** `namespace` is for an object outside the report's own. */
export function link(
  ref: Pick<ChainLink, "apiVersion" | "kind" | "name">,
  role: ChainLink["role"],
  namespace?: string,
): ChainLink {
  return {
    apiVersion: ref.apiVersion,
    kind: ref.kind,
    name: ref.name,
    ...(namespace && { namespace }),
    role,
    state: "Ready",
    findings: [],
    links: [],
  };
}

export function breaks(broken: ChainLink, ...faults: (Fault | undefined)[]): ChainLink {
  for (const fault of faults) if (fault) broken.findings.push(fault);
  if (broken.findings.length > 0) broken.state = "Broken";
  return broken;
}

/** Every link, each after those that it depends on. */
export function upstreamFirst(root: ChainLink): ChainLink[] {
  return [...root.links.flatMap(upstreamFirst), root];
}

/** Every user, each before its own. */
export function allUsers(users: readonly ChainLink[] = []): ChainLink[] {
  return users.flatMap((user) => [user, ...allUsers(user.links)]);
}

export function firstBroken(links: readonly ChainLink[]): Report["firstBroken"] {
  const broken = links.filter(({ state }) => state === "Broken");
  // Pods hang below their workload, but come last in the flow of a credential.
  const first = broken.find(({ role }) => role !== "pod") ?? broken[0];
  const fault = first?.findings[0];
  return (
    fault && {
      apiVersion: first.apiVersion,
      kind: first.kind,
      name: first.name,
      ...(first.namespace && { namespace: first.namespace }),
      ...fault,
    }
  );
}
