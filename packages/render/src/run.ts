import { conditionOf, StartupError, textAt, type KubeObject } from "@svcbind/kube";
import { printable } from "@svcbind/conventions";
import type { Mapper } from "@svcbind/mapper-sdk";
import { DNS_LABEL, NAMESPACE_RULE } from "./admit/metadata.js";
import { bindingFiles } from "./binding-files.js";
import { writeBindingsDir } from "./bindings-dir.js";
import { located, type Place } from "./diagnostics.js";
import { Kinds } from "./kinds.js";
import { load } from "./load.js";
import { masked } from "./mask.js";
import { printList, type Format } from "./print.js";
import { remarksOn } from "./remarks.js";
import { render, type Rendered } from "./render.js";

export interface RenderFlags {
  filename: string[];
  output: Format;
  recursive?: boolean;
  namespace?: string;
  oamNamespace?: string;
  mapper?: string[];
  bindingsDir?: string;
  workload?: string;
  showSecrets?: boolean;
  placeholders?: boolean;
}

/** What a run needs from the program around it. */
export interface Surroundings {
  /** All mappers, with those that `--mapper` names. Throws StartupError. */
  loadMappers(this: void, specifiers: readonly string[] | undefined): Promise<Mapper[]>;
  stdin: () => AsyncIterable<Buffer>;
  stdout(this: void, text: string): void;
  stderr(this: void, text: string): void;
}

const MAX_LINES = 20;

function notReady({ mappers, bindings }: Rendered): string[] {
  return [...mappers, ...bindings].flatMap((object) => {
    const { name, namespace, deletionTimestamp } = object.metadata;
    const ready = conditionOf(object);
    if (deletionTimestamp || ready?.status === "True") return [];
    return [
      `${object.kind} ${namespace}/${name || textAt(object.metadata, "generateName")} is not Ready: ${ready?.reason}: ${ready?.message}`,
    ];
  });
}

/** `helm template` gives a namespace to some objects only, and a chain cannot cross from one to another. */
function namespaceHint(given: KubeObject[], { mappers, bindings }: Rendered): string[] {
  const named = [...new Set(given.flatMap(({ metadata }) => metadata.namespace || []))].filter(
    (name) => name !== "default",
  );
  const isSplit = given.some(
    ({ kind, metadata }) =>
      !metadata.namespace && !/^(Cluster.+|Namespace|CustomResourceDefinition)$/.test(kind),
  );
  if (named.length === 0 || !isSplit) return [];
  const likely = [...mappers, ...bindings]
    .map(({ metadata }) => metadata.namespace)
    .find((name) => name !== "default");
  return [
    `objects with no namespace went to "default", but others name one; if they belong together, pass -n ${likely ?? named[0]}`,
  ];
}

async function run(
  flags: RenderFlags,
  host: Surroundings,
  say: (label: string, lines: string[]) => void,
): Promise<number> {
  const { namespace, oamNamespace, bindingsDir, workload, placeholders, recursive = false } = flags;
  if (namespace !== undefined && !DNS_LABEL.test(namespace))
    throw new StartupError(`--namespace ${NAMESPACE_RULE}`);
  if (bindingsDir === "") throw new StartupError("--bindings-dir is empty; name a folder");
  if (workload !== undefined && !bindingsDir) throw new StartupError("--workload needs --bindings-dir");
  if (placeholders && (bindingsDir || flags.showSecrets))
    throw new StartupError(
      "--placeholders makes values up, so it cannot go with --bindings-dir or --show-secrets",
    );

  const kinds = new Kinds(await host.loadMappers(flags.mapper));
  const warnings: string[] = [];
  const warn = (message: string): void => void warnings.push(message);
  const { objects, errors } = await load(flags.filename, { recursive, kinds, stdin: host.stdin, warn });
  if (objects.size + errors.length === 0) errors.push("the input holds no objects");
  if (errors.length > 0) {
    say("warning: ", warnings);
    say("error: ", errors);
    return 2;
  }

  const given = [...objects.keys()];
  const onReplace = (earlier: KubeObject, later: KubeObject): void => {
    const [was, is] = [earlier, later].map((object) => objects.get(object)) as [Place, Place];
    warn(located(is, `${later.kind} ${later.metadata.name} replaces the one at ${located(was, "")}`));
  };
  const rendered = await render(given, { namespace, kinds, oamNamespace, placeholders, onReplace });
  const { mappers, secrets, bindings, workloads } = rendered;
  if (mappers.length + bindings.length === 0) warn("the input holds no mapper and no binding");
  for (const [object, place] of objects) for (const remark of remarksOn(object)) warn(located(place, remark));
  say("warning: ", [...warnings, ...rendered.warnings]);

  const problems = [...notReady(rendered), ...rendered.mistakes];
  if (bindingsDir) {
    const files = await bindingFiles(rendered, workload);
    writeBindingsDir(bindingsDir, files);
    problems.push(...files.problems);
  }
  const shown = flags.showSecrets ? secrets : secrets.map(masked);
  host.stdout(printList([...mappers, ...shown, ...bindings, ...workloads], flags.output));
  say("", problems);
  if (problems.length > 0 && namespace === undefined) say("hint: ", namespaceHint(given, rendered));
  return problems.length > 0 ? 1 : 0;
}

/** Gives the exit code: 0 if all is Ready, 1 if not, and 2 for input that cannot be used. */
export async function runRender(flags: RenderFlags, host: Surroundings): Promise<number> {
  const say = (label: string, lines: string[]): void => {
    const shown = lines.slice(0, MAX_LINES);
    if (lines.length > shown.length) shown.push(`and ${lines.length - shown.length} more`);
    for (const line of shown) host.stderr(`${label}${printable(line)}\n`);
  };
  try {
    return await run(flags, host, say);
  } catch (error) {
    if (!(error instanceof StartupError)) throw error;
    say("error: ", [error.message]);
    return 2;
  }
}
