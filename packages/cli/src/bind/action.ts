import {
  checkProposal,
  createAll,
  propose,
  waitForOutcome,
  type BindRequest,
  type Proposal,
} from "@svcbind/bind";
import {
  formatTree,
  inspectLive,
  LiveReader,
  parseSubject,
  resolveSubject,
  upstreamFirst,
} from "@svcbind/explain";
import type { LiveOptions, Report } from "@svcbind/explain";
import { printable, type ClusterFlags } from "@svcbind/conventions";
import { conditionOf, Discovery, NotReady, StartupError, type KubeObject } from "@svcbind/kube";
import { toYaml } from "@svcbind/conventions/install";
import { namedRef } from "@svcbind/mapper-sdk/internal";
import { withCluster } from "../cluster.js";
import { loadMappers } from "../mappers.js";

export interface BindFlags extends ClusterFlags {
  namespace?: string;
  serviceNamespace?: string;
  name?: string;
  recipe?: string;
  param?: Record<string, string>;
  user?: string;
  database?: string;
  type?: string;
  envFrom?: string;
  restartOnChange?: boolean;
  dryRun?: boolean;
  output?: "yaml" | "json";
  timeout: number;
  mapper?: string[];
}

/** The workload is bound all the same: its rollout has only begun, or it may not need a type. */
const AFTER_BINDING = new Set(["OldTemplate", "TypeMissing", "NoRevision", "BindingRequired"]);

async function requestOf(
  service: string,
  workload: string,
  flags: BindFlags,
  options: LiveOptions,
): Promise<BindRequest> {
  const { namespace } = options;
  const words = service.split("/");
  const home = (words.length === 3 ? words.shift() : flags.serviceNamespace) ?? namespace;
  const { name, recipe, type, envFrom, restartOnChange, user, database } = flags;
  return {
    namespace,
    service: {
      ...(await resolveSubject(parseSubject(words), { ...options, namespace: home })),
      namespace: home,
    },
    workload: await resolveSubject(parseSubject([workload]), options),
    parameters: { ...flags.param, ...(user && { user }), ...(database && { database }) },
    name,
    recipe,
    type,
    envFrom,
    restartOnChange,
  };
}

function print(resources: readonly KubeObject[], output: "yaml" | "json"): void {
  const list = { apiVersion: "v1", kind: "List", items: resources };
  process.stdout.write(output === "yaml" ? toYaml(resources) : `${JSON.stringify(list, undefined, 2)}\n`);
}

function requestToOwner({ namespace, service }: BindRequest, { forOwner }: Proposal): string {
  const owner = `the owner of namespace ${service.namespace}`;
  const extend = `add ${namespace} to spec.to.namespaces of the BindingExport`;
  if (forOwner.length === 0) return `Ask ${owner} to ${extend}.`;
  return `Ask ${owner} to apply this, or to ${extend} if it exists:\n\n${toYaml(forOwner)}`;
}

/** Only a chain that works counts, and not the last good Secret of one that is broken. */
function isBound({ root }: Report): boolean {
  return (
    root.state !== "Unknown" &&
    upstreamFirst(root).every(({ findings }) => findings.every(({ reason }) => AFTER_BINDING.has(reason)))
  );
}

function describeBound({ root, firstBroken }: Report, { workload }: BindRequest): string {
  const entries = root.entries ? `, with ${root.entries.all.join(", ")}` : "";
  const done = printable(
    `${workload.kind}/${workload.name} mounts $SERVICE_BINDING_ROOT/${root.directory}${entries}.`,
  );
  return firstBroken && firstBroken.reason !== "OldTemplate"
    ? `${done}\nNote: ${printable(`${firstBroken.cause}; ${firstBroken.fix}`)}`
    : done;
}

async function carryOut(
  request: BindRequest,
  proposal: Proposal,
  flags: BindFlags,
  options: LiveOptions,
): Promise<void> {
  const { client } = options;
  const { resources } = proposal;
  const say = flags.output ? console.error : console.log;
  for await (const [{ kind, metadata }, change] of createAll(client, resources))
    say(printable(`${kind}/${metadata.name} ${change}`));
  await waitForOutcome(client, resources, flags.timeout);

  const report = await inspectLive(namedRef(resources.at(-1)!), options);
  process.exitCode = isBound(report) ? 0 : 1;
  say(`\n${isBound(report) ? describeBound(report, request) : formatTree(report)}`);
  const first = await client.get(await new Discovery(client).resolve(resources[0]!), resources[0]!.metadata);
  if (
    ["NotGranted", "Revoked"].includes(conditionOf(first)?.reason ?? "") &&
    request.service.namespace !== request.namespace
  )
    say(`\n${requestToOwner(request, proposal)}`);
}

/** Sets the exit code. */
export async function bind(
  service: string,
  workload: string,
  flags: BindFlags,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  await withCluster(flags, env, async (client, namespace) => {
    const options = { client, namespace, mappers: await loadMappers(flags.mapper) };
    const request = await requestOf(service, workload, flags, options);
    const reader = new LiveReader(client, new Discovery(client));
    let proposal: Proposal;
    try {
      proposal = await propose(request, reader);
      await checkProposal(proposal, reader, options.mappers);
    } catch (error) {
      throw error instanceof NotReady ? new StartupError(error.message) : error;
    }

    if (flags.output) print(proposal.resources, flags.output);
    if (!flags.dryRun) return carryOut(request, proposal, flags, options);
    if (!flags.output)
      for (const { kind, metadata } of proposal.resources)
        console.log(printable(`${kind}/${metadata.name} would be applied`));
    if (proposal.forOwner.length > 0) console.error(requestToOwner(request, proposal));
  });
}
