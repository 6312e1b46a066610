import { createHash, randomBytes } from "node:crypto";
import { fromConda } from "./cache.js";
import { DATABASE, freePort, USERNAME, type ServerKind } from "./server.js";

function passwordHash(password: string) {
  const salt = randomBytes(4);
  return Buffer.concat([salt, createHash("sha256").update(salt).update(password).digest()]).toString(
    "base64",
  );
}

export const rabbitmq: ServerKind = {
  type: "rabbitmq",
  title: "RabbitMQ 4.2.5",
  install: () => fromConda("rabbitmq", ["rabbitmq-server==4.2.5"]),

  async start({ installed, port, password, tls, pem, path, write, launch }) {
    const definitions = {
      vhosts: [{ name: DATABASE }],
      users: [{ name: USERNAME, password_hash: passwordHash(password), tags: [] }],
      permissions: [{ user: USERNAME, vhost: DATABASE, configure: ".*", write: ".*", read: ".*" }],
    };
    const secure = [
      "listeners.tcp = none",
      `listeners.ssl.1 = 127.0.0.1:${port}`,
      `ssl_options.certfile = ${pem.cert}`,
      `ssl_options.keyfile = ${pem.key}`,
      "ssl_options.verify = verify_none",
    ];
    const configuration = [
      ...(tls ? secure : [`listeners.tcp.1 = 127.0.0.1:${port}`]),
      "distribution.listener.interface = 127.0.0.1",
      "definitions.import_backend = local_filesystem",
      `definitions.local.path = ${await write("definitions.json", JSON.stringify(definitions))}`,
    ];

    // Left to itself, Erlang starts a port mapper that outlives it and listens on every interface.
    const mapper = { ERL_EPMD_ADDRESS: "127.0.0.1", ERL_EPMD_PORT: `${await freePort()}` };
    await launch("epmd", [], mapper).untilListening(Number(mapper.ERL_EPMD_PORT));
    const server = launch(`${installed}/lib/rabbitmq/sbin/rabbitmq-server`, [], {
      ...mapper,
      RABBITMQ_NODENAME: "rabbit@localhost",
      RABBITMQ_DIST_PORT: `${await freePort()}`,
      RABBITMQ_CONFIG_FILE: await write("rabbitmq.conf", `${configuration.join("\n")}\n`),
      RABBITMQ_ENABLED_PLUGINS_FILE: await write("plugins", "[]."),
      RABBITMQ_MNESIA_BASE: path("data"),
      RABBITMQ_LOG_BASE: path("log"),
      RABBITMQ_LOGS: "-",
      RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: "+S 1:1 +sbwt none +sbwtdcpu none +sbwtdio none",
    });
    await server.untilListening(port);
  },
};
