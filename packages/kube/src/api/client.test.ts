import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { kubeconfigText, scriptedServer, temporaryFolder } from "../../test/scripted-server.js";
import { ApiError, ConnectionError } from "../errors.js";
import { Client } from "./client.js";
import { Connection } from "./connection.js";
import { Discovery } from "./discovery.js";
import { parseJson, stringifyJson } from "./json.js";
import { resourcePath } from "./resource.js";

const secrets = { apiVersion: "v1", kind: "Secret", plural: "secrets", namespaced: true };
const db = { namespace: "shop", name: "db" };

test("a name is one segment of the path, or names nothing", () => {
  const piece = fc.constantFrom(
    "/",
    "..",
    ".",
    "?",
    "%",
    "%2F",
    "#",
    "a",
    " ",
    "\\",
    "\n",
    "&watch=1",
    "é",
    "\ud800",
  );
  fc.assert(
    fc.property(fc.string({ unit: piece, maxLength: 4 }), (name) => {
      let path;
      try {
        path = resourcePath(secrets, "shop", name);
      } catch (error) {
        return error instanceof ApiError && error.status === 404;
      }
      const url = new URL(path, "https://server");
      expect(url.search + url.hash).toBe("");
      expect(decodeURIComponent(url.pathname).split("/")).toEqual([
        "",
        "api",
        "v1",
        "namespaces",
        "shop",
        "secrets",
        name,
      ]);
      return true;
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test.each(["../v1", "apps/v1/namespaces/other", "/v1", "apps/", "a/.."])(
  "the apiVersion %j is an unknown kind, and makes no request",
  async (apiVersion) => {
    const { client, unanswered } = await scriptedServer();
    await expect(new Discovery(client).resolve({ apiVersion, kind: "Secret" })).rejects.toMatchObject({
      reason: "KindNotFound",
    });
    expect(unanswered).toEqual([]);
  },
);

test.each([
  '{"offset":9007199254740993,"small":1.5}',
  "[-9223372036854775808,9007199254740991]",
  '{"__proto__":{"a":12345678901234567890},"text":":12345678901234567890"}',
])("%s keeps its digits and keys", (text) => {
  expect(stringifyJson(parseJson(text))).toBe(text);
});

test("requests share a connection", async () => {
  const { client, next } = await scriptedServer();
  const ports = new Set();
  for (let count = 0; count < 3; count++) {
    const answer = client.get(secrets, db);
    const call = await next();
    ports.add(call.request.socket.remotePort);
    call.reply({});
    await answer;
  }
  expect(ports.size).toBe(1);
});

test.each([429, 503])(
  "%i with Retry-After is tried again, and the write guard is asked again",
  async (code) => {
    const { client, next } = await scriptedServer();
    const guard = vi.fn();
    const answer = new Client(client.connection, guard).patch(secrets, db, {});
    (await next()).fail(code, { "retry-after": "1" });
    (await next()).reply({ kind: "Secret" });
    expect(await answer).toEqual({ kind: "Secret" });
    expect(guard).toHaveBeenCalledTimes(2);
  },
);

test("a refusing write guard stops writes before they are sent, and not reads", async () => {
  const { client, next } = await scriptedServer();
  const guarded = new Client(client.connection, () => {
    throw new Error("not the leader");
  });
  await expect(guarded.delete(secrets, db)).rejects.toThrow("not the leader");
  const read = guarded.find(secrets, db);
  const call = await next();
  call.fail(404);
  expect([call.request.method, await read]).toEqual(["GET", undefined]);
});

test("a garbled answer is not quoted", async () => {
  const { client, next } = await scriptedServer();
  const answer = client.get(secrets, db);
  (await next()).reply('{"data": hunter2}');
  await expect(answer).rejects.toEqual(new ConnectionError("the cluster's answer is not JSON"));
});

test("silence ends a request, before or after the headers", async () => {
  const { client, next } = await scriptedServer();
  await expect(client.request("GET", "/api", { silenceMs: 50 })).rejects.toThrow(ConnectionError);

  const answer = client.request("GET", "/apis", { silenceMs: 2000 }).catch((error) => error);
  let call = await next();
  if (call.url.pathname === "/api") call = await next();
  call.response.write('{"half":');
  expect(await answer).toBeInstanceOf(ConnectionError);
});

test("a rotated token file is picked up, as in a Pod", async () => {
  vi.useFakeTimers({ toFake: ["Date", "performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const tokenFile = join(temporaryFolder(), "token");
  const { client, next } = await scriptedServer({
    "auth-provider": { name: "tokenFile", config: { tokenFile } },
  });
  for (const token of ["first", "second"]) {
    writeFileSync(tokenFile, token);
    vi.advanceTimersByTime(61_000);
    const answer = client.get(secrets, db);
    const call = await next();
    call.reply({});
    await answer;
    expect(call.request.headers.authorization).toBe(`Bearer ${token}`);
  }
});

test("an exec plugin runs once for concurrent requests, and again after a 401", async () => {
  const script = "console.log(JSON.stringify({ status: { token: String(process.pid) } }))";
  const { client, next } = await scriptedServer({
    exec: { command: process.execPath, args: ["-e", script] },
  });
  const answers = Promise.all([client.get(secrets, db), client.get(secrets, db)]);
  const calls = [await next(), await next()];
  for (const call of calls) call.fail(401);
  calls.push(await next(), await next());
  for (const call of calls.slice(2)) call.reply({});
  await answers;

  const [first, second, third] = calls.map(({ request }) => request.headers.authorization);
  expect(first).toMatch(/^Bearer \d+$/);
  expect(second).toBe(first);
  expect(third).not.toBe(first);
});

test("discovery goes on when one API is down", async () => {
  const { client, next } = await scriptedServer();
  const group = (groupVersion: string) => ({
    preferredVersion: { groupVersion },
    versions: [{ groupVersion }],
  });
  const all = new Discovery(client).all();
  (await next()).reply({ groups: [group("metrics.k8s.io/v1beta1"), group("apps/v1")] });
  (await next()).reply({
    resources: [
      { name: "pods", kind: "Pod" },
      { name: "pods/log", kind: "Pod" },
    ],
  });
  (await next()).fail(503);
  (await next()).reply({ resources: [{ name: "deployments", kind: "Deployment" }] });
  expect(await all).toMatchObject({
    resources: [{ plural: "pods" }, { plural: "deployments" }],
    unavailable: ["metrics.k8s.io/v1beta1"],
  });
});

test("neither a slow request nor a watch that overruns ends a write that is under way", async () => {
  const { client, next } = await scriptedServer();
  const write = client.request("POST", "/write", { silenceMs: 3_600_000 }).catch((error) => error);
  const call = await next();

  await expect(client.request("GET", "/slow", { silenceMs: 50 })).rejects.toThrow(ConnectionError);
  await expect(client.watch(secrets, { resourceVersion: "1", seconds: -3 }, () => {})).rejects.toThrow(
    ConnectionError,
  );
  call.reply({ landed: true });
  expect(await write).toEqual({ landed: true });
});

test("a handshake that hangs is given up long before a slow answer would be", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const kubeconfig = join(temporaryFolder(), "kubeconfig");
  writeFileSync(kubeconfig, kubeconfigText(`https://127.0.0.1:${(server.address() as AddressInfo).port}`));
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());

  const answer = new Client(new Connection({ kubeconfig }, "widgets"))
    .get(secrets, db)
    .catch((error) => error);
  const [socket] = await once(server, "connection");
  await once(socket, "data");
  vi.advanceTimersByTime(10_000);
  expect((await answer).message).toContain("no connection in 10 s");
  socket.destroy();
  server.close();
});
