import http from "node:http";
import https from "node:https";
import { urlToHttpOptions } from "node:url";
import type { Headers } from "./credentials.js";
import { CONNECT_MS, noAnswer, noConnection, type Exchange } from "./exchange.js";

/** Kept-alive HTTP/1.1 connections, each of which carries one request at a time. */
export class Http1Pool {
  readonly #target: http.RequestOptions;

  constructor(
    url: URL,
    readonly agent: http.Agent,
  ) {
    const { protocol, hostname, port } = urlToHttpOptions(url);
    this.#target = { protocol, hostname, port, agent };
    // An agent serves one server as one user. Its own name for a pool holds the certificates, and is built for each request.
    Object.assign(agent, { keepAlive: true, getName: (): string => "cluster" });
  }

  send({ method, path, body, silenceMs, signal }: Exchange, headers: Headers): Promise<http.IncomingMessage> {
    return new Promise((resolve, reject) => {
      const transport = this.#target.protocol === "http:" ? http : https;
      const request = transport.request({
        ...this.#target,
        path,
        method,
        headers,
        signal,
        timeout: silenceMs,
      });
      // A request is sent only once it has a connection. One that never comes must not cost a whole answer's time.
      const connectMs = Math.min(silenceMs, CONNECT_MS);
      const unconnected = setTimeout(() => request.destroy(noConnection(connectMs)), connectMs);
      for (const event of ["finish", "response", "close"]) request.on(event, () => clearTimeout(unconnected));
      request.on("timeout", () => {
        request.destroy(noAnswer(silenceMs));
        this.dropIdle();
      });
      request.on("error", reject).on("response", resolve).end(body);
    });
  }

  /** Whatever silenced one connection has probably silenced the idle ones too. Requests under way are left alone. */
  dropIdle(): void {
    for (const socket of Object.values(this.agent.freeSockets).flat()) socket?.destroy();
  }

  close(): void {
    this.agent.destroy();
  }
}
