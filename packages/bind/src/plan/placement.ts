import { didYouMean } from "@svcbind/conventions";
import {
  BindingIndex,
  bindingKey,
  boundContainers,
  DEFAULT_ROOT,
  ENV_FROM_ANNOTATION,
  FILES_ANNOTATION,
} from "@svcbind/core";
import {
  planWorkload,
  ROOT_VARIABLE,
  volumeNameOf,
  workloadMappingKind,
  type BoundContainer,
  type Plan,
} from "@svcbind/core";
import { checkVariables, type Checkup } from "@svcbind/explain";
import {
  describeRef,
  groupKind,
  NotReady,
  SECRET,
  StartupError,
  textAt,
  type KubeObject,
  type Reader,
} from "@svcbind/kube";
import { namedRef } from "@svcbind/mapper-sdk/internal";
import { directoryOf } from "../chains.js";
import { ifReadable } from "../lookups.js";
import { withSpec, type BindingFields } from "./resources.js";

const MAPPINGS = { apiVersion: workloadMappingKind.apiVersion, kind: workloadMappingKind.kind };
const NOT_YET_CREATED = "9999-01-01T00:00:00Z";

/** The workloads that are to be bound, and the bindings that their namespace has. */
export interface Site {
  workloads: readonly KubeObject[];
  bindings: readonly KubeObject[];
}

/** Plans the workload as the core will, with `binding` among those that it has. */
function planWith(
  binding: KubeObject | undefined,
  workload: KubeObject,
  site: Site,
  reader: Reader,
): Promise<Plan> {
  const index = new BindingIndex();
  for (const each of site.bindings) index.set(each);
  if (binding) {
    const before = site.bindings.find((each) => bindingKey(each) === bindingKey(binding));
    const creationTimestamp = before?.metadata.creationTimestamp ?? NOT_YET_CREATED;
    index.set({ ...binding, metadata: { ...binding.metadata, creationTimestamp } });
  }
  return planWorkload(workload, index.targeting(workload), reader, {
    keep: () => true,
    mappingsMayBeForbidden: true,
  });
}

/** Where the binding's directory will be. Throws StartupError for a container that is not there, and for several paths. */
export async function mountPathOf(
  binding: KubeObject,
  site: Site,
  reader: Reader,
  isNeeded: boolean,
): Promise<string> {
  const {
    [ENV_FROM_ANNOTATION]: _,
    [FILES_ANNOTATION]: __,
    ...annotations
  } = binding.metadata.annotations ?? {};
  const { containers: wanted, ...everywhere } = (binding.spec as BindingFields).workload ?? {};
  const bare = withSpec(
    { ...binding, metadata: { ...binding.metadata, annotations } },
    { service: { ...SECRET, name: "stand-in" }, workload: everywhere, env: undefined },
  );
  const paths = new Map<string, string>();
  const ids = new Set<string>();
  for (const workload of site.workloads) {
    // With no version it counts as new, so that a Job is planned too.
    const { resourceVersion: ___, ...metadata } = workload.metadata;
    const plan = await planWith(bare, { ...workload, metadata }, site, reader);
    for (const { id, entry, volumeMounts } of boundContainers(plan.workload, bare)) {
      ids.add(id);
      const path = textAt(
        volumeMounts.find(({ name }) => name === volumeNameOf(entry.binding, groupKind(workload))),
        "mountPath",
      );
      if (path && (wanted?.includes(id) ?? true)) paths.set(path, id);
    }
  }
  const absent = ids.size > 0 && wanted?.find((name) => !ids.has(name));
  if (absent)
    throw new StartupError(
      `there is no container ${JSON.stringify(absent)}${didYouMean(absent, ids) || `, only ${[...ids].join(", ")}`}`,
    );
  if (isNeeded && paths.size > 1) {
    const places = [...paths].map(([path, id]) => `${path} in container ${id}`).join(" and ");
    throw new StartupError(
      `the binding would be at ${places}, but its URIs can name only one path; choose with --container, or give them one ${ROOT_VARIABLE}`,
    );
  }
  return [...paths.keys()][0] ?? `${DEFAULT_ROOT}/${directoryOf(binding)}`;
}

