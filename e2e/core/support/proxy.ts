import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { createServer, request } from "node:https";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";
import type { Cluster } from "../../support/index.js";

export interface Faults {
  /** Runs before a request is passed on. */
  before?(request: IncomingMessage): Promise<unknown> | undefined;
  /** The server handles the request, and the client gets no answer. */
  losesAnswer?(request: IncomingMessage): boolean;
  /** What arrives for this request, such as a watch's events, is swallowed while this holds. */
  isMuted?(request: IncomingMessage): boolean;
}

/** A loopback proxy to the test's API server, for as long as the test runs. Gives its URL. */
export async function faultyProxy({ plane }: Cluster, faults: Faults) {
  const server = createServer(plane.tls, (incoming, outgoing) => {
    const { method, headers, url = "" } = incoming;
    const forward = () => {
      const upstream = request(plane.url + url, { method, headers, ca: plane.tls.ca }, (answer) => {
        if (faults.losesAnswer?.(incoming)) return void outgoing.destroy();
        outgoing.writeHead(answer.statusCode!, answer.headers).flushHeaders();
        answer.on("data", (chunk) => faults.isMuted?.(incoming) || outgoing.write(chunk));
        answer.on("end", () => outgoing.end());
      });
      upstream.on("error", () => outgoing.destroy());
      outgoing.on("close", () => outgoing.writableEnded || upstream.destroy());
      incoming.pipe(upstream);
    };
    void Promise.resolve(faults.before?.(incoming)).then(forward);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
