import { join } from "node:path";
import { entriesFor, readFacts } from "@svcbind/service-model";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { temporaryFolder } from "../../packages/kube/test/scripted-server.js";
import { createAuthority, SERVERS, type Server } from "../servers/index.js";
import { freePort, start } from "../servers/server.js";
import { checkDirectory, NO_SUCH_HOST, writeBinding, type Entries } from "./support/bindings.js";

import { clickhouse } from "./support/clickhouse.js";

const KINDS = { ...SERVERS, clickhouse };
const WRONG = "wr0ng:p@ss/word";

/** Each type's further facts, and the change that makes its last stage fail. */
const TYPES: Record<string, { facts?: Entries; absent?: Entries; hasVersion?: false }> = {
  postgresql: { absent: { database: "nope" } },
  mysql: { absent: { database: "nope" } },
  redis: { absent: { database: "99" } },
  mongodb: { facts: { "authentication-database": "orders" }, absent: { database: "nope" } },
  rabbitmq: { facts: { database: undefined, "virtual-host": "orders" }, absent: { "virtual-host": "nope" } },
  s3: { facts: { region: "us-east-1" }, absent: { database: "nope" }, hasVersion: false },
  kafka: { facts: { database: undefined, "sasl-mechanism": "SCRAM-SHA-512" }, hasVersion: false },
  cassandra: { facts: { "local-datacenter": "dc1" }, absent: { database: "nope" } },
  clickhouse: { absent: { database: "nope" } },
  opensearch: { facts: { database: undefined } },
};

// CHECK_SERVERS is `all`, or names with commas between them. The default is those that start within seconds.
const { CHECK_SERVERS = "postgresql,mariadb,valkey,mongodb,minio" } = process.env;
const chosen = CHECK_SERVERS === "all" ? Object.keys(KINDS) : CHECK_SERVERS.split(",");

describe.each(chosen as (keyof typeof KINDS)[])("%s", (name) => {
  const { facts, absent, hasVersion = true } = TYPES[KINDS[name].type] ?? {};
  let server: Server;
  beforeAll(async () => {
    server = await start(KINDS[name], { names: ["localhost"] });
  }, 1_200_000);
  afterAll(() => server?.stop());

  function stated(changes: Entries = {}) {
    const { type, host, port, username, password, database, authority } = server;
    return {
      type,
      host,
      port: `${port}`,
      username,
      password,
      database,
      "ca.crt": authority,
      ...facts,
      ...changes,
    };
  }

  async function check(directory: string, ...flags: string[]) {
    const result = await checkDirectory(directory, ...flags);
    for (const secret of [server.password, WRONG])
      for (const form of [secret, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1)])
        expect(result.printed).not.toContain(form);
    return result;
  }

  /** What a Recipe gives for these facts. */
  function modelled(changes: Entries = {}) {
    const directory = join(temporaryFolder(), "orders");
    const given = Object.entries(stated(changes)).filter(([, value]) => value !== undefined);
    return { directory, entries: Object.fromEntries(entriesFor(readFacts(given as any)!, { directory })) };
  }

  function checkModelled(changes: Entries = {}) {
    const { directory, entries } = modelled(changes);
    return check(writeBinding(entries, directory), "--as-mounted");
  }

  test("logs in over verified TLS with a Recipe's entries", async () => {
    const result = await checkModelled();
    expect(result.failure).toBeUndefined();
    expect(result).toMatchObject({ code: 0, account: "app", verified: true, checked: ["host"], notes: [] });
    expect(result.passed).toEqual(["name", "connection", "tls", "login", ...(absent ? ["database"] : [])]);
    expect(Date.parse(result.certificateEnds)).toBeGreaterThan(Date.now());
    expect(result.version ?? "none").toMatch(hasVersion ? /^\d+\.\d+/ : "none");
  });

  test("logs in with the well-known entries alone", async () => {
    expect(await check(writeBinding(stated()))).toMatchObject({ code: 0, account: "app", verified: true });
  });

  test.runIf(!["kafka", "cassandra", "opensearch", "minio", "clickhouse"].includes(name))(
    "logs in with a uri alone, and finds a stale one beside entries that work",
    async () => {
      const { directory, entries } = modelled();
      const alone = writeBinding({ uri: entries.uri, "ca.crt": server.authority }, directory);
      expect(await check(alone)).toMatchObject({ code: 0, account: "app", verified: true });

      const uri = String(entries.uri).replace(/:[^:@]+@/, `:${encodeURIComponent(WRONG)}@`);
      const stale = await check(writeBinding({ ...entries, uri }, directory));
      expect(stale).toMatchObject({ code: 1, checked: ["host", "uri"], failure: { stage: "login" } });
    },
  );

  test.each<[string, string, string, () => Entries | Promise<Entries>]>([
    ["an unknown host", "name", "does not resolve", () => ({ host: NO_SUCH_HOST })],
    ["a closed port", "connection", "refused", async () => ({ port: `${await freePort()}` })],
    ["another authority", "tls", "not signed by", async () => ({ "ca.crt": (await createAuthority()).cert })],
    ["a host that the certificate lacks", "tls", "other names", () => ({ host: "127.0.0.1" })],
    ["a wrong password", "login", "rejects", () => ({ password: WRONG })],
    ["an unknown account", "login", "rejects", () => ({ username: "nobody" })],
    ...(absent ? [["an absent database", "database", "does not exist", () => absent] as any] : []),
  ])("%s fails at the stage %s", async (_, stage, cause, changes) => {
    const { code, failure } = await checkModelled(await changes());
    expect({ code, ...failure }).toMatchObject({ code: 1, stage, cause: expect.stringContaining(cause) });
    expect(failure.rejected || stage !== "login").toBe(true);
  });

  test("plain text is named as the fault", async () => {
    const { failure } = await check(writeBinding(stated({ "ca.crt": undefined, "tls-mode": "disable" })));
    // MariaDB answers as it does to a wrong password.
    const stage = name === "mariadb" ? "login" : "tls";
    expect(failure).toMatchObject({ stage, cause: expect.stringContaining("requires TLS") });
  });

  test.runIf(name === "valkey")("a refused password is tried once", async () => {
    const refusals = async () =>
      Number(/acl_access_denied_auth:(\d+)/.exec(await server.admin("INFO stats"))![1]);
    const before = await refusals();
    await checkModelled({ password: WRONG });
    expect(await refusals()).toBe(before + 1);
  });

  test.runIf(name === "cassandra")("another datacenter fails at the stage database", async () => {
    const { failure } = await checkModelled({ "local-datacenter": "dc2" });
    expect(failure).toMatchObject({ stage: "database", cause: expect.stringContaining("datacenter") });
  });

  test.runIf(name === "kafka")("another mechanism fails at the stage login", async () => {
    const { failure } = await checkModelled({ "sasl-mechanism": "PLAIN" });
    expect(failure).toMatchObject({ stage: "login", cause: expect.stringContaining("mechanism") });
  });
});
