import { printable, type ClusterFlags } from "@svcbind/conventions";
import { execBound } from "@svcbind/exec";
import { LiveReader, parseSubject, resolveSubject } from "@svcbind/explain";
import { DiscoverySnapshot, NotReady, StartupError } from "@svcbind/kube";
import { withCluster } from "../cluster.js";

export interface ExecFlags extends ClusterFlags {
  namespace?: string;
  container?: string;
}

/** As `env` and `docker run` do, so that it is not taken for the command's own. */
const OWN_FAILURE = 125;

const say = (line: string): void => console.error(`svcbind: ${printable(line)}`);

/** Sets the exit code. */
export async function exec(
  typed: string,
  command: string[],
  flags: ExecFlags,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  try {
    const subject = parseSubject([typed]);
    process.exitCode = await withCluster(flags, env, async (client, namespace) => {
      const discovery = new DiscoverySnapshot(client);
      const workload = {
        ...(await resolveSubject(subject, { client, namespace, discovery, mappers: [] })),
        namespace,
      };
      return execBound(
        { workload, container: flags.container, command, env, say },
        client,
        new LiveReader(client, discovery),
      );
    });
  } catch (error) {
    if (!(error instanceof StartupError || error instanceof NotReady)) throw error;
    say(error.message);
    process.exitCode = OWN_FAILURE;
  }
}
