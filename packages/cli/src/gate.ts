import { addClusterFlags, runWithFlags, type RunFlags } from "@svcbind/conventions";
import { Command } from "commander";
import { defaultImage, imageOption } from "./check/image.js";
import { withCluster } from "./cluster.js";

interface GateFlags extends Omit<RunFlags, "namespace"> {
  namespace?: string;
  manifests?: boolean;
  image?: string;
}

const EXAMPLES = `
Examples:
  svcbind gate --manifests -n shop | kubectl apply -f -
  kubectl annotate recipe/orders -n shop svcbind.service.binding/gate=true`;

// Each login is a process of its own.
const WORKERS = 4;

async function printManifests(flags: GateFlags, env: NodeJS.ProcessEnv): Promise<void> {
  const { gateManifests } = await import("@svcbind/check/gate");
  const { stringify } = await import("yaml");
  const { namespace: given, image } = flags;
  const objects =
    given && image
      ? gateManifests(given, image)
      : await withCluster(flags, env, async (client, namespace) =>
          gateManifests(namespace, image ?? (await defaultImage(client))),
        );
  process.stdout.write(
    objects.map((object) => `---\n${stringify(object, { aliasDuplicateObjects: false })}`).join(""),
  );
}

async function runGate(flags: GateFlags, env: NodeJS.ProcessEnv): Promise<void> {
  const { checkBindings, loginsInChild } = await import("@svcbind/check");
  const { gateController } = await import("@svcbind/check/gate");
  const namespace = await withCluster(flags, env, async (_, own) => own);
  const gate = gateController(
    namespace,
    async (binding) => (await checkBindings([binding], loginsInChild(env)))[0]!,
  );
  await runWithFlags(
    [gate],
    { ...flags, namespace: [namespace], workers: WORKERS, leaseDuration: 15, logLevel: "info" },
    env,
  );
}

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
    await (flags.manifests ? printManifests(flags, env) : runGate(flags, env));
  });
}
