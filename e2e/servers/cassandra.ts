import { Client } from "cassandra-driver";
import { fromMaven, THRIFTY_JVM } from "./cache.js";
import { DATABASE, freePort, USERNAME, type ServerKind } from "./server.js";

const OPENED =
  `java.io java.lang java.lang.reflect java.nio java.util java.util.concurrent java.util.concurrent.atomic
  jdk.internal.misc jdk.internal.ref sun.nio.ch`.split(/\s+/);

export const cassandra: ServerKind = {
  type: "cassandra",
  title: "Cassandra 5.0.9",
  install: () => fromMaven("cassandra", ["org.apache.cassandra:cassandra-all:5.0.9"]),

  async start({ installed, port, password, tls, pem, path, write, launch }) {
    const gossip = await freePort();
    const configuration = {
      partitioner: "org.apache.cassandra.dht.Murmur3Partitioner",
      endpoint_snitch: "GossipingPropertyFileSnitch",
      authenticator: "PasswordAuthenticator",
      commitlog_sync: "periodic",
      commitlog_sync_period: "10s",
      num_tokens: 1,
      listen_address: "127.0.0.1",
      rpc_address: "127.0.0.1",
      storage_port: gossip,
      native_transport_port: port,
      seed_provider: [
        {
          class_name: "org.apache.cassandra.locator.SimpleSeedProvider",
          parameters: [{ seeds: `127.0.0.1:${gossip}` }],
        },
      ],
      client_encryption_options: {
        enabled: tls,
        optional: false,
        keystore: pem.pair,
        ssl_context_factory: { class_name: "org.apache.cassandra.security.PEMBasedSslContextFactory" },
      },
    };
    const properties = {
      "cassandra-foreground": "yes",
      "cassandra.config": `file://${await write("cassandra.yaml", JSON.stringify(configuration))}`,
      "cassandra-rackdc.properties": `file://${await write("rack.properties", "dc=dc1\nrack=rack1\n")}`,
      "cassandra.storagedir": path("data"),
      "cassandra.skip_wait_for_gossip_to_settle": 0,
      "cassandra.superuser_setup_delay_ms": 0,
      "cassandra.auth_bcrypt_gensalt_log2_rounds": 4,
      "cassandra.unsafesystem": true,
      "logback.configurationFile": await write("logback.xml", LOGGING),
    };
    const server = launch("java", [
      ...THRIFTY_JVM,
      "-Xmx768m",
      "-cp",
      `${installed}/*`,
      `-javaagent:${installed}/jamm-0.4.0.jar`,
      ...OPENED.map((name) => `--add-opens=java.base/${name}=ALL-UNNAMED`),
      ...Object.entries(properties).map(([name, value]) => `-D${name}=${value}`),
      "org.apache.cassandra.service.CassandraDaemon",
    ]);

    async function admin(cql: string) {
      const client = new Client({
        contactPoints: [`127.0.0.1:${port}`],
        localDataCenter: "dc1",
        credentials: { username: "cassandra", password: "cassandra" },
        // The certificate may be a bad one on purpose.
        ...(tls && { sslOptions: { rejectUnauthorized: false } }),
      });
      const { rows } = await client.execute(cql).finally(() => client.shutdown());
      return JSON.stringify(rows ?? []);
    }
    await server.untilSaid("Startup complete");
    const replication = "{'class': 'SimpleStrategy', 'replication_factor': 1}";
    await server.until(() =>
      admin(`CREATE KEYSPACE IF NOT EXISTS ${DATABASE} WITH replication = ${replication}`).then(Boolean),
    );
    await admin(`CREATE USER ${USERNAME} WITH PASSWORD '${password.replaceAll("'", "''")}'`);
    return admin;
  },
};

const LOGGING = `<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender"><encoder><pattern>%msg%n</pattern></encoder></appender>
  <root level="INFO"><appender-ref ref="out"/></root>
</configuration>`;
