import { expect, test } from "vitest";
import type { Binding } from "./target.js";
import { targetsOf } from "./targets.js";

const CA = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----";
const PG = { type: "postgresql", host: "db", username: "app", password: "pw", database: "orders" };
const URI = "postgresql://app:pw@db:5432/orders";
const VERIFYING = `${URI}?sslmode=verify-full&sslrootcert=/bindings/absent/ca.crt`;

const read = (entries: object, origin: Binding["origin"] = "folder") =>
  targetsOf({ name: "db", entries: new Map(Object.entries(entries)), origin });

/** Each target as `entry account:password@addresses/database mode`. */
const summary = (entries: object, origin?: Binding["origin"]) =>
  read(entries, origin).targets.map(({ entry, username, password, addresses, database, tls }) => {
    const places = addresses.map(({ host, port }) => `${host}:${port}`).join();
    return `${entry} ${username ?? ""}:${password ?? ""}@${places}/${database ?? ""} ${tls.mode}`;
  });

test.each<[string, object, string[]]>([
  ["well-known entries", PG, ["host app:pw@db:5432/orders prefer"]],
  ["a uri with no type", { uri: URI }, ["uri app:pw@db:5432/orders prefer"]],
  ["a framework's variable alone", { DATABASE_URL: URI }, ["DATABASE_URL app:pw@db:5432/orders prefer"]],
  ["a uri that agrees", { ...PG, uri: VERIFYING, "ca.crt": CA }, ["host app:pw@db:5432/orders verify-full"]],
  [
    "a uri that ignores the authority",
    { ...PG, uri: `${URI}?sslmode=require`, "ca.crt": CA },
    ["host app:pw@db:5432/orders verify-full", "uri app:pw@db:5432/orders require"],
  ],
  [
    "a stale variable, and one for another service",
    {
      ...PG,
      uri: URI,
      DATABASE_URL: URI.replace("pw", "old"),
      REDIS_URL: "redis://cache",
      DOCS_URL: "https://example.com",
    },
    ["host app:pw@db:5432/orders prefer", "DATABASE_URL app:old@db:5432/orders prefer"],
  ],
  [
    "a JDBC URL, whose login is beside it",
    { type: "mysql", "jdbc-url": "jdbc:mysql://db/orders?sslMode=REQUIRED", username: "app", password: "pw" },
    ["jdbc-url app:pw@db:3306/orders require"],
  ],
  ["clients that always verify", { uri: "rediss://:pw@cache:6380/2" }, ["uri :pw@cache:6380/2 verify-full"]],
  [
    "several hosts, and no verification",
    { uri: "mongodb://a,[::1]:2/orders?tls=true&tlsInsecure=true" },
    ["uri :@a:27017,::1:2/orders require"],
  ],
  ["the default virtual host", { uri: "amqp://app:pw@mq" }, ["uri app:pw@mq:5672// off"]],
  ["an unknown type", { type: "ldap", host: "ldap", port: "389" }, ["host :@ldap:389/ off"]],
  ["an unknown scheme", { type: "nats", uri: "nats://u:p@bus:4222" }, ["uri :@bus:4222/ off"]],
  ["no address", { type: "api-key", key: "k" }, []],
  [
    "files as echo and Notepad save them",
    {
      type: "PostgreSQL\r\n",
      host: "\uFEFFdb \n",
      port: "5432\n",
      username: "app\r\n",
      password: "\uFEFFpw\n",
      database: "orders\n",
    },
    ["host app:pw@db:5432/orders prefer"],
  ],
])("%s", (_, entries, targets) => {
  expect(summary(entries)).toEqual(targets);
});

test("a mount's or a Secret's password is sent with its line break", () => {
  for (const origin of ["mount", "secret"] as const) {
    const { targets, notes } = read({ ...PG, password: "pw\n" }, origin);
    expect([targets[0]?.password, ...notes]).toEqual(["pw\n", expect.stringContaining("white space")]);
  }
});

test("an entry stands in for a file that a uri names, except where the application would miss the file", () => {
  const entries = { uri: VERIFYING, "ca.crt": CA };
  expect(read(entries, "folder").notes).toEqual([expect.stringContaining("stood in")]);
  expect(read(entries, "secret")).toMatchObject({ notes: [], targets: [{ tls: { ca: CA } }] });
  expect(() => read(entries, "mount")).toThrow("names /bindings/absent/ca.crt, which cannot be read here");
});

test("the gate reads no file of its own for a Secret", () => {
  const uri = `${URI}?sslmode=require&sslrootcert=${import.meta.filename}`;
  expect(() => read({ uri }, "secret")).toThrow("cannot be read here");
});

test.each<[object, string]>([
  [{}, "no entries"],
  [{ type: "redis", password: "s3cret" }, "no address"],
  [{ ...PG, port: "s3cret" }, "not a number"],
  [{ type: "postgresql", uri: "postgresql://app:s3cret/x@db/orders" }, "must escape"],
  [{ uri: "postgresql://app:s3cret#x@db/orders" }, "must escape"],
  [{ ...PG, uri: "mysql://app:s3cret@db" }, "not the stated type"],
  [{ ...PG, "ca.crt": "s3cret" }, "no certificate"],
  [{ ...PG, host: "\uFFFD\uFFFDd\0b\0" }, "not UTF-8"],
])("%j is refused: %s", (entries, cause) => {
  expect(() => read(entries)).toThrow(cause);
  expect(() => read(entries)).toThrow(
    expect.objectContaining({ message: expect.not.stringContaining("s3cret") }),
  );
});
