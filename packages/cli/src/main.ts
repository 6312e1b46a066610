#!/usr/bin/env node
import { basename } from "node:path";
import { StartupError } from "@svcbind/kube";
import { Command } from "commander";
import { bindCommand } from "./bind/command.js";
import { checkCommand } from "./check/command.js";
import { scanCommand } from "./bind/scan-command.js";
import { unbindCommand } from "./bind/unbind-command.js";
import { completeCommand, completionCommand } from "./completion/command.js";
import { demoCommand } from "./demo/command.js";
import { execCommand } from "./exec/command.js";
import { explainCommand } from "./explain/command.js";
import { printable } from "@svcbind/conventions";
import { gateCommand } from "./gate/command.js";
import { recipesCommand } from "./recipes/command.js";
import { renderCommand } from "./render/command.js";
import { runCommand } from "./run.js";
import { statusCommand } from "./status/command.js";
import { versionCommand } from "./version-command.js";
import { VERSION } from "./version.js";

const EXAMPLES = `
Examples:
  svcbind demo                                 see a chain work, with no cluster of your own
  svcbind bind cluster/orders deploy/shop      bind an operator's database to a workload
  svcbind status -A                            see the health of every binding
  svcbind render -f manifests/                 check files before you apply them
  svcbind explain servicebinding/db -n shop    find the broken link
  svcbind run all                              run the controllers against the current context`;

const isPlugin = basename(process.argv[1] ?? "").startsWith("kubectl-");
const program = new Command(isPlugin ? "kubectl svcbind" : "svcbind")
  .description("Connects Kubernetes workloads to services.")
  .version(VERSION)
  .enablePositionalOptions()
  .addHelpText("after", EXAMPLES)
  .addCommand(bindCommand(process.env))
  .addCommand(checkCommand(process.env))
  .addCommand(completionCommand())
  .addCommand(completeCommand(process.env), { hidden: true })
  .addCommand(demoCommand(process.env))
  .addCommand(execCommand(process.env))
  .addCommand(explainCommand(process.env))
  .addCommand(gateCommand(process.env))
  .addCommand(recipesCommand(process.env))
  .addCommand(renderCommand())
  .addCommand(runCommand(process.env))
  .addCommand(scanCommand(process.env))
  .addCommand(statusCommand(process.env))
  .addCommand(unbindCommand(process.env))
  .addCommand(versionCommand(process.env));

// Exit code 1 is an answer, "not Ready", so a mistyped command line gives 2.
for (const command of [program, ...program.commands]) {
  command.exitOverride(({ exitCode }) => process.exit(exitCode && 2));
}
// A reader such as `head` may stop early, which is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof StartupError)) throw error;
  console.error(`svcbind: ${error.message.split("\n").map(printable).join("\n")}`);
  process.exitCode = ["bind", "check", "explain", "recipes", "scan", "status"].includes(program.args[0] ?? "")
    ? 2
    : 1;
}
