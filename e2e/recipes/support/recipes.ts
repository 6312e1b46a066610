import { fileURLToPath } from "node:url";

type Entries = Record<string, string | Buffer>;

export interface Recipe {
  folder: string;
  /** Of the ServiceBinding, in the namespace "shop". It binds the Deployment `<name>-app`. */
  name: string;
  /** All that the application is to find. */
  entries: Entries;
  /** When the operator writes `ROTATED` to this key of this Secret, these entries change. */
  rotation: { secret: string; key: string; changes: Entries };
}

export const ROTATED = `n3w &<="'/`;

export const RECIPES_FOLDER = fileURLToPath(new URL("../../../examples/recipes", import.meta.url));

/** Entries as they stand in a Secret's `data`. */
export function asSecretData(entries: Entries): Record<string, string> {
  return Object.fromEntries(
    Object.entries(entries).map(([key, value]) => [key, Buffer.from(value).toString("base64")]),
  );
}

export const recipes: Recipe[] = [
  {
    folder: "rabbitmq",
    name: "bus",
    entries: {
      type: "rabbitmq",
      provider: "rabbitmq",
      host: "bus.shop.svc",
      port: "5672",
      username: "default_user_k3",
      password: "r4bb1t",
      "virtual-host": "orders",
    },
    rotation: { secret: "bus-default-user", key: "password", changes: { password: ROTATED } },
  },
  {
    folder: "cloudnative-pg",
    name: "orders",
    entries: {
      type: "postgresql",
      host: "orders-rw",
      port: "5432",
      database: "app",
      username: "app",
      password: "pw0rders",
      certificates: "CA-PEM",
      sslrootcert: "certificates",
      sslmode: "verify-full",
    },
    rotation: { secret: "orders-app", key: "password", changes: { password: ROTATED } },
  },
  {
    folder: "zalando-postgres",
    name: "stock",
    entries: {
      type: "postgresql",
      host: "acid-stock.shop.svc",
      port: "5432",
      database: "stock",
      sslmode: "require",
      username: "stock_app",
      password: "pwSt0ck",
    },
    rotation: {
      secret: "stock-app.acid-stock.credentials.postgresql.acid.zalan.do",
      key: "password",
      changes: { password: ROTATED },
    },
  },
  {
    folder: "crunchy-postgres",
    name: "ledger",
    entries: {
      type: "postgresql",
      provider: "crunchydata",
      host: "ledger-primary.shop.svc",
      port: "5432",
      database: "books",
      username: "clerk",
      password: "a@b/c<d=e+f",
      certificates: "CA-PEM",
      uri: "postgresql://clerk:a%40b%2Fc%3Cd%3De%2Bf@ledger-primary.shop.svc:5432/books",
    },
    rotation: {
      secret: "ledger-pguser-clerk",
      key: "password",
      changes: {
        password: ROTATED,
        uri: "postgresql://clerk:n3w%20%26%3C%3D%22%27%2F@ledger-primary.shop.svc:5432/books",
      },
    },
  },
  {
    folder: "mongodb-community",
    name: "docs",
    entries: {
      type: "mongodb",
      uri: "mongodb://web:pwD0cs@docs-0.docs-svc.shop.svc.cluster.local:27017/cms?replicaSet=docs&ssl=false",
    },
    rotation: { secret: "docs-cms-web", key: "connectionString.standard", changes: { uri: ROTATED } },
  },
  {
    folder: "cert-manager",
    name: "client",
    entries: {
      type: "mtls",
      "tls.crt": "LEAF-PEM",
      "private-key": "KEY-PEM",
      "keystore.p12": Buffer.from("MIIBAv7t/u0=", "base64"),
    },
    rotation: { secret: "client-tls", key: "tls.key", changes: { "private-key": ROTATED } },
  },
  {
    folder: "strimzi",
    name: "checkout",
    entries: {
      type: "kafka",
      "bootstrap-servers": "events-kafka-bootstrap.shop.svc:9093",
      certificates: "CA-PEM",
      securityProtocol: "SASL_SSL",
      saslMechanism: "SCRAM-SHA-512",
      user: "checkout",
      password: "pwK4fka",
    },
    rotation: { secret: "checkout", key: "password", changes: { password: ROTATED } },
  },
  {
    folder: "elasticsearch",
    name: "find",
    entries: {
      type: "elasticsearch",
      uris: "https://find-es-http.shop.svc:9200",
      username: "elastic",
      password: "pwF1nd",
      certificates: "CA-PEM",
    },
    rotation: { secret: "find-es-elastic-user", key: "elastic", changes: { password: ROTATED } },
  },
  {
    folder: "ack-rds",
    name: "crm",
    entries: {
      type: "postgresql",
      host: "crm.x1.rds.example.test",
      port: "5432",
      database: "crm",
      username: "owner",
      password: "pwCrm1",
    },
    rotation: { secret: "crm-master", key: "pw", changes: { password: ROTATED } },
  },
  {
    folder: "rook-bucket",
    name: "media",
    entries: {
      type: "s3",
      uri: "http://rgw.rook-ceph.svc:80",
      bucket: "media-7f3a",
      region: "",
      "access-key-id": "fake-id",
      "secret-access-key": "fake-secret",
    },
    rotation: { secret: "media", key: "AWS_SECRET_ACCESS_KEY", changes: { "secret-access-key": ROTATED } },
  },
];
