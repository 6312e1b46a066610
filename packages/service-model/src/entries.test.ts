import { createPrivateKey, generateKeyPairSync, X509Certificate } from "node:crypto";
import { rootCertificates } from "node:tls";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { entriesFor, isAdministrator, MODELLED_TYPES, readFacts, withEntriesFor } from "./index.js";

const CA = `${rootCertificates[0]}\n`;
const KEY = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({
  type: "sec1",
  format: "pem",
}) as string;
const DIR = "/bindings/db";

const login = { host: "db", username: "a b", password: `p@:/?#%&+'"\\é` };
const LOGIN = "a%20b:p%40%3A%2F%3F%23%25%26%2B%27%22%5C%C3%A9@";
const plain = { host: "db", database: "shop" };
const ca = { "ca.crt": CA };
const client = { ...ca, "tls.crt": CA, "tls.key": KEY };
const several = { hosts: "a:1, 2001:db8::7,[::1]:3", port: "2" };
const SEVERAL = "a:1,[2001:db8::7]:2,[::1]:3";

function make(stated: object, directory?: string): Record<string, any> {
  const given = Object.entries(stated);
  return Object.fromEntries(withEntriesFor(given, readFacts(given)!, { directory }));
}

/** For each type: the facts, the directory, and some entries. Undefined stands for one that must be absent. */
const TABLES: Record<string, [object, string | undefined, object][]> = {
  postgresql: [
    [
      { ...login, database: "a/b" },
      undefined,
      {
        uri: `postgresql://${LOGIN}db:5432/a%2Fb`,
        user: "a b",
        "jdbc-url": undefined,
        "tls-mode": undefined,
      },
    ],
    [
      { ...plain, ...ca },
      undefined,
      {
        uri: "postgresql://db:5432/shop?sslmode=require",
        sslmode: "verify-full",
        sslrootcert: "root.crt",
        "root.crt": CA,
        certificates: CA,
        "jdbc-url": undefined,
      },
    ],
    [
      { ...plain, ...ca },
      DIR,
      {
        uri: `postgresql://db:5432/shop?sslmode=verify-full&sslrootcert=${DIR}/ca.crt`,
        "jdbc-url": `jdbc:postgresql://db:5432/shop?sslmode=verify-full&sslrootcert=${DIR}/ca.crt`,
      },
    ],
    [
      { ...plain, ...ca, "tls-mode": "verify-ca" },
      "/a b&c",
      { uri: "postgresql://db:5432/shop?sslmode=verify-ca&sslrootcert=/a%20b%26c/ca.crt" },
    ],
    [
      { ...plain, "tls-mode": "verify-ca" },
      DIR,
      { uri: "postgresql://db:5432/shop?sslmode=require", sslrootcert: undefined },
    ],
    [
      { ...plain, ...ca, "tls-mode": "disable" },
      DIR,
      { uri: "postgresql://db:5432/shop?sslmode=disable", "root.crt": undefined },
    ],
    [
      { ...plain, "tls-mode": "verify-full" },
      DIR,
      {
        "jdbc-url":
          "jdbc:postgresql://db:5432/shop?sslmode=verify-full&sslfactory=org.postgresql.ssl.DefaultJavaSSLFactory",
      },
    ],
    [
      { ...plain, ...client },
      "/b",
      {
        uri: "postgresql://db:5432/shop?sslmode=verify-full&sslrootcert=/b/ca.crt&sslcert=/b/tls.crt&sslkey=/b/tls.key",
        "jdbc-url": expect.stringContaining("sslkey=/b/.tls.pk8"),
      },
    ],
    [{ host: "[::1]", database: "shop" }, undefined, { host: "::1", uri: "postgresql://[::1]:5432/shop" }],
    [
      several,
      undefined,
      {
        host: "a",
        port: "1",
        hosts: SEVERAL,
        uri: `postgresql://${SEVERAL}/?target_session_attrs=read-write`,
        "jdbc-url": `jdbc:postgresql://${SEVERAL}/?targetServerType=primary`,
      },
    ],
  ],
  mysql: [
    [
      { ...login, database: "shop" },
      undefined,
      { uri: `mysql://${LOGIN}db:3306/shop`, "jdbc-url": undefined },
    ],
    [{ host: "::1" }, undefined, { uri: "mysql://[::1]:3306/", "jdbc-url": "jdbc:mysql://[::1]:3306/" }],
    [
      { ...plain, ...ca },
      undefined,
      {
        uri: "mysql://db:3306/shop?ssl-mode=REQUIRED",
        "jdbc-url": "jdbc:mysql://db:3306/shop?sslMode=REQUIRED",
        ".truststore.jks": undefined,
      },
    ],
    [
      { ...plain, ...ca },
      DIR,
      {
        uri: `mysql://db:3306/shop?ssl-mode=VERIFY_IDENTITY&ssl-ca=${DIR}/ca.crt`,
        "jdbc-url": expect.stringContaining(
          `sslMode=VERIFY_IDENTITY&trustCertificateKeyStoreUrl=file:${DIR}/.truststore.jks`,
        ),
      },
    ],
    [several, undefined, { uri: `mysql://${SEVERAL}/` }],
  ],
  mariadb: [
    [
      { ...plain, ...ca },
      DIR,
      {
        type: "mysql",
        "jdbc-url": `jdbc:mariadb://db:3306/shop?sslMode=verify-full&serverSslCert=${DIR}/ca.crt`,
      },
    ],
    [{ ...plain, ...ca }, undefined, { "jdbc-url": "jdbc:mariadb://db:3306/shop?sslMode=trust" }],
  ],
  mongodb: [
    [
      { ...login, database: "shop", "authentication-database": "admin", "replica-set": "rs0" },
      undefined,
      { uri: `mongodb://${LOGIN}db:27017/shop?authSource=admin&replicaSet=rs0` },
    ],
    [{ ...several, ...ca }, undefined, { uri: `mongodb://${SEVERAL}/?tls=true` }],
    [{ hosts: "a,b", host: "all" }, undefined, { host: "all", uri: "mongodb://a:27017,b:27017/" }],
    [
      { ...plain, ...client, "tls-mode": "verify-ca" },
      "/b",
      {
        uri: "mongodb://db:27017/shop?tls=true&tlsCAFile=/b/ca.crt&tlsAllowInvalidHostnames=true&tlsCertificateKeyFile=/b/tls.pem",
        "tls.pem": CA + KEY,
      },
    ],
    [{ ...plain, srv: "true" }, undefined, { uri: "mongodb+srv://db/shop?tls=true", port: undefined }],
    [
      { uri: "mongodb://u:p@a/admin?w=1&ssl=false", database: "shop" },
      undefined,
      { uri: "mongodb://u:p@a:27017/shop?authSource=admin&w=1" },
    ],
  ],
  redis: [
    [{ host: "::1", password: "p:w" }, undefined, { uri: "redis://:p%3Aw@[::1]:6379", url: undefined }],
    [{ ...login, ssl: "true", database: "2" }, DIR, { url: `rediss://${LOGIN}db:6379/2`, ssl: undefined }],
    [{ ...several, cluster: "true" }, undefined, { uri: "redis://a:1", "cluster.nodes": SEVERAL }],
    [{ host: "db", password: "" }, undefined, { uri: "redis://db:6379", password: "" }],
  ],
  rabbitmq: [
    [
      { ...login, "virtual-host": "/" },
      undefined,
      { uri: `amqp://${LOGIN}db:5672/%2F`, addresses: undefined },
    ],
    [{ host: "::1", ...ca }, undefined, { uri: "amqps://[::1]:5671", addresses: "amqps://[::1]:5671" }],
    [{ host: "db", ...ca }, DIR, { uri: `amqps://db:5671?cacertfile=${DIR}/ca.crt&verify=verify_peer` }],
    [several, undefined, { addresses: "amqp://a:1,amqp://[2001:db8::7]:2,amqp://[::1]:3" }],
  ],
  kafka: [
    [
      several,
      undefined,
      { "bootstrap-servers": SEVERAL, bootstrapServers: SEVERAL, securityProtocol: "PLAINTEXT" },
    ],
    [{ ...login, ...client }, undefined, { securityProtocol: "SSL", "sasl.jaas.config": undefined }],
    [
      { ...login, ...ca, "sasl-mechanism": "scram-sha-512" },
      undefined,
      {
        securityProtocol: "SASL_SSL",
        saslMechanism: "SCRAM-SHA-512",
        "sasl.jaas.config": `org.apache.kafka.common.security.scram.ScramLoginModule required username="a b" password="p@:/?#%&+'\\"\\\\é";`,
      },
    ],
    [
      { ...login, password: "a\nb", "sasl-mechanism": "PLAIN" },
      undefined,
      {
        securityProtocol: "SASL_PLAINTEXT",
        "sasl.jaas.config": expect.stringMatching(/PlainLoginModule .* password="a\\nb";$/),
      },
    ],
  ],
  cassandra: [
    [
      { ...plain, "local-datacenter": "dc1" },
      undefined,
      { "contact-points": "db", port: "9042", "keyspace-name": "shop", "local-datacenter": "dc1" },
    ],
    [several, undefined, { "contact-points": "a,[2001:db8::7]:2,[::1]:3", port: "1" }],
  ],
  elasticsearch: [[{ ...login, ...ca }, undefined, { uri: "https://db:9200", uris: "https://db:9200" }]],
  opensearch: [[several, undefined, { uris: "http://a:1,http://[2001:db8::7]:2,http://[::1]:3" }]],
  s3: [
    [
      { host: "2001:db8::5", port: "7480", region: "", "access-key-id": "id" },
      undefined,
      { uri: "http://[2001:db8::5]:7480", region: undefined, username: undefined },
    ],
    [
      { endpoint: "https://s3.example.test/media" },
      undefined,
      { uri: "https://s3.example.test:443", bucket: "media" },
    ],
  ],
  clickhouse: [
    [
      { host: "::1", "tls-mode": "require", "native-port": "9440" },
      undefined,
      { uri: "https://[::1]:8443", "native-port": "9440" },
    ],
  ],
  sqlserver: [
    [
      { host: "::1", database: "a;b}" },
      undefined,
      {
        "jdbc-url":
          "jdbc:sqlserver://;serverName=::1;portNumber=1433;databaseName={a;b}}};encrypt=true;trustServerCertificate=true",
      },
    ],
    [
      { host: "db", ...ca },
      "/b",
      { "jdbc-url": expect.stringMatching(/trustServerCertificate=false;trustStore=\/b\/.truststore.jks$/) },
    ],
  ],
  oracle: [[plain, undefined, { "jdbc-url": "jdbc:oracle:thin:@//db:1521/shop" }]],
  infinispan: [[login, undefined, { hosts: "db:11222", uri: `hotrod://${LOGIN}db:11222` }]],
  artemis: [[{ host: "::1", username: "al" }, undefined, { "broker-url": "tcp://[::1]:61616", user: "al" }]],
};

