import { addClusterFlags } from "@svcbind/conventions";
import { Command } from "commander";
import type { ExecFlags } from "./action.js";

const EXAMPLES = `
Examples:
  svcbind exec deploy/shop -- npm run dev
  svcbind exec deploy/shop -- sh -c 'psql "$DATABASE_URL"'

Exits with the command's code, or with 125 if it could not give it the bindings.`;

export function execCommand(env: NodeJS.ProcessEnv): Command {
  const command = new Command("exec")
    .summary("run a local command with a workload's bindings")
    .description(
      "Gives a command on this machine the variables and files that a workload's bindings give, " +
        "with ports forwarded to the services in the cluster. It uses your own rights.",
    )
    .usage("KIND/NAME [options] -- COMMAND [ARGUMENT...]")
    .argument("<workload>", "KIND/NAME, as kubectl takes it")
    .argument("<command...>", "the program to run, and its arguments")
    .option("-n, --namespace <name>", "the namespace (default: the context's)")
    .option("-c, --container <name>", "whose bindings to give (default: the first container that has any)")
    .addHelpText("after", EXAMPLES);
  return addClusterFlags(command).action(async (workload: string, words: string[], flags: ExecFlags) => {
    const { exec } = await import("./action.js");
    await exec(workload, words, flags, env);
  });
}
