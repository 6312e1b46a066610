import { addClusterFlags } from "@svcbind/conventions";
import { Command } from "commander";
import { imageOption } from "../check/image.js";
import type { GateFlags } from "./action.js";

const EXAMPLES = `
Examples:
  svcbind gate --manifests -n shop | kubectl apply -f -
  kubectl annotate recipe/orders -n shop svcbind.service.binding/gate=true`;

export function gateCommand(env: NodeJS.ProcessEnv): Command {
  const command: Command = new Command("gate")
    .summary("log in with new credentials before they reach workloads")
    .description("Runs the gate of one namespace until it is stopped, or prints what runs it there.")
    .option("-n, --namespace <name>", "the namespace (default: the Pod's or context's)")
    .option("--manifests", "print its Deployment, account and role")
    .addOption(imageOption())
    .option("--health-probe-bind-address <address>", "serve /healthz and /readyz, such as on :8081")
    .option("--metrics-bind-address <address>", "serve Prometheus /metrics, such as on :8080")
    .addHelpText("after", EXAMPLES);
  return addClusterFlags(command).action(async (flags: GateFlags) => {
    const stray = flags.manifests
      ? (flags.healthProbeBindAddress ?? flags.metricsBindAddress) !== undefined
      : command.getOptionValueSource("image") === "cli";
    if (stray) command.error("error: --image goes with --manifests, and the addresses go without it");
    const { printManifests, runGate } = await import("./action.js");
    await (flags.manifests ? printManifests(flags, env) : runGate(flags, env));
  });
}
