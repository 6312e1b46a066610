import { connect, type ClusterFlags } from "@svcbind/conventions";
import { ApiError, Client, ConnectionError, StartupError } from "@svcbind/kube";

/** Runs a command against the cluster that the flags name. A failure to reach it becomes a message for the user. */
export async function withCluster<T>(
  flags: ClusterFlags & { namespace?: string },
  env: NodeJS.ProcessEnv,
  run: (client: Client, namespace: string) => Promise<T>,
): Promise<T> {
  const connection = connect({ ...flags, env });
  try {
    return await run(new Client(connection), flags.namespace ?? connection.namespace);
  } catch (error) {
    if (error instanceof ApiError) throw new StartupError(`the cluster refused: ${error.message}`);
    throw error instanceof ConnectionError ? new StartupError(error.message) : error;
  } finally {
    connection.close();
  }
}
