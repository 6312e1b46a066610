import { addClusterFlags, table, type ClusterFlags } from "@svcbind/conventions";
import { fieldAt, StartupError, textAt, type Client } from "@svcbind/kube";
import { Command } from "commander";
import { withCluster } from "./cluster.js";
import { outputOption, printData, type DataFormat } from "./output-flag.js";
import { VERSION } from "./version.js";

interface VersionFlags extends ClusterFlags {
  client?: boolean;
  output?: DataFormat;
}

interface InstalledController {
  namespace: string;
  name: string;
  image: string;
}

const DEPLOYMENTS = { apiVersion: "apps/v1", kind: "Deployment", plural: "deployments", namespaced: true };

async function installedControllers(client: Client): Promise<InstalledController[]> {
  const deployments = await client.list(DEPLOYMENTS, { labelSelector: "app.kubernetes.io/name=svcbind" });
  return deployments.map(({ metadata: { namespace = "", name }, spec }) => {
    const [container] = fieldAt(spec, "template", "spec", "containers") as unknown[];
    return { namespace, name, image: textAt(container, "image") ?? "" };
  });
}

/** The command's own version needs no cluster, so one that cannot be asked is only remarked on. */
async function controllersIfReachable(
  flags: VersionFlags,
  env: NodeJS.ProcessEnv,
): Promise<InstalledController[] | undefined> {
  try {
    return await withCluster(flags, env, installedControllers);
  } catch (error) {
    if (!(error instanceof StartupError)) throw error;
    console.error(`svcbind: the controllers are not shown: ${error.message}`);
    return undefined;
  }
}

export function versionCommand(env: NodeJS.ProcessEnv): Command {
  const command = new Command("version")
    .summary("print this version, and the images of the controllers")
    .option("--client", "leave the cluster out")
    .addOption(outputOption("print data in place of text"))
    .addHelpText("after", "\nExamples:\n  svcbind version\n  svcbind version --client -o json");

  return addClusterFlags(command).action(async (flags: VersionFlags) => {
    if (!flags.output) console.log(VERSION);
    const controllers = flags.client ? undefined : await controllersIfReachable(flags, env);
    if (flags.output) return printData({ version: VERSION, controllers }, flags.output);
    const rows = controllers?.map(({ namespace, name, image }) => [namespace, name, image]) ?? [];
    if (rows.length > 0) console.log(`\n${table([["NAMESPACE", "CONTROLLER", "IMAGE"], ...rows])}`);
  });
}
