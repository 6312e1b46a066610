import type { WebhookOptions } from "@svcbind/core/webhook";
import { addRunFlags, runWithFlags, type RunFlags } from "@svcbind/kube";
import { Command } from "commander";
import { ALL, COMPONENTS, mapperComponent, type Component } from "./catalog.js";
import { didYouMean } from "@svcbind/hints";
import { addMapperFlag, loadVendorMappers } from "./vendor-mappers.js";
import { addWebhookFlags } from "./webhook-flags.js";

export interface RunOptions extends RunFlags, WebhookOptions {
  mapper?: string[];
  oamNamespace?: string;
}

const EXAMPLES = `
Examples:
  svcbind run all
  svcbind run core jsonpath -n shop -n billing
  svcbind run --mapper @example/jdbc-mapper
  svcbind run core --leader-elect --health-probe-bind-address :8081 --metrics-bind-address :8080`;

async function select(names: string[], options: RunOptions, command: Command): Promise<Component[]> {
  const vendors = await loadVendorMappers(options.mapper);
  const choices = [...Object.keys(COMPONENTS), "all"].join(", ");
  if (names.length + vendors.length === 0) command.error(`error: name the controllers to run: ${choices}`);

  const components = await Promise.all(vendors.map(mapperComponent));
  for (const name of new Set(names.flatMap((each) => (each === "all" ? ALL : [each])))) {
    const load = Object.hasOwn(COMPONENTS, name) ? COMPONENTS[name] : undefined;
    if (load) components.push(await load());
    else if (!vendors.some((vendor) => vendor.name === name)) {
      const hint = didYouMean(name, Object.keys(COMPONENTS)) || `; choose from: ${choices}`;
      command.error(`error: there is no controller ${JSON.stringify(name)}${hint}`);
    }
  }
  return components;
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
  addWebhookFlags(addMapperFlag(command));
  return command.action(async (names: string[], options: RunOptions) => {
    const components = await select(names, options, command);
    const controllers = components.map((component) => component.controller(options));
    await runWithFlags(controllers, options, env);
  });
}
