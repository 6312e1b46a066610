import cassandra from "cassandra-driver";
import { formatAddress } from "../binding/target.js";
import { databaseRefused, loginRejected, StageFailed } from "../login/failure.js";
import type { LogIn } from "./driver.js";

const { errors, policies } = cassandra;
const BAD_CREDENTIALS = cassandra.types.responseErrorCodes.badCredentials;

function understood(error: unknown): unknown {
  const byHost =
    error instanceof errors.NoHostAvailableError ? (error.innerErrors as Record<string, unknown>) : {};
  const [inner = error] = Object.values(byHost);
  if (!(inner instanceof errors.AuthenticationError)) return inner;
  const { code = BAD_CREDENTIALS } = (inner as { additionalInfo?: { code?: number } }).additionalInfo ?? {};
  return code === BAD_CREDENTIALS ? loginRejected("Bad credentials") : inner;
}

export const logIn: LogIn = async ({
  target: { username, password = "", database, settings },
  server,
  tls,
}) => {
  const { ip, port, host } = server;
  const client = new cassandra.Client({
    // One address, since the driver would try the password on each.
    contactPoints: [formatAddress({ host: ip, port })],
    protocolOptions: { port },
    policies: {
      loadBalancing: new policies.loadBalancing.AllowListPolicy(
        new policies.loadBalancing.RoundRobinPolicy(),
        [`${ip}:${port}`],
      ),
    },
    ...(username !== undefined && { credentials: { username, password } }),
    ...(tls && { sslOptions: { ...tls, servername: tls.servername, host } }),
    isMetadataSyncEnabled: false,
    pooling: { warmup: false },
  });
  try {
    await client.connect();
    const nodes = client.hosts.values();
    if (settings.datacenter && !nodes.some(({ datacenter }) => datacenter === settings.datacenter)) {
      const fix = "give the binding a name that `nodetool status` shows";
      throw new StageFailed("database", "the cluster has no datacenter of the binding's name", fix);
    }
    if (database !== undefined) {
      const query = "select keyspace_name from system_schema.keyspaces where keyspace_name in (?, ?)";
      const { rowLength } = await client.execute(query, [database, database.toLowerCase()]);
      if (rowLength === 0) throw databaseRefused("keyspace", "not in system_schema");
    }
    return { version: nodes[0]?.cassandraVersion };
  } catch (error) {
    throw understood(error);
  } finally {
    await client.shutdown();
  }
};
