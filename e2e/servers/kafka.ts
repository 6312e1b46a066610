import { pbkdf2Sync, randomBytes } from "node:crypto";
import { fromMaven, THRIFTY_JVM } from "./cache.js";
import { run } from "./run.js";
import { freePort, USERNAME, type ServerKind } from "./server.js";

/** The storage tool's own syntax cannot hold every password, so it gets the salted form. */
function scramCredential(password: string) {
  const salt = randomBytes(16);
  const salted = pbkdf2Sync(password, salt, 4096, 64, "sha512").toString("base64");
  return `SCRAM-SHA-512=[name=${USERNAME},iterations=4096,salt="${salt.toString("base64")}",saltedpassword="${salted}"]`;
}

export const kafka: ServerKind = {
  type: "kafka",
  title: "Kafka 4.1.2",
  install: () => fromMaven("kafka", ["org.apache.kafka:kafka_2.13:4.1.2", "org.slf4j:slf4j-simple:1.7.36"]),

  async start({ installed, port, password, tls, byCertificate, pem, path, write, launch }) {
    const [controller, internal] = [await freePort(), await freePort()];
    const configuration = await write(
      "server.properties",
      `process.roles=broker,controller
      node.id=1
      log.dirs=${path("data")}
      controller.quorum.voters=1@127.0.0.1:${controller}
      controller.listener.names=CONTROLLER
      inter.broker.listener.name=INTERNAL
      listeners=CLIENT://127.0.0.1:${port},CONTROLLER://127.0.0.1:${controller},INTERNAL://127.0.0.1:${internal}
      advertised.listeners=CLIENT://localhost:${port},INTERNAL://127.0.0.1:${internal}
      listener.security.protocol.map=CLIENT:${byCertificate ? "" : "SASL_"}${tls ? "SSL" : "PLAINTEXT"},CONTROLLER:PLAINTEXT,INTERNAL:PLAINTEXT
      sasl.enabled.mechanisms=SCRAM-SHA-512
      listener.name.client.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
      ssl.keystore.type=PEM
      ssl.keystore.location=${pem.pair}
      ssl.truststore.type=PEM
      ssl.truststore.location=${pem.ca}
      ssl.client.auth=${byCertificate ? "required" : "none"}
      offsets.topic.replication.factor=1
      offsets.topic.num.partitions=1
      log.cleaner.dedupe.buffer.size=2097152`,
    );
    const java = [...THRIFTY_JVM, "-Xmx384m", "-cp", `${installed}/*`];
    const format = [
      "format",
      "-c",
      configuration,
      "-t",
      "c3ZjYmluZC10ZXN0LWthZg",
      "--add-scram",
      scramCredential(password),
    ];
    await run("java", [...java, "kafka.tools.StorageTool", ...format]);
    await launch("java", [...java, "kafka.Kafka", configuration]).untilSaid("Kafka Server started");
  },
};
