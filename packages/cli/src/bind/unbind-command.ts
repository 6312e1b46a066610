import { addClusterFlags, anotherNamespace, positiveInteger } from "@svcbind/conventions";
import { Command, Option } from "commander";
import { addDryRunFlags } from "../output-flag.js";
import { addPairingFlags } from "./command.js";
import type { UnbindFlags } from "./unbind-action.js";

const EXAMPLES = `
Examples:
  svcbind unbind cluster/orders deploy/shop
  svcbind unbind --all --dry-run
  svcbind unbind --all -A`;

export function unbindCommand(env: NodeJS.ProcessEnv): Command {
  const ofOne = ["selector", "serviceNamespace", "name", "timeout"];
  const command = new Command("unbind")
    .summary("undo one bind, or remove every binding from the workloads")
    .description(
      "Deletes the binding of a service and a workload, then its Recipe and BindingImport if nothing else uses them.\n\n" +
        "With --all, it removes all that svcbind added to workloads, which rolls them out. Stop the core and the webhook first. " +
        "ServiceBindings and Secrets stay, and so do the bindings of Jobs and Pods, which cannot change.",
    )
    .argument("[service]", "as for bind")
    .argument("[workload]", "as for bind")
    .option(
      "-n, --namespace <name>",
      "the namespace; repeatable with --all (default: the context's)",
      anotherNamespace,
    );
  addPairingFlags(command, 120)
    .addOption(new Option("--all", "every workload of the namespace").conflicts(ofOne))
    .addOption(new Option("-A, --all-namespaces", "with --all, every namespace").conflicts("namespace"))
    .option(
      "--probe-seconds <seconds>",
      "with --all, how long to wait for a sign of a running core (default: 5)",
      positiveInteger,
    )
    .addHelpText("after", EXAMPLES);
  addDryRunFlags(command, "print what would go, and change nothing");

  return addClusterFlags(command).action(
    async (service: string | undefined, workload: string | undefined, flags: UnbindFlags) => {
      const { all, allNamespaces, probeSeconds, namespace = [] } = flags;
      if ((service === undefined) === !all)
        command.error("error: name a service and a workload, or else pass --all");
      if (!all && (allNamespaces || probeSeconds || namespace.length > 1))
        command.error("error: -A, --probe-seconds and a second -n go with --all");
      const { unbindEverything, unbindOne } = await import("./unbind-action.js");
      await (service === undefined
        ? unbindEverything(flags, env)
        : unbindOne([service, workload], flags, env));
    },
  );
}