describe.each(Object.entries(TABLES))("%s", (type, rows) => {
  test.each(rows)("row %#", (stated, directory, expected) => {
    const entries = make({ type, ...stated }, directory);
    expect(Object.fromEntries(Object.keys(expected).map((name) => [name, entries[name]]))).toEqual(expected);
  });

  test.each(rows)("row %# gives itself again, as it must behind an import", (stated, directory) => {
    const entries = make({ type, ...stated }, directory);
    expect(make(entries, directory)).toEqual(entries);
  });

  test.each(rows)("row %# names only files that it has", (stated, directory) => {
    const entries = make({ type, ...stated }, directory && "/here");
    const named = [
      ...Object.values(entries)
        .join(" ")
        .matchAll(/\/here\/([\w.]+)/g),
    ].map(([, name]) => name);
    expect(Object.keys(entries)).toEqual(expect.arrayContaining(named));
  });
});

test("every type has a table", () => {
  expect(Object.keys(TABLES)).toEqual(expect.arrayContaining([...MODELLED_TYPES]));
});

test("any login comes back from a URL as it went in", () => {
  const text = fc.string({ unit: "grapheme", minLength: 1 });
  const type = fc.constantFrom("postgresql", "mysql", "mongodb", "redis", "rabbitmq");
  fc.assert(
    fc.property(type, text, text, (type, username, password) => {
      const uri = entriesFor({ type, endpoints: [{ host: "::1", port: 7 }], username, password }).get("uri")!;
      expect(decodeURIComponent(new URL(uri as string).password)).toBe(password);
      expect(readFacts([["uri", uri]])).toMatchObject({ type, username, password });
    }),
    { seed: 1 },
  );
});

test("Java's files hold the same certificates and key, and are hidden from Spring", () => {
  const store: Buffer = make({ type: "mysql", host: "db", "ca.crt": CA + rootCertificates[1] }, DIR)[
    ".truststore.jks"
  ];
  expect(store.readUInt32BE(8)).toBe(2);
  expect(store.includes(new X509Certificate(rootCertificates[1]!).raw)).toBe(true);
  const key = make({ type: "postgresql", host: "db", ...client }, DIR)[".tls.pk8"];
  expect(createPrivateKey({ key, format: "der", type: "pkcs8" }).equals(createPrivateKey(KEY))).toBe(true);
});

test.each([
  ["postgresql", "postgres", true],
  ["mysql", "root", true],
  ["mysql", "postgres", false],
])("for %s, whether %s is an administrator is %s", (type, username, expected) => {
  expect(isAdministrator({ type, username, endpoints: [] })).toBe(expected);
});
