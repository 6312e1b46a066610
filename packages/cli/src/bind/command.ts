import { addClusterFlags, positiveInteger } from "@svcbind/conventions";
import { Command, InvalidArgumentError, Option } from "commander";
import { imageOption } from "../check/image.js";
import { addDryRunFlags, outputOption } from "../output-flag.js";
import { addMapperFlag } from "../vendor-mappers.js";
import type { BindFlags } from "./action.js";

const EXAMPLES = `
Examples:
  svcbind bind cluster/orders deploy/shop --for django
  svcbind bind postgresql/stock deploy/shop --user clerk --database books
  svcbind bind cluster/orders deploy/shop --env DATABASE_URL=uri --container app
  svcbind bind cluster/orders deploy -l tier=backend
  svcbind bind service/cache deploy/shop --type redis --password-from secret/cache:redis-password
  svcbind bind secret/neon deploy/shop --url-key DATABASE_URL
  svcbind bind data/cluster/orders deploy/shop
  svcbind bind cluster/orders deploy/shop --dry-run -o yaml > binding.yaml

Exits with 0 when the workload is bound, 1 when a link is broken, and 2 when nothing was changed.`;

/** Parses a repeatable flag of the form `shape`. */
function anotherPair(
  shape: string,
): (text: string, earlier?: Record<string, string>) => Record<string, string> {
  return (text, earlier = {}) => {
    const equals = text.indexOf("=");
    if (equals < 1) throw new InvalidArgumentError(`Write it as ${shape}.`);
    const [name, value] = [text.slice(0, equals), text.slice(equals + 1)];
    if (Object.hasOwn(earlier, name) && earlier[name] !== value)
      throw new InvalidArgumentError(`${name} has another value already.`);
    return { ...earlier, [name]: value };
  };
}

/** A second value would silently take the place of the first. */
function onlyOne(text: string, earlier: string | undefined): string {
  if (earlier === undefined || earlier === text) return text;
  throw new InvalidArgumentError(`It has the value ${JSON.stringify(earlier)} already.`);
}

/** The flags that `unbind` shares, since they say which binding is meant. */
export function addPairingFlags(command: Command, timeoutSeconds: number): Command {
  const timeout = new Option("--timeout <seconds>", "how long to wait for the controllers")
    .argParser((text) => positiveInteger(text.replace(/s$/, "")))
    .default(timeoutSeconds);
  return command
    .option(
      "-l, --selector <selector>",
      "the workloads of a kind (default: deployment) that have these labels",
    )
    .option("--service-namespace <name>", "the service's namespace, if it is another one")
    .option("--name <name>", "the binding's directory (default: the service's name)")
    .addOption(timeout);
}

export function bindCommand(env: NodeJS.ProcessEnv): Command {
  const command = new Command("bind")
    .summary("bind a service to a workload")
    .description(
      "Creates the ServiceBinding, and the Recipe or BindingImport that it needs. It checks first, so a mistake changes nothing, and it waits for the result. Run again, it changes only what the flags name.",
    )
    .argument("<service>", "KIND/NAME, as kubectl takes it, or NAMESPACE/KIND/NAME")
    .argument("[workload]", "KIND/NAME, or KIND with -l")
    .option("-n, --namespace <name>", "the workload's namespace (default: the context's)");
  addPairingFlags(command, 15)
    .option("--for <framework>", "give the variables that this framework reads; svcbind recipes lists them")
    .option("--env <NAME=ENTRY>", "give an entry as this variable; repeatable", anotherPair("NAME=ENTRY"))
    .option("--env-from <prefix>", "give every entry as a variable, with this prefix")
    .option(
      "-c, --container <name>",
      "bind only this container; repeatable",
      (name: string, earlier?: string[]) => [...(earlier ?? []), name],
    )
    .option("--user <name>", "the recipe's parameter user")
    .option("--database <name>", "the recipe's parameter database")
    .option("--param <NAME=VALUE>", "any parameter of the recipe; repeatable", anotherPair("NAME=VALUE"))
    .option("--recipe <name>", "the recipe, where the service's kind has several")
    .option("--type <type>", "the type of a Service, or of a Secret that has none")
    .option("--port <port>", "a Service's port, by name or number")
    .option("--password-from <secret/NAME:KEY>", "where a Service's password is")
    .option("--url-key <key>", "the entry of a Secret that holds the service's URL")
    .option("--restart-on-change", "roll out when the credentials change (default: if there are variables)")
    .option("--no-restart-on-change", "never roll out for that")
    .addOption(
      new Option("--check", "then log in from inside the cluster, as svcbind check does").conflicts("output"),
    )
    .addOption(imageOption())
    .addOption(outputOption("print the resources, for Git"))
    .addHelpText("after", EXAMPLES);
  for (const option of command.options)
    if (option.required && !option.parseArg && !option.envVar && option.long !== "--namespace")
      option.argParser(onlyOne);
  addDryRunFlags(command, "check, and change nothing");

  return addMapperFlag(addClusterFlags(command)).action(
    async (service: string, workload: string | undefined, flags: BindFlags) => {
      if (command.getOptionValueSource("image") === "cli" && !flags.check)
        command.error("error: --image goes with --check");
      const { bind } = await import("./action.js");
      await bind([service, workload], flags, env);
    },
  );
}
