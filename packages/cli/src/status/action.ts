import { printable, type ClusterFlags } from "@svcbind/conventions";
import { awaitArrival, formatArrival, formatData, formatOverview, overview } from "@svcbind/explain";
import { parseSubject, resolveSubject, type DataFormat, type LiveOptions } from "@svcbind/explain";
import { DiscoverySnapshot } from "@svcbind/kube";
import { withCluster } from "../cluster.js";
import { loadMappers } from "../mappers.js";

export interface StatusFlags extends ClusterFlags {
  namespace?: string;
  allNamespaces?: boolean;
  output: "table" | DataFormat;
  wait?: string;
  timeout: number;
  except?: string[];
  exec: boolean;
  mapper?: string[];
}

async function list({ allNamespaces, output }: StatusFlags, options: LiveOptions): Promise<boolean> {
  const scope = allNamespaces ? undefined : options.namespace;
  const found = await overview(scope, options);
  console.log(output === "table" ? formatOverview(found, scope, new Date()) : formatData(found, output));
  return found.healthy;
}

async function wait(typed: string, flags: StatusFlags, options: LiveOptions): Promise<boolean> {
  const subject = await resolveSubject(parseSubject([typed]), options);
  const except = await Promise.all(
    (flags.except ?? []).map((each) => resolveSubject(parseSubject([each]), options)),
  );
  let shown: readonly string[] = [];
  const onProgress = (waitingFor: readonly string[]): void => {
    for (const each of waitingFor) if (!shown.includes(each)) console.error(`Waiting for ${printable(each)}`);
    shown = waitingFor;
  };
  const arrival = await awaitArrival(subject, {
    ...options,
    timeoutSeconds: flags.timeout,
    except,
    mayExec: flags.exec,
    onProgress,
  });
  console.log(
    flags.output === "table"
      ? formatArrival(arrival, options.namespace).map(printable).join("\n")
      : formatData(arrival, flags.output),
  );
  return arrival.arrived;
}

/** Sets the exit code. */
export async function status(flags: StatusFlags, env: NodeJS.ProcessEnv): Promise<void> {
  const isWell = await withCluster(flags, env, async (client, namespace) => {
    const options = {
      client,
      namespace,
      discovery: new DiscoverySnapshot(client),
      mappers: await loadMappers(flags.mapper),
    };
    return flags.wait === undefined ? list(flags, options) : wait(flags.wait, flags, options);
  });
  process.exitCode = isWell ? 0 : 1;
}
