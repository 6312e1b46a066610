import { isDeepStrictEqual } from "node:util";
import { bindingKey, findWorkloads, isProblem, readRecord, resolveBinding, targetOf } from "@svcbind/core";
import { conditionOf, describeRef, guessPlural, SECRET, StartupError, type KubeObject } from "@svcbind/kube";
import { ownEntries } from "@svcbind/mapper-sdk/internal";
import type { Rendered } from "./render.js";

export type Files = ReadonlyMap<string, Buffer>;

export interface BindingFiles {
  /** By the name of a binding's directory. */
  directories: Map<string, Files>;
  /** Directories of bindings that are broken now. As in a Pod, what they hold stays. */
  broken: Set<string>;
  /** Why a binding that is Ready has no files all the same. */
  problems: string[];
}

const describe = ({ kind, metadata }: KubeObject): string => describeRef({ kind, name: metadata.name });

/** kubectl's short names for the built-in workloads. */
const SHORT_NAMES = new Map(
  Object.entries({
    deploy: "deployment",
    sts: "statefulset",
    ds: "daemonset",
    rs: "replicaset",
    rc: "replicationcontroller",
    cj: "cronjob",
    po: "pod",
  }),
);

/** Whether `NAME` or `KIND/NAME` means this workload. As for kubectl, the kind may be short, plural or have its group. */
function isMeant(workload: string, kind: string, name: string | undefined): boolean {
  const [typedName, typedKind = kind, more] = workload.toLowerCase().split("/").reverse();
  const [word = ""] = typedKind.toLowerCase().split(".");
  const spellings = [kind.toLowerCase(), guessPlural(kind)];
  return more === undefined && typedName === name && spellings.includes(SHORT_NAMES.get(word) ?? word);
}

async function bindingsOf({ bindings, reader }: Rendered, workload: string): Promise<KubeObject[]> {
  const chosen: KubeObject[] = [];
  for (const binding of bindings) {
    const { kind, name } = targetOf(binding);
    const found = await findWorkloads(binding, reader).catch(() => []);
    const names = [name, ...found.map(({ metadata }) => metadata.name)];
    if (names.some((each) => isMeant(workload, kind, each))) chosen.push(binding);
  }
  if (chosen.length > 0) return chosen;
  throw new StartupError(
    `no binding names or selects the workload ${JSON.stringify(workload)}; check --workload`,
  );
}

/** The files that one workload would see, or with none named, those of every binding. */
export async function bindingFiles(rendered: Rendered, workload: string | undefined): Promise<BindingFiles> {
  const { reader } = rendered;
  const result: BindingFiles = { directories: new Map(), broken: new Set(), problems: [] };
  const owners = new Map<string, KubeObject>();
  const records = rendered.workloads
    .filter(({ kind, metadata }) => workload === undefined || isMeant(workload, kind, metadata.name))
    .flatMap((each) =>
      (readRecord(each)?.bindings ?? []).map((entry) => `${each.metadata.namespace} ${entry.binding}`),
    );

  for (const binding of workload === undefined ? rendered.bindings : await bindingsOf(rendered, workload)) {
    const { name, namespace, deletionTimestamp } = binding.metadata;
    if (deletionTimestamp) continue;
    const { request } = await resolveBinding(binding, reader);
    const { status, reason } = conditionOf(binding) ?? {};
    // On a laptop the workload's manifest may well be left out.
    const isProjected =
      status === "True" ||
      reason === "WorkloadNotFound" ||
      records.includes(`${namespace} ${bindingKey(binding)}`);
    if (isProblem(request) || !isProjected) {
      result.broken.add((binding.spec as { name?: string }).name || name);
      continue;
    }

    const { secret: secretName, directory, type, provider } = request.projection;
    const secret = await reader.get({ ...SECRET, namespace, name: secretName });
    if (!secret) {
      result.broken.add(directory);
      result.problems.push(
        `${describe(binding)} has no files, since Secret "${secretName}" is not in the input; add it with -f`,
      );
      continue;
    }
    const files = new Map(ownEntries(secret));
    if (type) files.set("type", Buffer.from(type));
    if (provider) files.set("provider", Buffer.from(provider));

    const rival = owners.get(directory);
    if (rival && !isDeepStrictEqual(result.directories.get(directory), files)) {
      const both = [rival, binding]
        .map((each) => `${describe(each)} in ${each.metadata.namespace}`)
        .join(" and ");
      throw new StartupError(
        `${both} both use the directory "${directory}"; pass --workload, or leave one of them out`,
      );
    }
    owners.set(directory, binding);
    result.directories.set(directory, files);
  }
  return result;
}
