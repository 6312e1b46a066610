import { addClusterFlags, positiveInteger } from "@svcbind/conventions";
import { Command, Option } from "commander";
import { addMapperFlag } from "../vendor-mappers.js";
import type { StatusFlags } from "./action.js";

const DEFAULT_TIMEOUT_SECONDS = 300;
const WAIT_OPTIONS = ["timeout", "except", "exec"];

const EXAMPLES = `
Examples:
  svcbind status -n shop
  svcbind status -A -o json
  svcbind status --wait cluster/orders

Exits with 0 when nothing is broken, 1 when something is, and 2 when it could not look.`;

export function statusCommand(env: NodeJS.ProcessEnv): Command {
  const command = new Command("status")
    .summary("list the bindings with their health, or wait for a rotation to arrive")
    .description("Gives a line for each binding. It uses your own rights, and never prints a Secret's value.")
    .option("-n, --namespace <name>", "the namespace (default: the context's)")
    .option("-A, --all-namespaces", "every namespace")
    .addOption(
      new Option("-o, --output <format>", "the format").choices(["table", "json", "yaml"]).default("table"),
    )
    .addOption(
      new Option(
        "--wait <kind/name>",
        "wait until every consumer of this service has its present credentials",
      ).conflicts("allNamespaces"),
    )
    .option("--timeout <seconds>", "how long --wait waits", positiveInteger, DEFAULT_TIMEOUT_SECONDS)
    .option(
      "--except <kind/name>",
      "a consumer not to wait for; repeatable",
      (each: string, earlier: string[] | undefined) => [...(earlier ?? []), each],
    )
    .option("--no-exec", "never read the files in a Pod, and wait out the kubelet's period instead")
    .addHelpText("after", EXAMPLES);

  return addMapperFlag(addClusterFlags(command)).action(async (flags: StatusFlags) => {
    if (flags.wait === undefined && WAIT_OPTIONS.some((name) => command.getOptionValueSource(name) === "cli"))
      command.error("error: --timeout, --except and --no-exec go with --wait");
    const { status } = await import("./action.js");
    await status(flags, env);
  });
}
