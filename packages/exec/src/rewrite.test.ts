import { frameworks, presetsFor } from "@svcbind/mapper-recipe";
import { entriesFor, presetEntries, type Facts } from "@svcbind/service-model";
import { expect, test } from "vitest";
import { addressesIn, factsOf } from "./addresses.js";
import { rewriteEntries } from "./rewrite.js";

const asEntries = (given: Iterable<readonly [string, string | Uint8Array]>) =>
  new Map([...given].map(([name, value]) => [name, Buffer.from(value)]));
const asTexts = (entries: Map<string, Buffer>) =>
  Object.fromEntries([...entries].map(([name, value]) => [name, value.toString()]));

const paths = new Map([
  ["/bindings/db", "/local/bindings/db"],
  ["/etc/ca.pem", "/local/files/etc/ca.pem"],
]);

function rewrite(given: Record<string, string>, skipsName = false) {
  const entries = asEntries(Object.entries(given));
  const routes = addressesIn(entries).map(({ host, port = 5432 }, index) => ({
    host,
    port,
    localPort: 40_001 + index,
  }));
  return asTexts(rewriteEntries(entries, { routes, paths, facts: factsOf(entries), skipsName }));
}

async function bindingOf(framework: string, facts: Facts, directory: string) {
  const { variables, files } = await presetEntries(presetsFor(framework), facts, { directory, name: "db" });
  return asEntries([...entriesFor(facts, { directory }), ...variables, ...files]);
}

// The clients of the other types are sent on to further addresses, or always check a name.
const FORWARDED = ["postgresql", "mysql", "redis", "rabbitmq", "elasticsearch", "s3"];
const cells = [...frameworks()].flatMap(([framework, types]) =>
  types
    .filter((type) => FORWARDED.includes(type))
    .flatMap((type) => ["db.shop.svc", "app"].map((host) => [framework, type, host] as const)),
);

test.each(cells)(
  "for %s and %s at %s, it gives what the model does for the local address",
  async (framework, type, host) => {
    const skipsName = type === "postgresql" || type === "mysql";
    const facts: Facts = {
      type,
      endpoints: [{ host, port: 7000 }],
      username: "app",
      password: "7000",
      database: { redis: "0", postgresql: "app", mysql: "app" }[type],
      tls: "verify-full",
      authority: "an authority",
    };
    const entries = await bindingOf(framework, facts, "/bindings/db");
    expect(addressesIn(entries)).toEqual(facts.endpoints);
    const routes = [{ host, port: 7000, localPort: 40_001 }];
    const local: Facts = {
      ...facts,
      endpoints: [{ host: "127.0.0.1", port: 40_001 }],
      tls: skipsName ? "verify-ca" : facts.tls,
    };
    const wanted = asTexts(await bindingOf(framework, local, "/local/bindings/db"));
    // Node is told the server's real name, so it needs no weaker mode.
    if (framework === "node" && wanted.DATABASE_URL)
      wanted.DATABASE_URL = wanted.DATABASE_URL.replace("&uselibpqcompat=true", "").replace(
        "Identity%22%3Afalse",
        "Identity%22%3Atrue",
      );
    expect(asTexts(rewriteEntries(entries, { routes, paths, facts, skipsName }))).toEqual(wanted);
  },
);

test.each([
  [
    { DATABASE_URL: "postgres://postgres:5432@postgres:5432/postgres" },
    { DATABASE_URL: "postgres://postgres:5432@127.0.0.1:40001/postgres" },
  ],
  [{ URL: "redis://cache/0" }, { URL: "redis://127.0.0.1:40001/0" }],
  [
    { PGHOST: "db", PGPORT: "6432", PGUSER: "db" },
    { PGHOST: "127.0.0.1", PGPORT: "40001", PGUSER: "db" },
  ],
  [
    { uri: "postgresql://a:1,b:1/x", HOSTS: "a,b", PORTS: "1,1" },
    {
      uri: "postgresql://127.0.0.1:40001,127.0.0.1:40002/x",
      HOSTS: "127.0.0.1,127.0.0.1",
      PORTS: "40001,40002",
    },
  ],
  [{ uri: "postgresql://[fd00::1]:1/x" }, { uri: "postgresql://127.0.0.1:40001/x" }],
  [
    { uri: "mongodb://db:1/x?replicaSet=a" },
    { uri: "mongodb://127.0.0.1:40001/x?replicaSet=a&directConnection=true" },
  ],
  [
    {
      host: "db",
      port: "1",
      "database.yml": "host: db\nport: 1\nusername: db\npool: 1\nca: /etc/ca.pem\nother: /bindings/db2/a",
    },
    {
      host: "127.0.0.1",
      port: "40001",
      "database.yml":
        "host: 127.0.0.1\nport: 40001\nusername: db\npool: 1\nca: /local/files/etc/ca.pem\nother: /bindings/db2/a",
    },
  ],
  [
    {
      type: "redis",
      host: "db",
      port: "1",
      password: "db:1 /bindings/db",
      dsn: "db:1,password=db:1 /bindings/db",
    },
    {
      type: "redis",
      host: "127.0.0.1",
      port: "40001",
      password: "db:1 /bindings/db",
      dsn: "127.0.0.1:40001,password=db:1 /bindings/db",
    },
  ],
])("a user's own %j", (given, wanted) => expect(rewrite(given)).toEqual(wanted));

test("the mode stays where the name can be checked", () => {
  expect(rewrite({ PGSSLMODE: "verify-full" })).toEqual({ PGSSLMODE: "verify-full" });
  expect(rewrite({ PGSSLMODE: "verify-full" }, true)).toEqual({ PGSSLMODE: "verify-ca" });
});