async function variablesIn(
  { entry }: BoundContainer,
  namespace: string | undefined,
  reader: Reader,
): Promise<string[]> {
  const { env = [], envFrom: prefix, secret: name } = entry;
  const source =
    prefix === undefined ? undefined : await ifReadable(reader.get({ ...SECRET, namespace, name }));
  const all = [
    ...env.map((item) => item.name),
    ...Object.keys(source?.data ?? {}).map((key) => `${prefix}${key}`),
  ];
  return all.filter((variable) => variable !== "type" && variable !== "provider");
}

/** The core cannot see these, since it does not know the entries of a Secret that a binding names directly. */
async function refuseSharedVariables(
  binding: KubeObject,
  workload: KubeObject,
  site: Site,
  reader: Reader,
): Promise<void> {
  const { namespace } = workload.metadata;
  for (const container of boundContainers(workload, binding)) {
    const own = new Set(await variablesIn(container, namespace, reader));
    for (const other of site.bindings.filter(
      (each) => own.size > 0 && bindingKey(each) !== bindingKey(binding),
    )) {
      const theirs = boundContainers(workload, other).find(({ id }) => id === container.id);
      const shared = theirs
        ? (await variablesIn(theirs, namespace, reader)).filter((name) => own.has(name))
        : [];
      if (shared.length === 0) continue;
      throw new NotReady("VariableConflict", {
        cause: `in container "${container.id}", ${describeRef(namedRef(other))} gives ${shared.join(", ")} already`,
        fix: "choose another prefix with --env-from, or other names with --env",
      });
    }
  }
}

async function checkOn(
  workload: KubeObject,
  binding: KubeObject,
  entries: readonly string[],
  site: Site,
  reader: Reader,
): Promise<Checkup> {
  const [before, after] = [
    await planWith(undefined, workload, site, reader),
    await planWith(binding, workload, site, reader),
  ];
  const key = bindingKey(binding);
  const { problem, hidden = [] } = after.outcomes.get(key) ?? {};
  // A mapping that the caller may not read can say where a custom workload's containers are.
  const mayBeMapped =
    problem?.reason === "NoContainers" && !(await ifReadable(reader.list(MAPPINGS, undefined, {})));
  const wasFixed = problem?.reason === "WorkloadImmutable" && before.outcomes.has(key);
  // The binding waits until the workload's owner drops the variable, and then takes its place.
  const isMove = problem?.reason === "VariableConflict" && hidden.length > 0;
  if (problem && !mayBeMapped && !wasFixed && !isMove) {
    const fix =
      problem.reason === "MountPathConflict"
        ? "choose another directory with --name"
        : problem.diagnosis?.fix;
    throw new NotReady(problem.reason, { cause: problem.diagnosis?.cause ?? problem.message, fix });
  }
  for (const [other, outcome] of after.outcomes) {
    if (other === key || !outcome.problem || before.outcomes.get(other)?.problem) continue;
    throw new NotReady(
      outcome.problem.reason,
      `that would break the binding ${other.split("/")[1]}: ${outcome.problem.message}`,
    );
  }
  await refuseSharedVariables(binding, after.workload, site, reader);

  const checkup = await checkVariables({ workload: after.workload, binding, entries }, reader);
  const ofRoot = checkup.faults.find(({ reason }) => reason === "BindingRootHidden");
  if (ofRoot) throw new NotReady(ofRoot.reason, ofRoot);
  if (isMove) {
    checkup.faults.push({
      reason: problem.reason,
      cause: `${describeRef(namedRef(workload))} sets ${[...new Set(hidden.map(({ name }) => name))].join(", ")} itself, so the binding waits`,
      fix: "drop that from its chart or manifest, and the binding takes its place",
    });
  }
  return checkup;
}

/** Throws NotReady for what would harm a workload, or never work. What its owner can mend later is returned. */
export async function checkPlacement(
  binding: KubeObject,
  entries: readonly string[],
  site: Site,
  reader: Reader,
): Promise<Checkup[]> {
  const checkups: Checkup[] = [];
  for (const workload of site.workloads) {
    try {
      checkups.push(await checkOn(workload, binding, entries, site, reader));
    } catch (error) {
      if (!(error instanceof NotReady)) throw error;
      throw new NotReady(
        error.reason,
        `${describeRef(namedRef(workload))} cannot be bound: ${error.message}`,
      );
    }
  }
  return checkups;
}
