import { once } from "node:events";
import { connect, type AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import * as tls from "node:tls";
import { issueCertificate } from "@svcbind/core/webhook";
import { expect, onTestFinished, test } from "vitest";
import { openTunnel, type Relay } from "./tunnel.js";

const [server, local, client, stranger] = await Promise.all(
  ["db.shop.svc", "127.0.0.1", "client", "stranger"].map((name) => issueCertificate(name, Date.now())),
);

/** What a client hears from a TLS server through a relay, and what the user is told. */
async function through(host: string, facts: Relay["facts"], identity = {}) {
  const service = tls.createServer({ cert: server!.cert, key: server!.key }, (socket) =>
    socket.on("error", () => {}).end("hello"),
  );
  await once(service.listen(0, "127.0.0.1"), "listening");
  const failures: string[] = [];
  const tunnel = await openTunnel({
    port: 0,
    relay: { host, facts, local: { cert: local!.cert, key: local!.key } },
    connect: async () => connect((service.address() as AddressInfo).port, "127.0.0.1"),
    onFailure: (message) => failures.push(message),
  });
  onTestFinished(() => {
    tunnel.close();
    service.close();
  });
  const heard = await text(
    tls.connect({ host: "127.0.0.1", port: tunnel.port, ca: local!.ca, ...identity }),
  ).catch(() => "");
  return [heard, ...failures].join();
}

test.each([
  ["its own name and authority", "db.shop.svc", server!.ca, "verify-full", /^hello$/],
  ["another name", "other.shop.svc", server!.ca, "verify-full", /^,.*altnames/],
  ["another name, where the binding checks none", "other.shop.svc", server!.ca, "verify-ca", /^hello$/],
  ["another authority", "db.shop.svc", stranger!.ca, "verify-ca", /^,.*certificate/],
] as const)("a relay verifies a server with %s", async (_name, host, authority, mode, wanted) => {
  expect(await through(host, { tls: mode, authority })).toMatch(wanted);
});

test.each([
  ["the binding's certificate", { cert: client!.cert, key: client!.key }, /^hello$/],
  ["another", { cert: stranger!.cert, key: stranger!.key }, /^,.*did not show/],
  ["none", {}, /^,.*did not show/],
])("a relay that logs in with a certificate, and a client with %s", async (_name, identity, wanted) => {
  const facts = {
    tls: "verify-full",
    authority: server!.ca,
    clientCertificate: client!.cert,
    clientKey: client!.key,
  } as const;
  expect(await through("db.shop.svc", facts, identity)).toMatch(wanted);
});
