import {
  connect,
  addClusterFlags,
  anotherNamespace,
  positiveInteger,
  type ClusterFlags,
} from "@svcbind/conventions";
import { ApiError, Client, ConnectionError, describeRef, StartupError } from "@svcbind/kube";
import { Command } from "commander";

interface UnbindFlags extends ClusterFlags {
  namespace?: string[];
  dryRun?: boolean;
  probeSeconds?: number;
}

async function unbind(client: Client, { namespace, dryRun, probeSeconds }: UnbindFlags): Promise<void> {
  const { unbindAll } = await import("@svcbind/core");
  const verb = dryRun ? "would unbind" : "unbound";
  let count = 0;
  for await (const result of unbindAll(client, { namespaces: namespace, dryRun, probeSeconds })) {
    const { workload } = result;
    const what = workload && `${describeRef(workload)} in ${workload.namespace}`;
    if ("failure" in result) {
      console.error(`svcbind: ${what ? `${what} stays bound: ` : ""}${result.failure}`);
      process.exitCode = 1;
    } else {
      const names = result.bindings.map((key) => JSON.stringify(key.slice(key.indexOf("/") + 1)));
      console.log(`${verb} ${what}${names.length > 0 ? ` from ${names.join(", ")}` : ""}`);
      count++;
    }
  }
  console.log(`${verb} ${count} ${count === 1 ? "workload" : "workloads"}`);
}

export function unbindCommand(env: NodeJS.ProcessEnv): Command {
  const command = new Command("unbind")
    .addHelpText("after", "\nExamples:\n  svcbind unbind --all --dry-run\n  svcbind unbind --all -n shop")
    .summary("remove every binding from every workload")
    .description(
      "Removes all that svcbind added to workloads, which rolls them out. Stop the core and the webhook first. " +
        "ServiceBindings and Secrets stay, and so do the bindings of Jobs and Pods, which cannot change.",
    )
    .requiredOption("--all", "confirm that every workload is meant")
    .option("--dry-run", "print what would be unbound, and change nothing")
    .option(
      "--probe-seconds <seconds>",
      "how long to wait for a sign of a running core (default: 5)",
      positiveInteger,
    )
    .option("-n, --namespace <name>", "only this namespace; repeatable (default: all)", anotherNamespace);
  return addClusterFlags(command).action(async (flags: UnbindFlags) => {
    const connection = connect({ kubeconfig: flags.kubeconfig, context: flags.context, env });
    try {
      await unbind(new Client(connection), flags);
    } catch (error) {
      throw error instanceof ApiError || error instanceof ConnectionError
        ? new StartupError(error.message)
        : error;
    } finally {
      connection.close();
    }
  });
}
