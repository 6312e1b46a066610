import type { Target } from "../binding/target.js";
import type { LogIn } from "../drivers/driver.js";
import { startMysqlTls, startPostgresqlTls, type StartTls } from "./start-tls.js";

export interface Protocol {
  driver(): Promise<{ logIn: LogIn }>;
  /** For a protocol that turns to TLS after it has begun. */
  startTls?: StartTls;
  /** What it calls a database, if it has any. */
  databaseNoun?: string;
  /** Why no login can be tried, such as for want of an identity that only the application has. */
  obstacle?(target: Target): string | undefined;
}

const needsAccount = ({ username }: Target): string | undefined =>
  username === undefined ? "the binding names no account" : undefined;

/** The mechanisms that are left out take an identity from the machine, or from a cloud's metadata service. */
const onlyMechanisms =
  (known: RegExp) =>
  ({ settings: { mechanism } }: Target): string | undefined =>
    mechanism === undefined || known.test(mechanism)
      ? undefined
      : "its mechanism needs more than the binding gives";

const search: Protocol = { driver: () => import("../drivers/search.js") };

export const PROTOCOLS = new Map<string, Protocol>(
  Object.entries({
    postgresql: {
      driver: () => import("../drivers/postgresql.js"),
      startTls: startPostgresqlTls,
      databaseNoun: "database",
      obstacle: needsAccount,
    },
    mysql: {
      driver: () => import("../drivers/mysql.js"),
      startTls: startMysqlTls,
      databaseNoun: "database",
      obstacle: needsAccount,
    },
    mongodb: {
      driver: () => import("../drivers/mongodb.js"),
      databaseNoun: "database",
      obstacle: onlyMechanisms(/^(SCRAM-SHA-(1|256)|PLAIN|MONGODB-X509|DEFAULT)$/),
    },
    redis: { driver: () => import("../drivers/redis.js"), databaseNoun: "database" },
    rabbitmq: { driver: () => import("../drivers/rabbitmq.js"), databaseNoun: "virtual host" },
    kafka: {
      driver: () => import("../drivers/kafka.js"),
      obstacle: onlyMechanisms(/^(SCRAM-SHA-(256|512)|PLAIN)$/i),
    },
    cassandra: { driver: () => import("../drivers/cassandra.js"), databaseNoun: "keyspace" },
    clickhouse: { driver: () => import("../drivers/clickhouse.js"), databaseNoun: "database" },
    elasticsearch: search,
    opensearch: search,
    s3: {
      driver: () => import("../drivers/s3.js"),
      databaseNoun: "bucket",
      obstacle: ({ username, password }) =>
        username && password ? undefined : "the binding has no access key",
    },
  } satisfies Record<string, Protocol>),
);
