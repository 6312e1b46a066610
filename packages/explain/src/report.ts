/** Something wrong with one link. It never holds a Secret's value. */
export interface Fault {
  reason: string;
  cause: string;
  fix: string;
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
  /** The binding Secret that it offers or mounts. */
  secret?: string;
  /** Where a binding is mounted, under `$SERVICE_BINDING_ROOT`. */
  directory?: string;
  /** Entry names: all that it offers, and how they differ from what it was given, where that is known. */
  entries?: { all: string[]; added?: string[]; overridden?: string[]; dropped?: string[] };
  findings: Fault[];
  links: ChainLink[];
}

export interface Report {
  namespace: string;
  ready: boolean;
  /** The broken link that is furthest upstream, and so the one to mend first. */
  firstBroken?: Fault & Pick<ChainLink, "apiVersion" | "kind" | "name" | "namespace">;
  /** What the caller could not see, and so was not checked. */
  unseen: string[];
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

export function breaks(broken: ChainLink, finding: Fault): ChainLink {
  broken.state = "Broken";
  broken.findings.push(finding);
  return broken;
}

/** Every link, each after those that it depends on. */
export function upstreamFirst(root: ChainLink): ChainLink[] {
  return [...root.links.flatMap(upstreamFirst), root];
}

export function firstBroken(root: ChainLink): Report["firstBroken"] {
  const broken = upstreamFirst(root).filter(({ state }) => state === "Broken");
  // Pods hang below their workload, but come last in the flow of a credential.
  const first = broken.find(({ role }) => role !== "pod") ?? broken[0];
  const finding = first?.findings[0];
  return (
    finding && {
      apiVersion: first.apiVersion,
      kind: first.kind,
      name: first.name,
      ...(first.namespace && { namespace: first.namespace }),
      ...finding,
    }
  );
}
