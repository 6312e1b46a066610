import type { RenderFlags } from "@svcbind/render";
import { Command, Option } from "commander";
import { addMapperFlag } from "../vendor-mappers.js";

const EXAMPLES = `
Exits 0 if every mapper and binding is Ready, 1 if one is not, and 2 on unreadable input.
Secrets' values are masked unless --show-secrets is given.

Examples:
  svcbind render -f binding.yaml -f app.yaml
  svcbind render --placeholders -f manifests > /dev/null
  helm template shop ./chart -n shop | svcbind render -n shop -f -
  svcbind render -f manifests --bindings-dir .bindings > /dev/null`;

async function action(flags: RenderFlags): Promise<void> {
  // Imported here, so that a controller's process never holds this code.
  const { runRender } = await import("@svcbind/render");
  const { loadMappers } = await import("../mappers.js");
  process.exitCode = await runRender(flags, {
    loadMappers,
    stdin: () => process.stdin,
    stdout: (text) => void process.stdout.write(text),
    stderr: (text) => void process.stderr.write(text),
  });
}

export function renderCommand(): Command {
  const command = new Command("render")
    .summary("show what the controllers would make of files, with no cluster")
    .description(
      "Prints the given mappers and bindings with their status, the Secrets they produce, and the workloads as bound.",
    )
    .requiredOption("-f, --filename <path...>", "files or folders of YAML or JSON; - is standard input")
    .option("-R, --recursive", "also read the folders inside a folder")
    .option("-n, --namespace <name>", 'the namespace of objects that name none (default: "default")')
    .addOption(
      new Option("-o, --output <format>", "the output's format").choices(["yaml", "json"]).default("yaml"),
    )
    .option("--show-secrets", "print the Secrets' values, which are otherwise masked")
    .option("--placeholders", "assume what operators will make, to check a folder from Git")
    .option("--bindings-dir <folder>", "also write the bindings' files there, for SERVICE_BINDING_ROOT")
    .option("--workload <[kind/]name>", "with --bindings-dir, only the bindings of this workload")
    .option("--oam-namespace <name>", "use the OAM definitions in this namespace, as the core's flag does");
  return addMapperFlag(command).addHelpText("after", EXAMPLES).action(action);
}
