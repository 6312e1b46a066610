import type { Server, ServerName } from "../../servers/index.js";
import * as images from "./images.js";
import { BOOT_3, BOOT_4, type Image } from "./images.js";

export interface Service {
  server: ServerName;
  byCertificate?: boolean;
  /** What its Secret holds besides the address, account, database and authority. `undefined` leaves an entry out. */
  facts?: (server: Server) => Record<string, string | undefined>;
  prepare?: (server: Server) => Promise<unknown>;
}

const certificateOf = ({ client }: Server) => ({
  password: undefined,
  "tls.crt": client!.cert,
  "tls.key": client!.key,
});

export const SERVICES = {
  postgresql: { server: "postgresql" },
  "postgresql-certificate": { server: "postgresql", byCertificate: true, facts: certificateOf },
  mysql: { server: "mysql" },
  mariadb: { server: "mariadb", facts: () => ({ type: "mariadb" }) },
  valkey: { server: "valkey", facts: () => ({ username: undefined }) },
  "valkey-acl": { server: "valkey", prepare: (server) => server.admin("ACL SETUSER default off") },
  mongodb: { server: "mongodb" },
  rabbitmq: {
    server: "rabbitmq",
    facts: ({ database }) => ({ database: undefined, "virtual-host": database }),
  },
  kafka: { server: "kafka", facts: () => ({ database: undefined, "sasl-mechanism": "SCRAM-SHA-512" }) },
  "kafka-certificate": {
    server: "kafka",
    byCertificate: true,
    facts: (server) => ({ ...certificateOf(server), database: undefined }),
  },
  cassandra: { server: "cassandra", facts: () => ({ "local-datacenter": "dc1" }) },
  opensearch: { server: "opensearch", facts: () => ({ database: undefined }) },
  // OpenSearch stands in for it, and only the clients' HTTP layer is used.
  elasticsearch: { server: "opensearch", facts: () => ({ type: "elasticsearch", database: undefined }) },
  minio: {
    server: "minio",
    facts: ({ username, password, database }) => ({
      username: undefined,
      password: undefined,
      database: undefined,
      "access-key-id": username,
      "secret-access-key": password,
      bucket: database,
    }),
  },
} satisfies Record<string, Service>;

export type ServiceName = keyof typeof SERVICES;

export interface Application {
  /** The argument of `--for`. With none, the application reads the binding's files. */
  for?: string;
  services: ServiceName[];
  image: (service: ServiceName) => Promise<Image>;
  /** Services for which its driver checks the authority, and cannot be told to check the host's name. */
  trustsAnyName?: ServiceName[];
  /** The binding's `file-mode`, without which it refuses a client's key. */
  keyMode?: string;
}

const SQL: ServiceName[] = ["postgresql", "mysql", "mariadb"];
const COMMON: ServiceName[] = [...SQL, "valkey", "valkey-acl", "mongodb", "rabbitmq"];
const SPRING: ServiceName[] = [...COMMON, "kafka", "kafka-certificate", "cassandra", "elasticsearch"];

const QUARKUS_BUILDS: Partial<Record<ServiceName, [extension: string, main: string]>> = {
  postgresql: ["jdbc-postgresql", "Jdbc"],
  mysql: ["jdbc-mysql", "Jdbc"],
  mariadb: ["jdbc-mariadb", "Jdbc"],
  valkey: ["redis-client", "Redis"],
  "valkey-acl": ["redis-client", "Redis"],
  mongodb: ["mongodb-client", "Mongo"],
  rabbitmq: ["messaging-rabbitmq", "Rabbit"],
  kafka: ["kafka-client", "Kafka"],
  "kafka-certificate": ["kafka-client", "Kafka"],
  elasticsearch: ["elasticsearch-rest-client", "Search"],
};

// Spring Cloud Bindings picks MariaDB's driver wherever it finds it, and an application for MySQL has none.
const withCloudBindings = (service: ServiceName) =>
  images.spring(BOOT_3, { cloudBindings: true, without: service === "mysql" ? "mariadb" : undefined });

export const APPLICATIONS: Record<string, Application> = {
  "spring-3": { for: "spring", services: SPRING, image: () => images.spring(BOOT_3) },
  "spring-4": {
    for: "spring",
    services: [...SPRING, "postgresql-certificate"],
    keyMode: "0640",
    image: () => images.spring(BOOT_4),
  },
  "spring-r2dbc": {
    for: "spring",
    services: ["postgresql"],
    image: () => images.spring(BOOT_4, { r2dbc: true }),
  },
  "spring-cloud-bindings": { for: "spring", services: SPRING, image: withCloudBindings },
  "spring-cloud-bindings-alone": { services: SQL, image: withCloudBindings },
  quarkus: {
    for: "quarkus",
    services: Object.keys(QUARKUS_BUILDS) as ServiceName[],
    image: (service) => images.quarkus(...QUARKUS_BUILDS[service]!),
    trustsAnyName: ["rabbitmq"],
  },
  // This client does not say why a handshake failed, so Java is asked to.
  "quarkus-reactive": {
    for: "quarkus",
    services: ["postgresql"],
    image: () => images.quarkus("reactive-pg-client", "Reactive", ["-Djavax.net.debug=ssl:handshake"]),
  },
  django: {
    for: "django",
    services: [...COMMON, "minio"],
    image: () => images.python("shop.py"),
    trustsAnyName: ["rabbitmq"],
  },
  rails: {
    for: "rails",
    services: [...SQL, "valkey", "valkey-acl", "rabbitmq"],
    image: images.rails,
    // The gem mysql2 at 0.5.3 passes no ssl_mode to MariaDB's library.
    trustsAnyName: ["mysql", "mariadb"],
  },
  laravel: { for: "laravel", services: [...SQL, "valkey"], image: images.laravel },
  node: {
    for: "node",
    services: [...COMMON, "opensearch", "minio", "postgresql-certificate"],
    image: images.node,
  },
  go: { for: "go", services: [...COMMON, "minio", "postgresql-certificate"], image: images.go },
  psql: {
    for: "libpq",
    services: ["postgresql", "postgresql-certificate"],
    keyMode: "0640",
    image: () => images.psql(),
  },
  "psql-uri": { services: ["postgresql"], image: () => images.psql('"$(cat /bindings/orders/uri)"') },
  boto3: { for: "aws", services: ["minio"], image: () => images.python("bucket.py") },
};
