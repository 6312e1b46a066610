import {
  entryNotes,
  applyAll,
  boundLines,
  describeFault,
  formatOwnerRequest,
  loginLines,
} from "@svcbind/bind";
import { lookAround, offeringOf, planInCluster, requestOf, tryAll } from "@svcbind/bind";
import type { BindPlan, BindRequest, Session, ShapingFlags } from "@svcbind/bind";
import { printable } from "@svcbind/conventions";
import { toYaml } from "@svcbind/conventions/install";
import { formatTree, inspectLive, upstreamFirst, type Report } from "@svcbind/explain";
import { ApiError, NotReady, StartupError, textAt } from "@svcbind/kube";
import { namedRef, serviceOf } from "@svcbind/mapper-sdk/internal";
import { isDryRun, printData, type DataFormat, type DryRunFlags } from "../output-flag.js";
import { label, pairingOf, withSession, type PairingFlags } from "./pairing.js";

export interface BindFlags extends PairingFlags, ShapingFlags, DryRunFlags {
  output?: DataFormat;
  timeout: number;
  check?: boolean;
  image?: string;
}

type Say = (text: string) => void;

const OF_ROLLOUT = ["OldTemplate", "OldRevision"];
/** The workload is bound all the same: its rollout has only begun, or it may not need a type. */
const AFTER_BINDING = new Set([...OF_ROLLOUT, "TypeMissing", "BindingRequired"]);

/** Only a chain that works counts, and not the last good Secret of one that is broken. */
function isBound({ root }: Report): boolean {
  return (
    root.state !== "Unknown" &&
    upstreamFirst(root).every(({ findings }) => findings.every(({ reason }) => AFTER_BINDING.has(reason)))
  );
}

/** Ctrl-C ends the wait, and not the process, so that the trial imports are deleted. */
async function planInterruptibly(
  session: Session,
  request: BindRequest,
  deadline: AbortSignal,
): Promise<BindPlan> {
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort();
  process.once("SIGINT", interrupt);
  try {
    return await planInCluster(session, request, AbortSignal.any([deadline, interruption.signal]));
  } finally {
    process.off("SIGINT", interrupt);
    if (interruption.signal.aborted) process.kill(process.pid, "SIGINT");
  }
}

function reportDryRun(
  { resources, offering, forOwner, faults, warnings }: BindPlan,
  request: BindRequest,
  flags: BindFlags,
  say: Say,
): void {
  if (!flags.output) for (const object of resources) say(`${label(object)} would be applied`);
  for (const line of loginLines(offering)) say(line);
  for (const note of [...entryNotes(request, offering), ...warnings.map(describeFault)])
    console.error(`Note: ${note}`);
  for (const fault of faults) console.error(`svcbind: ${describeFault(fault)}`);
  if (forOwner) console.error(formatOwnerRequest(forOwner));
  process.exitCode = faults.length > 0 ? 1 : 0;
}

/** Whether the workload is bound. */
async function reportOutcome(
  plan: BindPlan,
  request: BindRequest,
  session: Session,
  say: Say,
): Promise<boolean> {
  const { namespace } = request;
  const binding = plan.resources.at(-1)!;
  const { reader } = await lookAround(session);
  const [report, offering] = await Promise.all([
    inspectLive(namedRef(binding), { ...session, namespace }),
    offeringOf(namespace, serviceOf(binding)!, reader, textAt(binding, "spec", "type")),
  ]);
  const findings = upstreamFirst(report.root).flatMap((link) => link.findings);
  if (isBound(report) && plan.faults.length === 0) {
    const remarks = findings.filter(({ reason }) => !OF_ROLLOUT.includes(reason)).map(describeFault);
    const notes = [...entryNotes(request, offering), ...remarks, ...report.warnings.map(printable)];
    say(["", ...boundLines(request, binding, offering), ...notes.map((note) => `Note: ${note}`)].join("\n"));
    return true;
  }
  const untold = plan.faults.filter(({ cause }) => !findings.some((finding) => finding.cause === cause));
  say(["", formatTree(report), ...untold.map(describeFault), ...loginLines(offering)].join("\n"));
  if (plan.forOwner && findings.some(({ reason }) => reason === "NotGranted" || reason === "Revoked"))
    say(`\n${formatOwnerRequest(plan.forOwner)}`);
  return false;
}

/** Whether each workload logs in. The binding stands by now, so a check that cannot run is a failure like any other. */
async function logsIn(
  { resources, workloads }: BindPlan,
  { client }: Session,
  image: string | undefined,
): Promise<boolean> {
  const { checkWorkload } = await import("../check/workload.js");
  const { namespace = "", name } = resources.at(-1)!.metadata;
  let isGood = workloads.length > 0;
  if (!isGood) console.error("svcbind: there is no workload to check yet");
  for (const workload of workloads) {
    console.log();
    try {
      if (!(await checkWorkload({ client, namespace, workload, bindings: [name], image, output: "text" })))
        isGood = false;
    } catch (error) {
      if (!(error instanceof StartupError || error instanceof ApiError || error instanceof NotReady))
        throw error;
      console.error(`svcbind: the workload is bound, but could not be checked: ${printable(error.message)}`);
      isGood = false;
    }
  }
  return isGood;
}

/** Sets the exit code. */
export async function bind(
  args: [string, string | undefined],
  flags: BindFlags,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  if (flags.check && isDryRun(flags))
    throw new StartupError("--check logs in with a binding that exists, so it cannot go with --dry-run");
  await withSession(flags, env, async (session, namespace) => {
    const request = requestOf(await pairingOf(args, flags, session, namespace), flags);
    const deadline = AbortSignal.timeout(flags.timeout * 1000);
    const plan = await (isDryRun(flags)
      ? planInCluster(session, request)
      : planInterruptibly(session, request, deadline));
    if (flags.dryRun === "server") await tryAll(session, plan.resources);

    const say: Say = flags.output ? console.error : console.log;
    if (flags.output === "yaml") process.stdout.write(toYaml(plan.resources));
    if (flags.output === "json")
      await printData({ apiVersion: "v1", kind: "List", items: plan.resources }, "json");
    if (isDryRun(flags)) return reportDryRun(plan, request, flags, say);

    for await (const [object, change] of applyAll(session, plan.resources, deadline))
      say(`${label(object)} ${change}`);
    const hasWorked = await reportOutcome(plan, request, session, say);
    process.exitCode = hasWorked && (!flags.check || (await logsIn(plan, session, flags.image))) ? 0 : 1;
  });
}
