import { expect, test } from "vitest";
import { entriesFor, InvalidFacts, readFacts } from "./index.js";

const read = (entries: object) => readFacts(Object.entries(entries));

test.each([
  [
    "psql 'postgresql://u:p@h/d?sslmode=require&channel_binding=require'",
    "postgresql://u:p@h:5432/d?sslmode=require&channel_binding=require",
  ],
  [
    '\uFEFFDATABASE_URL="postgres://u.ref:p@h:6543/d?pgbouncer=true"\r\n',
    "postgresql://u.ref:p@h:6543/d?pgbouncer=true",
  ],
  ["postgres://u:p@h/d?options=endpoint%3Dep-1", "postgresql://u:p@h:5432/d?options=endpoint%3Dep-1"],
  [
    "postgres://u:p@h/d?sslmode=verify-full&sslrootcert=system",
    "postgresql://u:p@h:5432/d?sslmode=verify-full&sslrootcert=system",
  ],
  [
    "postgres://u:p@h/d?sslmode=verify-ca&sslrootcert=ca.pem",
    "postgresql://u:p@h:5432/d?sslmode=verify-full",
  ],
  ["postgres://u@server:p@ss+word@h/d", "postgresql://u%40server:p%40ss%2Bword@h:5432/d"],
  [
    "postgresql+asyncpg://u:p@[::1]:1,b/d?target_session_attrs=any",
    "postgresql://u:p@[::1]:1,b:5432/d?target_session_attrs=any",
  ],
  [
    "jdbc:postgresql://h/d?user=u&password=a+b%2B&ssl=true",
    "postgresql://u:a%20b%2B@h:5432/d?sslmode=require",
  ],
  ["mysql://u:p@h:25060/d?ssl-mode=REQUIRED", "mysql://u:p@h:25060/d?ssl-mode=REQUIRED"],
  ['mysql://u:p@h/d?ssl={"rejectUnauthorized":true}', "mysql://u:p@h:3306/d?ssl-mode=VERIFY_IDENTITY"],
  ["mysql2://u:p@h/d?sslaccept=strict", "mysql://u:p@h:3306/d?ssl-mode=VERIFY_IDENTITY"],
  [
    "mongodb+srv://u:p@h/?retryWrites=true&w=majority&appName=A",
    "mongodb+srv://u:p@h/?tls=true&retryWrites=true&w=majority&appName=A",
  ],
  [
    "mongodb://u:p@a:1,b:2/d?ssl=true&replicaSet=r&authSource=admin",
    "mongodb://u:p@a:1,b:2/d?authSource=admin&replicaSet=r&tls=true",
  ],
  ["rediss://default:p@h:6379", "rediss://default:p@h:6379"],
  ["redis-cli --tls -u redis://default:p@h:6379", "rediss://default:p@h:6379"],
  ["valkeys://:p=@h:1/3", "rediss://:p%3D@h:1/3"],
  ["amqps://u:p@h/u", "amqps://u:p@h:5671/u"],
  ["amqp://u:p@h/%2f", "amqp://u:p@h:5672/%2F"],
])("%j is read as %s", (uri, expected) => {
  expect(entriesFor(read({ uri: Buffer.from(uri) })!).get("uri")).toBe(expected);
});

test("a JDBC URL keeps its own options, and gives them to no other", () => {
  const entries = entriesFor(read({ uri: "jdbc:postgresql://h/d?currentSchema=s" })!);
  expect(entries.get("jdbc-url")).toBe("jdbc:postgresql://h:5432/d?currentSchema=s");
  expect(entries.get("uri")).toBe("postgresql://h:5432/d");
});

test.each([
  [
    { type: "opensearch", uri: "https://u:p@h" },
    { endpoints: [{ host: "h", port: 443 }], username: "u", tls: "require" },
  ],
  [
    { type: "Postgres\n", host: "h\n", port: "1\n", user: "u", password: " p\n" },
    { type: "postgresql", endpoints: [{ host: "h", port: 1 }], password: " p\n" },
  ],
  [{ type: "postgresql", host: "h", uri: "postgresql://u:%@h/d", sslmode: "prefer" }, { tls: undefined }],
  [
    { type: "postgresql", host: "h", sslmode: "require", "root.crt": "CA" },
    { tls: "verify-full", authority: "CA" },
  ],
  [
    { type: "postgresql", host: "h", sslmode: "require", certificates: "CHAIN", "private-key": "K" },
    { authority: undefined, clientCertificate: "CHAIN" },
  ],
  [
    { type: "kafka", bootstrapServers: "SASL_SSL://a:1,SASL_SSL://b:2" },
    {
      tls: "require",
      endpoints: [
        { host: "a", port: 1 },
        { host: "b", port: 2 },
      ],
    },
  ],
  [{ uri: "redis://h:1", port: "2" }, { endpoints: [{ host: "h", port: 2 }] }],
])("%j has the facts %j", (entries, facts) => {
  expect(read(entries)).toMatchObject(facts);
});

test.each([[{ host: "h" }], [{ type: "mysql" }], [{ type: "webhook", url: "not one" }]])(
  "%j has no facts",
  (entries) => {
    expect(read(entries)).toBeUndefined();
  },
);

test.each([
  [{ uri: "postgres://u:hunter#2@h/d" }, /must escape/],
  [{ uri: "postgres://u:12?hunter@h/d" }, /must escape/],
  [{ uri: "postgres://u:12/hunter@h/d" }, /must escape/],
  [{ uri: "postgres://u:hunter%@h/d" }, /must escape/],
  [{ uri: "postgres://u:[YOUR-PASSWORD]@h/d" }, /placeholder/],
  [{ uri: "postgres://h/d\npostgres://hunter/d" }, /not one URL/],
  [{ uri: "hunter://h" }, /unknown scheme/],
  [{ uri: "postgres://u:hunter/d" }, /port/],
  [{ uri: "postgres://h/d?sslmode=hunter" }, /unknown TLS mode/],
  [{ host: "h/?hunter=" }, /"host" does not hold a host/],
  [{ host: "h", port: "65536" }, /"port"/],
  [{ host: "h", password: Buffer.from([0xff]) }, /"password" is not UTF-8/],
])("%j is refused, with no value in the message", (entries, message) => {
  const attempt = () => read({ type: "postgresql", ...entries });
  expect(attempt).toThrow(InvalidFacts);
  expect(attempt).toThrow(message);
  expect(attempt).not.toThrow(/hunter/);
});
