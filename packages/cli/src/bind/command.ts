import { addClusterFlags, positiveInteger } from "@svcbind/conventions";
import { Command, InvalidArgumentError, Option } from "commander";
import { addMapperFlag } from "../vendor-mappers.js";
import type { BindFlags } from "./action.js";

const EXAMPLES = `
Examples:
  svcbind bind cluster/orders deployment/shop
  svcbind bind postgresql/stock deploy/shop --user clerk --database books
  svcbind bind secret/legacy-db deploy/shop --type mysql --env-from DB_
  svcbind bind data/cluster/orders deploy/shop
  svcbind bind cluster/orders deploy/shop --dry-run -o yaml > binding.yaml

Exits with 0 when the workload is bound, 1 when a link is broken, and 2 when nothing was changed.`;

function anotherParameter(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const equals = text.indexOf("=");
  if (equals < 1) throw new InvalidArgumentError("Write it as NAME=VALUE.");
  return { ...earlier, [text.slice(0, equals)]: text.slice(equals + 1) };
}

export function bindCommand(env: NodeJS.ProcessEnv): Command {
  const command = new Command("bind")
    .summary("bind a service to a workload")
    .description(
      "Creates the ServiceBinding, and the Recipe or BindingImport that it needs. It checks first, so a mistake changes nothing, and it waits for the result.",
    )
    .argument("<service>", "KIND/NAME, as kubectl takes it, or NAMESPACE/KIND/NAME")
    .argument("<workload>", "KIND/NAME")
    .option("-n, --namespace <name>", "the workload's namespace (default: the context's)")
    .option("--service-namespace <name>", "the service's namespace, if it is another one")
    .option("--name <name>", "the binding's directory (default: the service's name)")
    .option("--user <name>", "the recipe's parameter user")
    .option("--database <name>", "the recipe's parameter database")
    .option("--param <name=value>", "any parameter of the recipe; repeatable", anotherParameter)
    .option("--recipe <name>", "the recipe, where the service's kind has several")
    .option("--type <type>", "the binding's type, for a Secret that has none")
    .option("--env-from <prefix>", "also make every entry a variable, with this prefix")
    .option("--restart-on-change", "roll the workload out when the credentials change")
    .option("--dry-run", "check, and change nothing")
    .addOption(new Option("-o, --output <format>", "print the resources, for Git").choices(["yaml", "json"]))
    .option(
      "--timeout <seconds>",
      "how long to wait for the controllers",
      (text) => positiveInteger(text.replace(/s$/, "")),
      15,
    )
    .addHelpText("after", EXAMPLES);

  return addMapperFlag(addClusterFlags(command)).action(
    async (service: string, workload: string, flags: BindFlags) => {
      const { bind } = await import("./action.js");
      await bind(service, workload, flags, env);
    },
  );
}
