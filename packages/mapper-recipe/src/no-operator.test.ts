import { describe, expect, test } from "vitest";
import { PEM, run, secret } from "../test/run.js";

const service = (ports: Record<string, number>, more = {}) => ({
  apiVersion: "v1",
  kind: "Service",
  metadata: { name: "db" },
  spec: { ports: Object.entries(ports).map(([name, port]) => ({ name, port })), ...more },
});

describe("a Service with a Secret", () => {
  const chart = secret("db", {
    "redis-password": "p@ss",
    password: "pw",
    "postgres-password": "LEAK",
    who: "w",
  });
  const login = { user: "app", passwordSecret: "db" };
  const bind = (ports: Record<string, number>, parameters: object, more = {}) =>
    run(service(ports, more), { parameters }, [chart, secret("tls", { "ca.crt": PEM, "tls.key": "LEAK" })]);

  test.each([
    [
      { "tcp-redis": 6380 },
      { type: "redis", passwordSecret: "db", passwordKey: "redis-password" },
      "redis://:p%40ss@db.shop.svc:6380",
    ],
    [{ metrics: 9121, redis: 6379 }, { type: "valkey" }, "redis://db.shop.svc:6379"],
    [
      { metrics: 9187, sql: 5432 },
      { type: "postgresql", ...login, database: "a" },
      "postgresql://app:pw@db.shop.svc:5432/a",
    ],
    [{ a: 1, b: 2 }, { type: "mysql", ...login, port: "b" }, "mysql://app:pw@db.shop.svc:2/"],
    [{ a: 1, b: 2 }, { type: "mariadb", ...login, port: "1" }, "mysql://app:pw@db.shop.svc:1/"],
    [{ a: 1 }, { type: "mysql", passwordSecret: "db", userKey: "who" }, "mysql://w:pw@db.shop.svc:1/"],
    [
      { amqp: 5672, epmd: 4369 },
      { type: "rabbitmq", ...login, vhost: "a/b" },
      "amqp://app:pw@db.shop.svc:5672/a%2Fb",
    ],
    [{ amqp: 5672, tls: 5671 }, { type: "rabbitmq", ...login }, "amqps://app:pw@db.shop.svc:5671"],
    [
      { amqp: 5672, tls: 5671 },
      { type: "rabbitmq", ...login, tls: "disable" },
      "amqp://app:pw@db.shop.svc:5672",
    ],
    [{ a: 6379 }, { type: "redis", caSecret: "tls" }, "rediss://db.shop.svc:6379"],
  ])("with the ports %j and %j gives %s", async (ports, parameters, uri) => {
    const { entries, outcome } = await bind(ports, parameters);
    expect(entries.uri, outcome).toBe(uri);
    expect(JSON.stringify(entries)).not.toContain("LEAK");
  });

  test.each([
    [{ a: 1, b: 2 }, { type: "redis" }, /^ChoiceAmbiguous .*port.*1, 2/],
    [{ redis: 6379, sentinel: 26379 }, { type: "redis" }, /^ChoiceAmbiguous .*6379, 26379/],
    [{ a: 1 }, { type: "redis", port: "7" }, /^ChoiceNotFound .*one of: 1/],
    [{}, { type: "redis" }, /lists no port/],
    [{ a: 1 }, {}, /^InvalidParameter .*type is required/],
    [{ a: 1 }, { type: "postgresql", passwordSecret: "db" }, /^InvalidFacts .*no account.*--user/],
    [
      { a: 1 },
      { type: "redis", passwordSecret: "db", passwordKey: "typo" },
      /^EntryNotFound .*redis-password/,
    ],
    [{ a: 1 }, { type: "redis", passwordSecret: "absent" }, /absent/],
    [{ a: 1 }, { type: "redis", userKey: "who" }, /userSecret/],
    [{ a: 1 }, { type: "redis", tls: "yes please" }, /^InvalidFacts .*unknown TLS mode/],
  ])("with the ports %j and %j is refused", async (ports, parameters, outcome) => {
    expect((await bind(ports, parameters)).outcome).toMatch(outcome);
  });

  test("gives an external name itself, which the certificate has", async () => {
    const { entries } = await bind({}, { type: "redis", port: "7" }, { externalName: "cache.example.test" });
    expect(entries.uri).toBe("redis://cache.example.test:7");
  });
});

