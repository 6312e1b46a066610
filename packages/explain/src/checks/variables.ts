import { boundContainers, DEFAULT_ROOT, ROOT_VARIABLE } from "@svcbind/core";
import type { BoundContainer } from "@svcbind/core";
import { describeRef, fieldAt, SECRET, textAt, type KubeObject, type Reader } from "@svcbind/kube";
import { ownEntries } from "@svcbind/mapper-sdk/internal";
import { inBrief } from "../phrases.js";
import { recordedEntry } from "../records.js";
import type { Fault } from "../report.js";
import { podSpecsOf, recordsAt } from "../secret-references.js";
import { attempt, emptyCheckup, type Checkup } from "./checkup.js";

const CONFIG_MAP = { apiVersion: "v1", kind: "ConfigMap" };

export interface VariablesQuestion {
  /** As the core has left it, or as `planWorkload` would. */
  workload: KubeObject;
  binding: KubeObject;
  /** The names of the binding Secret's entries. */
  entries: readonly string[];
}

/** One item of `envFrom` or `env`. */
interface Source {
  /** Such as `envFrom of Secret "old"`. */
  label: string;
  names: readonly string[];
  /** It gives the binding's values. */
  isOurs: boolean;
  /** The value that it gives to SERVICE_BINDING_ROOT through `envFrom`. */
  root?: string | undefined;
}

function namedVariables(binding: KubeObject): string[] {
  return recordsAt(binding, "spec", "env").flatMap((item) => textAt(item, "name") ?? []);
}

/** In the kubelet's order, in which a later source wins. */
async function sourcesOf(
  { env, envFrom, entry }: BoundContainer,
  { workload, entries }: VariablesQuestion,
  reader: Reader,
  checkup: Checkup,
): Promise<Source[]> {
  const sources: Source[] = [];
  for (const item of envFrom) {
    const type = item.secretRef ? SECRET : CONFIG_MAP;
    const name = textAt(item.secretRef ?? item.configMapRef, "name") ?? "";
    const prefix = textAt(item, "prefix") ?? "";
    const isOurs = type === SECRET && name === entry.secret;
    const read = (): Promise<KubeObject | undefined> =>
      reader.get({ ...type, namespace: workload.metadata.namespace, name });
    const object = isOurs
      ? undefined
      : await attempt("the variables of envFrom", read, (note) => checkup.unseen.push(note));
    const keys = isOurs ? entries : Object.keys(object?.data ?? {});
    const rootKey = keys.find((key) => prefix + key === ROOT_VARIABLE);
    sources.push({
      label: `envFrom of ${describeRef({ ...type, name })}`,
      names: keys.map((key) => prefix + key),
      isOurs,
      root: object && rootKey && ownEntries(object)?.bytes(rootKey).toString(),
    });
  }
  const overrides = [entry.type, entry.provider].flatMap((value) => value?.split("$").join("$$") ?? []);
  for (const item of env) {
    const isOurs =
      fieldAt(item, "valueFrom", "secretKeyRef", "name") === entry.secret ||
      overrides.some((value) => value === item.value);
    sources.push({ label: "env", names: [textAt(item, "name") ?? ""], isOurs });
  }
  return sources;
}

/** The names that `pick` gives a source for, by that source's label. */
function bySource(
  names: readonly string[],
  pick: (name: string) => Source | undefined,
): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const name of names) {
    const label = pick(name)?.label;
    if (label) groups.set(label, [...(groups.get(label) ?? []), name]);
  }
  return groups;
}

function judge(container: BoundContainer, sources: Source[], question: VariablesQuestion): Checkup {
  const { workload, binding, entries } = question;
  const checkup = emptyCheckup();
  const where = `container "${container.id}" of ${describeRef({ ...workload, name: workload.metadata.name })}`;
  const { env = [], envFrom: prefix } = container.entry;
  const named = namedVariables(binding);
  const implied = [
    ...env.map(({ name }) => name),
    ...(prefix === undefined ? [] : entries.map((entry) => prefix + entry)),
  ];
  // Every binding has these two, and no application reads them as variables.
  const wanted = [
    ...new Set([...named, ...implied.filter((name) => name !== "type" && name !== "provider")]),
  ];
  const winner = (name: string): Source | undefined => sources.findLast(({ names }) => names.includes(name));
  const loser = (name: string): Source | undefined =>
    sources.findLast(({ names, isOurs }) => !isOurs && names.includes(name));

  const lost = wanted.filter((name) => winner(name)?.isOurs === false);
  for (const [label, names] of bySource(lost, winner))
    checkup.faults.push({
      reason: "VariablesHidden",
      cause: `in ${where}, its ${label} hides the binding's ${inBrief(names)}, so the application keeps other values`,
      fix: "remove those variables there, or give the binding's another prefix or name",
    });

  const won = wanted.filter((name) => winner(name)?.isOurs);
  for (const [label, names] of bySource(won, loser)) {
    // Whoever names a variable in spec.env means to set it.
    const list = names.every((name) => named.includes(name)) ? checkup.warnings : checkup.faults;
    list.push({
      reason: "OwnVariablesHidden",
      cause: `in ${where}, the binding hides ${inBrief(names)}, which its ${label} gives too`,
      fix: "remove those variables there, or give the binding's another prefix or name",
    });
  }
  return checkup;
}

function rootFault({ id, hasAddedRoot }: BoundContainer, sources: Source[]): Fault | undefined {
  const source = sources.findLast(({ root }) => root !== undefined);
  if (!hasAddedRoot || !source || source.root?.replace(/\/$/, "") === DEFAULT_ROOT) return undefined;
  return {
    reason: "BindingRootHidden",
    cause: `container "${id}" takes ${ROOT_VARIABLE} from its ${source.label}, which the core cannot read and overrides with ${DEFAULT_ROOT}`,
    fix: `set ${ROOT_VARIABLE} in the container's env, as a literal path`,
  };
}

/** With no `envFrom`, a variable can be hidden only by `env`, which the record shows. */
function isPlain({ workload, binding }: VariablesQuestion): boolean {
  const containers = podSpecsOf(workload).flatMap((spec) => [
    ...recordsAt(spec, "initContainers"),
    ...recordsAt(spec, "containers"),
  ]);
  return (
    containers.length > 0 &&
    containers.every(({ envFrom }) => !envFrom) &&
    !recordedEntry(workload, binding)?.skipped
  );
}

/** Finds variables that hide one another, which the core cannot, since it reads no Secret or ConfigMap. */
export async function checkVariables(question: VariablesQuestion, reader: Reader): Promise<Checkup> {
  const checkup = emptyCheckup();
  if (isPlain(question)) return checkup;
  for (const container of boundContainers(question.workload, question.binding)) {
    const sources = await sourcesOf(container, question, reader, checkup);
    const { faults, warnings } = judge(container, sources, question);
    const ofRoot = rootFault(container, sources);
    checkup.faults.push(...faults, ...(ofRoot ? [ofRoot] : []));
    checkup.warnings.push(...warnings);
  }
  return checkup;
}
