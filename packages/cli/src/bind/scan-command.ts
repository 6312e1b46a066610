import { addClusterFlags, type ClusterFlags } from "@svcbind/conventions";
import { hasStatus, StartupError, type Client } from "@svcbind/kube";
import { Command, Option } from "commander";
import { outputOption, printData, type DataFormat } from "../output-flag.js";
import { addMapperFlag } from "../vendor-mappers.js";

interface ScanFlags extends ClusterFlags {
  namespace?: string;
  allNamespaces?: boolean;
  output?: DataFormat;
  mapper?: string[];
}

const EXAMPLES = `
Examples:
  svcbind scan -n shop
  svcbind scan -A -o json

Exits with 0 whatever it finds, and with 2 when it could not look.`;

const CRDS = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  plural: "customresourcedefinitions",
  namespaced: false,
};

/** The specification has a label for them. A tenant may not list CRDs, and then sees only the kinds that have a recipe. */
async function provisionedKinds(client: Client): Promise<string[]> {
  const crds = await client
    .list(CRDS, { labelSelector: "servicebinding.io/provisioned-service=true", metadataOnly: true })
    .catch((error: unknown) => (hasStatus(error, 403) ? [] : Promise.reject(error)));
  return crds.map(({ metadata }) => metadata.name);
}

async function scanCluster(flags: ScanFlags, env: NodeJS.ProcessEnv): Promise<void> {
  const [{ formatScan, ifReadable, lookAround, scan }, { withSession }] = await Promise.all([
    import("@svcbind/bind"),
    import("./pairing.js"),
  ]);
  const { allNamespaces = false, output } = flags;
  const report = await withSession({ ...flags, namespace: undefined }, env, async (session, current) => {
    const namespace = allNamespaces ? undefined : (flags.namespace ?? current);
    const around = await lookAround(session, allNamespaces ? "cluster" : "namespace");
    const found =
      namespace &&
      (await ifReadable(
        around.reader.get({ apiVersion: "v1", kind: "Namespace", name: namespace }).then(Boolean),
      ));
    if (found === false) throw new StartupError(`there is no namespace "${namespace}"`);
    const [{ resources: kinds }, provisioned] = await Promise.all([
      session.discovery.all(),
      provisionedKinds(session.client),
    ]);
    return scan({ namespace, current, kinds, provisioned }, around);
  });
  if (output) await printData(report, output);
  else console.log(formatScan(report, allNamespaces));
}

export function scanCommand(env: NodeJS.ProcessEnv): Command {
  const command = new Command("scan")
    .summary("find credentials with no binding, and services to bind")
    .description(
      "Lists the workloads that read credentials without a binding, and the services that could be bound. " +
        "Where it can tell which belongs to which, it prints the bind command. It changes nothing, and prints no value.",
    )
    .option("-n, --namespace <name>", "the namespace (default: the context's)")
    .addOption(new Option("-A, --all-namespaces", "every namespace").conflicts("namespace"))
    .addOption(outputOption("print data in place of the tables"))
    .addHelpText("after", EXAMPLES);
  return addMapperFlag(addClusterFlags(command)).action((flags: ScanFlags) => scanCluster(flags, env));
}
