import { addClusterFlags } from "@svcbind/conventions";
import { Command, Option } from "commander";
import { addMapperFlag } from "../vendor-mappers.js";
import type { ExplainFlags } from "./action.js";

const EXAMPLES = `
Examples:
  svcbind explain servicebinding/orders -n shop
  svcbind explain deploy/checkout --watch
  svcbind explain jsonpath orders -o json

Exits with 0 when all is Ready, 1 when not, and 2 when it could not look.`;

export function explainCommand(env: NodeJS.ProcessEnv): Command {
  const command = new Command("explain")
    .summary("show a live chain as a tree, and where it is broken")
    .description(
      "Draws the chain around a binding, a mapper or a workload, and points to the first broken link. " +
        "It uses your own rights, and never prints a Secret's value.",
    )
    .usage("KIND/NAME [options]")
    .argument("<object...>", "KIND/NAME or KIND NAME, as kubectl takes them")
    .option("-n, --namespace <name>", "the namespace (default: the context's)")
    .addOption(
      new Option("-o, --output <format>", "the format").choices(["tree", "json", "yaml"]).default("tree"),
    )
    .option("-w, --watch", "show it again whenever it changes")
    .addHelpText("after", EXAMPLES);
  return addMapperFlag(addClusterFlags(command)).action(async (words: string[], flags: ExplainFlags) => {
    const { explain } = await import("./action.js");
    await explain(words, flags, env);
  });
}
