import { isDeepStrictEqual } from "node:util";
import type { Manifest } from "../support/manifests.js";
import { evidenceOf, idOf, type Change } from "./journal.js";
import { isWorkload, mountedBindings, withoutProjections, type Mounted } from "./projections.js";
import type { Report } from "./report.js";
import { isStrangers, type Users } from "./users.js";
import { RUNNER } from "./world/operator.js";
import { MAPPING, NO_CONTAINERS } from "./world/workloads.js";

/** What is the user's in an object, whoever else may write to it. */
function usersPart(object: Manifest) {
  const { labels, annotations, ownerReferences, finalizers } = object.metadata;
  // Of an output Secret, that is what others have put in its metadata.
  if (object.kind === "Secret") return withoutProjections({ labels, annotations });
  const status = object.kind === "Database" ? object.status : undefined;
  const part = {
    labels,
    annotations,
    ownerReferences,
    finalizers,
    spec: object.spec,
    data: object.data,
    status,
  };
  // svcbind keeps an annotation of its own on these too.
  return isWorkload(object) || ["Pod", "Password", "Recipe"].includes(object.kind)
    ? withoutProjections(part)
    : part;
}

function targets(binding: Manifest | undefined, workload: Manifest) {
  const target = binding?.spec.workload ?? binding?.spec.application;
  if (target?.kind !== workload.kind) return false;
  const labels = Object.entries(target.selector?.matchLabels ?? {});
  return target.name
    ? target.name === workload.metadata.name
    : labels.every(([key, value]) => workload.metadata.labels?.[key] === value);
}

const clash = (a: Mounted, b: Mounted) => a.directory === b.directory;

/** Judges each stored write by what must hold at all times. */
export class Invariants {
  /** The writes of controllers that were judged. */
  judged = 0;
  /** Every version of each binding, by `namespace/group/name`. */
  readonly #bindings = new Map<string, Change[]>();
  #hasMappingFailed = false;

  constructor(
    private readonly report: Pick<Report, "violation" | "searchForCanary">,
    private readonly users: Pick<Users, "made">,
  ) {}

  /** Call when every controller has seen a sound mapping. */
  atRest() {
    this.#hasMappingFailed = false;
  }

  readonly check = (change: Change) => {
    const { before, after } = change;
    const object = (after ?? before)!;
    const broken = (invariant: string, detail = "") =>
      this.report.violation(invariant, detail + evidenceOf(change));

    if (object.kind === "ServiceBinding") this.#remember(object, change);
    if (object.kind === MAPPING.kind)
      this.#hasMappingFailed ||= !after || JSON.stringify(after.spec).includes(NO_CONTAINERS);
    const text = JSON.stringify(object.kind === "Secret" ? { ...object, data: undefined } : object);
    this.report.searchForCanary(idOf(object), text);

    if (!before || this.users.made(change)) return;
    this.judged++;
    if (isStrangers(before)) return broken("no stranger's Secret is changed");
    if (!after) return;
    if (!isDeepStrictEqual(usersPart(before), usersPart(after))) return broken("no user's field is lost");
    const lost = isWorkload(after) && this.#wronglyUnbound(before, after);
    if (lost) broken("no workload is unbound while its binding stands", `It lost ${lost.binding}: `);
  };

  #remember({ apiVersion, metadata }: Manifest, change: Change) {
    const key = `${metadata.namespace}/${apiVersion.split("/")[0]}/${metadata.name}`;
    const versions = this.#bindings.get(key) ?? [];
    this.#bindings.set(key, [...versions, change]);
  }

  /**
   * A patch carries the version that it was planned from, and nothing can make it depend on the binding too. So
   * a binding stood if it targeted the workload all the time since that version. It may still lose a clash.
   */
  #wronglyUnbound(before: Manifest, after: Manifest) {
    const since = Number(before.metadata.resourceVersion);
    const remaining = mountedBindings(after);
    // The one exception, which the specification orders. The core may learn of it after the mapping is back.
    if (after.kind === RUNNER.kind && this.#hasMappingFailed && remaining.length === 0) return undefined;
    return mountedBindings(before).find((mounted) => {
      if (remaining.some((other) => other.binding === mounted.binding || clash(other, mounted))) return false;
      const versions = this.#bindings.get(`${before.metadata.namespace}/${mounted.binding}`) ?? [];
      const first = versions.findLastIndex(({ revision }) => revision < since);
      return first >= 0 && versions.slice(first).every((version) => targets(version.after, before));
    });
  }
}
