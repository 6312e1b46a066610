import { addClusterFlags, positiveInteger, type ClusterFlags } from "@svcbind/conventions";
import { Command, Option } from "commander";
import { withCluster } from "../cluster.js";
import { imageOption } from "./image.js";
import type { CheckOutput } from "./print.js";

interface CheckFlags extends ClusterFlags {
  dir?: string[];
  asMounted?: boolean;
  namespace?: string;
  image?: string;
  timeout?: number;
  output: CheckOutput;
}

const EXAMPLES = `
Examples:
  svcbind check deploy/shop -n shop
  svcbind check --dir /bindings/orders
  svcbind check --dir "$SERVICE_BINDING_ROOT" -o json

Exits with 0 when no stage fails, 1 when one does, and 2 for bad input or when it could not look.`;

const LOCAL_FLAGS = ["dir", "asMounted", "output"];

async function checkDirectories(
  { dir = [], asMounted, output }: CheckFlags,
  env: NodeJS.ProcessEnv,
): Promise<number> {
  const { checkBindings, loginsInChild, readBindings, summarise } = await import("@svcbind/check");
  const { printReport } = await import("./print.js");
  const found = await Promise.all(dir.map((path) => readBindings(path, asMounted ? "mount" : "folder")));
  // Counted from the start of the command, which must end within 10 s.
  const patienceMs = 8500 - performance.now();
  const report = summarise(await checkBindings(found.flat(), loginsInChild(env, patienceMs)));
  printReport(report, output);
  if (report.ok) return 0;
  return report.bindings.every(({ failure }) => !failure || failure.stage === "binding") ? 2 : 1;
}

async function checkNamed(words: string[], flags: CheckFlags, env: NodeJS.ProcessEnv): Promise<number> {
  const { parseSubject, resolveSubject } = await import("@svcbind/explain");
  const { checkWorkload } = await import("./workload.js");
  const typed = parseSubject(words);
  return withCluster(flags, env, async (client, namespace) => {
    const workload = await resolveSubject(typed, { client, namespace, mappers: [] });
    const { image, output, timeout: seconds } = flags;
    return (await checkWorkload({ client, namespace, workload, image, output, seconds })) ? 0 : 1;
  });
}

export function checkCommand(env: NodeJS.ProcessEnv): Command {
  const command: Command = new Command("check")
    .summary("log in with a workload's bindings, or with a directory")
    .description(
      "Logs in with each binding, and names the first stage that fails: name, connection, TLS, login or database. " +
        "It writes nothing to the service, and never prints a password.",
    )
    .usage("KIND/NAME | --dir DIR [options]")
    .argument("[workload...]", "KIND/NAME, to be checked from a Pod like its own")
    .option(
      "--dir <path>",
      "a binding's directory or their root, to be checked from here; repeatable",
      (path: string, earlier?: string[]) => [...(earlier ?? []), path],
    )
    .option("--as-mounted", "with --dir: take paths and line breaks exactly as an application here would")
    .option("-n, --namespace <name>", "the namespace (default: the context's)")
    .addOption(imageOption())
    .option("--timeout <seconds>", "how long the Pod may take to start (default: 120)", positiveInteger)
    .addOption(
      new Option("-o, --output <format>", "the format").choices(["text", "json", "yaml"]).default("text"),
    )
    .addHelpText("after", EXAMPLES);

  return addClusterFlags(command).action(async (words: string[], flags: CheckFlags) => {
    if ((words.length === 0) === (flags.dir === undefined))
      command.error("error: give either a workload, such as deploy/shop, or --dir");
    if (flags.asMounted && !flags.dir) command.error("error: --as-mounted goes with --dir");
    const stray = command.options.find(
      (option) =>
        !LOCAL_FLAGS.includes(option.attributeName()) &&
        command.getOptionValueSource(option.attributeName()) === "cli",
    );
    if (flags.dir && stray) command.error(`error: --dir uses no cluster, so it does not take ${stray.long}`);
    process.exitCode = await (flags.dir ? checkDirectories(flags, env) : checkNamed(words, flags, env));
  });
}
