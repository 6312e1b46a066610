import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { createServer, isIP, type AddressInfo, type Server, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import * as tls from "node:tls";
import { messageOf } from "@svcbind/kube";
import type { Facts } from "@svcbind/service-model";
import { LOOPBACK } from "./rewrite.js";

/** For a protocol that begins with TLS: the tunnel verifies the server, and shows the client a certificate of its own. */
export interface Relay {
  /** The name that the server's certificate must have. */
  host: string;
  facts: Pick<Facts, "tls" | "authority" | "clientCertificate" | "clientKey">;
  local: { cert: string; key: string };
}

export interface TunnelOptions {
  /** Opens one connection to the service. */
  connect(this: void): Promise<Duplex>;
  relay: Relay | undefined;
  /** Zero for any that is free. */
  port: number;
  onFailure(this: void, message: string): void;
}

export interface Tunnel {
  port: number;
  close(): void;
}

async function verified(socket: Duplex, { host, facts }: Relay): Promise<Duplex> {
  const secured = tls.connect({
    socket,
    host,
    ...(!isIP(host) && { servername: host }),
    ca: facts.authority,
    cert: facts.clientCertificate,
    key: facts.clientKey,
    ...(facts.tls === "verify-ca" && { checkServerIdentity: () => undefined }),
  });
  await once(secured, "secureConnect");
  return secured;
}

/** The tunnel logs in with the binding's certificate, so it serves only a client that has proved to hold it too. */
function mayUse(client: Socket, relay: Relay | undefined): boolean {
  const certificate = relay?.facts.clientCertificate;
  if (!certificate) return true;
  return (
    (client as tls.TLSSocket).getPeerX509Certificate()?.raw.equals(new X509Certificate(certificate).raw) ===
    true
  );
}

/** Listens on loopback, and joins each connection to a new one to the service. */
export async function openTunnel({ connect, relay, port, onFailure }: TunnelOptions): Promise<Tunnel> {
  const open = new Set<Duplex>();
  const track = (stream: Duplex): Duplex => {
    open.add(stream);
    return stream.on("close", () => open.delete(stream));
  };
  const serve = async (client: Socket): Promise<void> => {
    // A client that hangs up is no failure of the tunnel.
    track(client).on("error", () => {});
    const streams: Duplex[] = [];
    try {
      if (!mayUse(client, relay)) throw new Error("a client did not show the binding's certificate");
      const remote = track(await connect());
      streams.push(remote);
      const server = relay ? track(await verified(remote, relay)) : remote;
      streams.push(server);
      if (server.errored) throw server.errored;
      client.setNoDelay().pipe(server).pipe(client);
      if (!client.closed)
        await Promise.race([new Promise((resolve) => client.on("close", resolve)), once(server, "close")]);
      client.end();
    } catch (error) {
      // The kubelet also reports the reset with which many conversations end.
      if (client.bytesWritten === 0) onFailure(messageOf(error));
      client.destroy();
    }
    for (const stream of streams) stream.on("error", () => {}).end();
  };

  const onClient = (client: Socket): void => void serve(client);
  const requestCert = relay?.facts.clientCertificate !== undefined;
  const server: Server = relay
    ? tls.createServer({ ...relay.local, requestCert, rejectUnauthorized: false }, onClient)
    : createServer(onClient);
  server.on("connection", track);
  await once(server.listen(port, LOOPBACK), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    close() {
      server.close();
      for (const stream of open) stream.destroy();
    },
  };
}
