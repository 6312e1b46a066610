import { cassandra } from "./cassandra.js";
import { kafka } from "./kafka.js";
import { minio } from "./minio.js";
import { mongodb } from "./mongodb.js";
import { mariadb, mysql } from "./mysql.js";
import { opensearch } from "./opensearch.js";
import { postgresql } from "./postgresql.js";
import { rabbitmq } from "./rabbitmq.js";
import { start, type ServerOptions } from "./server.js";
import { valkey } from "./valkey.js";

export { createAuthority, issue, type KeyPair } from "./authority.js";
export { PASSWORD, type Server, type ServerOptions } from "./server.js";

export const SERVERS = {
  postgresql,
  mysql,
  mariadb,
  valkey,
  mongodb,
  rabbitmq,
  minio,
  kafka,
  cassandra,
  opensearch,
};
export type ServerName = keyof typeof SERVERS;

/** Starts a real server on loopback, and installs it first if need be. It ends with this process at the latest. */
export function startServer(name: ServerName, options: ServerOptions = {}) {
  return start(SERVERS[name], options);
}

/** The folder with the programs of a server from conda-forge, such as psql. */
export async function programsOf(name: ServerName) {
  return `${await SERVERS[name].install()}/bin`;
}