describe("one URL", () => {
  const bind = (url: string, parameters = {}, more = {}) =>
    run(secret("neon", { DATABASE_URL: url, OTHER: "LEAK" }), {
      recipe: "url",
      parameters: { key: "DATABASE_URL", ...parameters },
      ...more,
    });

  test("gives typed entries, a framework's variables, and nothing else of the Secret", async () => {
    const { entries, status } = await bind(
      "postgres://al:p%40ss@ep.example.test/shop?sslmode=require\n",
      {},
      { for: "libpq" },
    );
    expect(entries).toMatchObject({
      type: "postgresql",
      port: "5432",
      password: "p@ss",
      PGHOST: "ep.example.test",
      PGSSLMODE: "require",
    });
    expect(JSON.stringify(entries)).not.toContain("LEAK");
    expect(JSON.stringify(status)).not.toMatch(/"al"|"shop"|p@ss/);
  });

  test.each([
    ["postgres://al:hunter/2@db/shop", {}, /^InvalidFacts .*must escape/],
    ["hunter2", {}, /^InvalidFacts .*not one URL/],
    ["https://al:hunter2@search", {}, /^InvalidFacts .*parameter type/],
    ["redis://:hunter2@cache", { type: "mysql" }, /^InvalidFacts .*one of redis/],
  ])("%s is refused", async (url, parameters, outcome) => {
    const result = await bind(url, parameters);
    expect(result.outcome).toMatch(outcome);
    expect(result.outcome).not.toContain("hunter");
  });
});

describe("a Secret", () => {
  test.each([
    [{ endpoint: "db.example.test", port: "5433", username: "al", password: "pw" }],
    [
      {
        endpoint: "db.example.test:5433",
        address: "db.example.test",
        port: "5433",
        username: "al",
        "attribute.password": "pw",
      },
    ],
    [{ endpoint: "db.example.test:5433", username: "al", password: "pw" }],
  ])("of Crossplane with %j gets the model", async (data) => {
    const { entries } = await run(secret("db", data), { parameters: { type: "postgresql", database: "a" } });
    expect(entries.uri).toBe("postgresql://al:pw@db.example.test:5433/a");
  });

  test("may have its login under other keys", async () => {
    const parameters = { type: "mysql", host: "db", usernameKey: "U", passwordKey: "P" };
    expect((await run(secret("db", { U: "u", P: "p" }), { parameters })).entries.uri).toBe(
      "mysql://u:p@db:3306/",
    );
  });

  test.each([
    [{ token: "t" }],
    [{ type: "postgresql", password: "p" }],
    [{ type: "postgresql", host: "/cloudsql/a:b", password: "p" }],
    [{ type: "redis", host: "cache", database: "named" }],
    [{ type: "smtp", host: "mail", "ca.crt": PEM, administrator: "al" }],
  ])("with %j passes through whole", async (data) => {
    expect((await run(secret("db", data), { directory: "/bindings/db" })).entries).toEqual(data);
  });

  test("with no host cannot serve a framework", async () => {
    const { outcome } = await run(secret("db", { type: "postgresql" }), { for: "django" });
    expect(outcome).toMatch(/^InvalidFacts django needs the service's host/);
  });

  test("that holds another Recipe's output is verified at its new place", async () => {
    const owner = secret("db", { type: "postgresql", host: "db", database: "a", "ca.crt": PEM });
    const exported = await run(owner, { directory: "/bindings/theirs" });
    const { entries } = await run(secret("db", exported.entries), { directory: "/bindings/ours/" });
    expect(entries.uri).toBe("postgresql://db:5432/a?sslmode=verify-full&sslrootcert=/bindings/ours/ca.crt");
    expect(JSON.stringify(entries)).not.toContain("theirs");
  });
});
