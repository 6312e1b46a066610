import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createSecureServer, type Http2ServerRequest } from "node:http2";
import { createServer as createHttp1Server } from "node:https";
import { connect, createServer, type AddressInfo, type Server, type Socket } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { createAuthority } from "../../../control-plane/src/authority.js";
import { kubeconfigText, temporaryFolder } from "../../test/scripted-server.js";
import { Client } from "./client.js";
import { Connection } from "./connection.js";
import { PING_MS } from "./http2-pool.js";

const secrets = { apiVersion: "v1", kind: "Secret", plural: "secrets", namespaced: true };
const tls = await (await createAuthority()).issue("server");

async function portOf(server: Server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

/** Starts a watch through a relay that can go silent, and gives the request as the server saw it. */
async function watching(server: Server) {
  const port = await portOf(server);
  const sockets: Socket[] = [];
  const relay = createServer((client) => {
    const upstream = connect(port, "127.0.0.1");
    sockets.push(
      client.on("error", () => {}),
      upstream.on("error", () => {}),
    );
    client.pipe(upstream).pipe(client);
  });
  const kubeconfig = join(temporaryFolder(), "kubeconfig");
  writeFileSync(kubeconfig, kubeconfigText(`https://127.0.0.1:${await portOf(relay)}`));
  onTestFinished(() => sockets.forEach((socket) => socket.destroy()));

  const options = { resourceVersion: "1", seconds: 20, secondsIfPinged: 600 };
  const ended = new Client(new Connection({ kubeconfig }, "widgets"))
    .watch(secrets, options, () => {})
    .catch((error) => error);
  const [request, response] = await once(server, "request");
  response.writeHead(200).flushHeaders?.();
  return {
    request: request as Http2ServerRequest,
    ended,
    silence: () => sockets.forEach((socket) => socket.unpipe()),
  };
}

test("over HTTP/2 a watch is long, and a connection that goes silent is given up after two pings", async () => {
  vi.useFakeTimers({ toFake: ["setInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const { request, ended, silence } = await watching(createSecureServer(tls));
  expect(request.url).toContain("timeoutSeconds=600");

  const pinged = once(request.stream.session!, "ping");
  vi.advanceTimersByTime(PING_MS);
  await pinged;
  silence();
  vi.advanceTimersByTime(2 * PING_MS);
  expect((await ended).message).toContain("no answer to a ping");
});

test("a server that speaks only HTTP/1.1 gets short watches", async () => {
  const { request } = await watching(createHttp1Server(tls));
  expect([request.httpVersion, request.url]).toEqual(["1.1", expect.stringContaining("timeoutSeconds=20")]);
});
