import { addClusterFlags, type ClusterFlags } from "@svcbind/conventions";
import { Command, Option } from "commander";
import { withCluster } from "./cluster.js";

interface StatusFlags extends ClusterFlags {
  namespace?: string;
  allNamespaces?: boolean;
  output: "table" | "json";
}

const EXAMPLES = `
Examples:
  svcbind status -n shop
  svcbind status -A -o json

Exits with 0 when nothing is broken, 1 when something is, and 2 when it could not look.`;

export function statusCommand(env: NodeJS.ProcessEnv): Command {
  const command = new Command("status")
    .summary("list the bindings, with their health and last rotation")
    .description("Gives a line for each binding. It uses your own rights, and never prints a Secret's value.")
    .option("-n, --namespace <name>", "the namespace (default: the context's)")
    .option("-A, --all-namespaces", "every namespace")
    .addOption(new Option("-o, --output <format>", "the format").choices(["table", "json"]).default("table"))
    .addHelpText("after", EXAMPLES);

  return addClusterFlags(command).action(async (flags: StatusFlags) => {
    const { formatJson, formatOverview, overview } = await import("@svcbind/explain");
    const { allNamespaces = false, output } = flags;
    const found = await withCluster(flags, env, (client, namespace) =>
      overview(client, allNamespaces ? undefined : namespace),
    );
    console.log(output === "json" ? formatJson(found, 2) : formatOverview(found, allNamespaces, new Date()));
    process.exitCode = found.healthy ? 0 : 1;
  });
}
