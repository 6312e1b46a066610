import { didYouMean, addRunFlags, runWithFlags } from "@svcbind/conventions";
import { type Controller } from "@svcbind/kube";
import { Command } from "commander";
import { ALL, COMPONENTS, mapperComponent, MAPPERS } from "./catalog.js";
import { keepHeapSmall } from "./heap.js";
import type { RunOptions } from "./run-options.js";
import { addMapperFlag, loadVendorMappers } from "./vendor-mappers.js";
import { addWebhookFlags, secondsUpTo } from "./webhook-flags.js";

const EXAMPLES = `
Examples:
  svcbind run all
  svcbind run core jsonpath -n shop -n billing
  svcbind run --mapper @example/jdbc-mapper
  svcbind run core --leader-elect --health-probe-bind-address :8081 --metrics-bind-address :8080`;

async function select(names: string[], flags: RunOptions, command: Command): Promise<Controller[]> {
  const vendors = await loadVendorMappers(flags.mapper);
  const options = { ...flags, mappers: vendors };
  const choices = [...Object.keys(COMPONENTS), "all"].join(", ");
  if (names.length + vendors.length === 0) command.error(`error: name the controllers to run: ${choices}`);

  // Beside `recipe`, a vendor's mapper may be wanted only as a step, which needs no CRD.
  const mayBeStep = names.includes("recipe") || names.includes("all");
  const controllers: Controller[] = [];
  for (const vendor of vendors) {
    const optional = mayBeStep && !names.includes(vendor.name);
    controllers.push({ ...(await mapperComponent(vendor)).controller(options), optional });
  }
  for (const name of new Set(names.flatMap((each) => (each === "all" ? ALL : [each])))) {
    const load = Object.hasOwn(COMPONENTS, name) ? COMPONENTS[name] : undefined;
    // An upgrade may bring a mapper and leave the CRDs alone, and `all` must still start.
    const optional = name in MAPPERS && !names.includes(name);
    if (load) controllers.push({ ...(await load()).controller(options), optional });
    else if (!vendors.some((vendor) => vendor.name === name)) {
      const hint = didYouMean(name, Object.keys(COMPONENTS)) || `; choose from: ${choices}`;
      command.error(`error: there is no controller ${JSON.stringify(name)}${hint}`);
    }
  }
  return controllers;
}

export function runCommand(env: NodeJS.ProcessEnv): Command {
  const command = new Command("run")
    .summary("run controllers against a cluster")
    .description("Runs controllers until it is stopped. With no flags it opens no port and holds no Lease.")
    .argument("[names...]", `${Object.keys(COMPONENTS).join(", ")}, or all`)
    .addHelpText("after", EXAMPLES);
  addRunFlags(command).option(
    "--oam-namespace <name>",
    "take workload mappings from the OAM definitions there",
  );
  command.option(
    "--restore-grace-seconds <seconds>",
    "how long a workload that is created bound waits for its bindings (default: 120)",
    secondsUpTo(86_400),
  );
  addWebhookFlags(addMapperFlag(command));
  return command.action(async (names: string[], options: RunOptions) => {
    keepHeapSmall();
    await runWithFlags(await select(names, options, command), options, env);
  });
}
