import { addRunFlags, runWithFlags, type RunFlags } from "@svcbind/conventions";
import { StartupError } from "@svcbind/kube";
import { Command } from "commander";
import { mapperController } from "./controller.js";
import type { ManifestOptions } from "../install/index.js";
import type { Mapper } from "../contract/mapper.js";

async function printManifests(mapper: Mapper, options: ManifestOptions): Promise<void> {
  // On demand, so that a running controller does not hold the generator.
  const { mapperManifests } = await import("../install/index.js");
  const { toYaml } = await import("@svcbind/conventions/install");
  process.stdout.write(toYaml(mapperManifests(mapper, options)));
}

/** The whole of a mapper's `main`. It gives the commands `run` and `manifests`. */
export async function runMapper(mapper: Mapper): Promise<void> {
  const { kind, apiVersion } = mapper.definition;
  const program = new Command(mapper.name).description(`The controller of ${kind} (${apiVersion}).`);
  addRunFlags(program.command("run"))
    .description("run the controller until it is stopped")
    .action((flags: RunFlags) => runWithFlags([mapperController(mapper)], flags, process.env));
  program
    .command("manifests")
    .description("print its CRD, roles, admission policies and Deployment, for kubectl apply")
    .requiredOption("--image <name>", "an image whose entry point is this program")
    .option("-n, --namespace <name>", "the namespace to run in (default: svcbind-system)")
    .action((options: ManifestOptions) => printManifests(mapper, options));

  try {
    await program.parseAsync();
  } catch (error) {
    if (!(error instanceof StartupError)) throw error;
    program.error(`${mapper.name}: ${error.message}`);
  }
}
