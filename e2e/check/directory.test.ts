import { symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { createServer as createTlsServer } from "node:tls";
import { expect, test } from "vitest";
import { temporaryFolder } from "../../packages/kube/test/scripted-server.js";
import { createAuthority, issue } from "../servers/authority.js";
import { svcbind } from "../support/index.js";
import { checkDirectory, writeBinding } from "./support/bindings.js";
import { listening, scriptedRedis } from "./support/redis.js";

test("each binding under a root gets its stages, as the kubelet lays them out", async () => {
  const redis = await scriptedRedis("right");
  const root = temporaryFolder();
  writeBinding({ ...redis.entries, password: "right" }, join(root, "cache/..data"));
  for (const name of [...Object.keys(redis.entries), "password"])
    symlinkSync(`..data/${name}`, join(root, "cache", name));
  writeBinding({ ...redis.entries, type: "ldap" }, join(root, "people"));
  writeBinding({ ...redis.entries, password: "mistyped" }, join(root, "queue"));

  const { code, stdout, stderr } = await svcbind(["check", "--dir", root]);
  expect({ code, stderr }).toEqual({ code: 1, stderr: "" });
  expect(stdout.replaceAll(redis.entries.port, "PORT")).toMatchInlineSnapshot(`
    "cache (redis): logged in
      name         ok            127.0.0.1
      connection   ok            port PORT
      TLS          not checked   the binding does not use TLS
      login        ok            as app; server version 7.4.0
      database     not checked   the binding names no database

    people (ldap): no login was tried
      name         ok            127.0.0.1
      connection   ok            port PORT
      TLS          not checked   the binding does not use TLS
      login        not checked   there is no driver for this type
      database     not checked   there is no driver for this type

    queue (redis): failed at login
      name         ok            127.0.0.1
      connection   ok            port PORT
      TLS          not checked   the binding does not use TLS
      login        FAILED        as app: the server rejects the account or its password (WRONGPASS)
      Fix: correct the account or password in the source Secret, or set that password on the server
    "
  `);
  expect(redis.tried.sort()).toEqual(["mistyped", "right"]);
});

test("a server that never answers, or stops midway, ends the check", async () => {
  const port = await listening(createServer());
  const midway = await listening(createServer((socket) => socket.write(Buffer.from([74, 0, 0, 0, 10]))));
  const root = temporaryFolder();
  const silent = ["cassandra", "kafka", "mongodb", "opensearch", "rabbitmq", "redis", "s3"];
  const stages = {
    postgresql: "connection",
    mysql: "connection",
    ...Object.fromEntries(silent.map((type) => [type, "login"])),
  };
  for (const type of Object.keys(stages)) {
    const entries = {
      type,
      host: "127.0.0.1",
      port: type === "mysql" ? midway : port,
      username: "app",
      password: "pw",
    };
    writeBinding(entries, join(root, type));
  }
  const { code, stdout } = await svcbind(["check", "--dir", root, "-o", "json"]);
  const found = JSON.parse(stdout).bindings.map(({ name, failure }: any) => [name, failure.stage]);
  expect({ code, ...Object.fromEntries(found) }).toEqual({ code: 1, ...stages });
});

test("an expired certificate is named, and the environment cannot turn verification off", async () => {
  const authority = await createAuthority();
  const port = await listening(createTlsServer(await issue(authority, ["127.0.0.1"], { expired: true })));
  const directory = writeBinding({ type: "ldap", host: "127.0.0.1", port, "ca.crt": authority.cert });
  const { stdout } = await svcbind(["check", "--dir", directory], {
    env: { NODE_TLS_REJECT_UNAUTHORIZED: "0" },
  });
  expect(stdout).toMatch(/TLS +FAILED .* has expired/);
});

test("a server that wants a client's certificate gets the binding's, and its refusal is a fault of TLS", async () => {
  const authority = await createAuthority();
  const [own, client] = await Promise.all([issue(authority, ["127.0.0.1"]), issue(authority, ["app"])]);
  const server = createTlsServer({ ...own, ca: authority.cert, requestCert: true }, (socket) =>
    socket.on("error", () => {}).on("data", () => socket.write("+PONG\r\n")),
  );
  const entries = {
    type: "redis",
    host: "127.0.0.1",
    port: await listening(server),
    "ca.crt": authority.cert,
  };
  const pair = { certificates: client.cert, "private-key": client.key };
  expect(await checkDirectory(writeBinding({ ...entries, ...pair }))).toMatchObject({
    code: 0,
    verified: true,
  });
  const { failure } = await checkDirectory(writeBinding(entries));
  expect(failure).toMatchObject({ stage: "tls", fix: expect.stringContaining("client certificate") });
});

test("the machine's own PGPASSWORD is never sent", async () => {
  let received = "";
  const askForPassword = Buffer.from([0x52, 0, 0, 0, 8, 0, 0, 0, 3]);
  const server = createServer((socket) =>
    socket.on("data", (bytes) => {
      received += bytes.toString("latin1");
      if (bytes[0] === 0) socket.write(askForPassword);
      else socket.end();
    }),
  );
  const uri = `postgresql://app@127.0.0.1:${await listening(server)}/orders?sslmode=disable`;
  const env = { PGPASSWORD: "ambient", PGOPTIONS: "ambient" };
  expect((await svcbind(["check", "--dir", writeBinding({ uri })], { env })).code).toBe(1);
  expect(received).toContain("orders");
  expect(received).not.toContain("ambient");
});

test("a server's words are printed without the password that they quote", async () => {
  const server = createServer((socket) =>
    socket.on("data", () => socket.write("-LOADING hunter2 must wait\r\n")),
  );
  const result = await checkDirectory(
    writeBinding({ uri: `redis://:hunter2@127.0.0.1:${await listening(server)}` }),
  );
  expect(result.failure).toMatchObject({
    cause: expect.stringContaining("LOADING *** must wait"),
    rejected: false,
  });
  expect(result.printed).not.toContain("hunter2");
});

test.each<[() => string[], string]>([
  [() => [], "give either a workload"],
  [() => ["--dir", temporaryFolder(), "-n", "shop"], "does not take --namespace"],
  [() => ["--dir", temporaryFolder()], "is empty"],
  [() => ["--dir", join(temporaryFolder(), "absent")], "does not exist"],
  [() => ["--dir", join(writeBinding({ type: "redis" }), "type")], "is not a directory"],
  [() => ["--dir", writeBinding({ type: "redis", host: "x".repeat(2 ** 20) })], "past the limit"],
  [() => ["--dir", writeBinding({ type: "redis", host: "127.0.0.1", port: "x" })], "not a number"],
])("bad input exits with 2, case %$", async (args, message) => {
  const { code, stdout, stderr } = await svcbind(["check", ...args()]);
  expect({ code, printed: stdout + stderr }).toEqual({ code: 2, printed: expect.stringContaining(message) });
});
