import type { Agent, IncomingMessage } from "node:http";
import { isDeepStrictEqual } from "node:util";
import { ConnectionError } from "../errors.js";
import { CredentialSource, type Credentials, type Headers } from "./credentials.js";
import type { Answer, Exchange } from "./exchange.js";
import { Http1Pool } from "./http1-pool.js";
import { Http2Pool } from "./http2-pool.js";
import { findAccess, type Access, type ClusterOptions } from "./kubeconfig.js";

/** The connections that were made with one set of certificates. */
interface Pools {
  tls: Credentials["tls"];
  http1: Http1Pool;
  /** A forward proxy and a server without TLS get HTTP/1.1 alone. */
  http2: Http2Pool | undefined;
}

interface Route extends Pools {
  headers: Headers;
}

// Asking for credentials reads files, which is too much for every request.
const CREDENTIALS_TTL_MS = 10_000;

/** Kept-alive connections to one API server, with credentials that follow rotation. */
export class Connection {
  readonly server: string;
  /** The context's namespace, or the Pod's own. */
  readonly namespace: string;
  /** Hears of every answer, or of its lack. */
  onAnswer: (method: string, status: number | undefined) => void = () => {};

  readonly #access: Access;
  readonly #basePath: string;
  readonly #credentials: CredentialSource;
  #route: Route | undefined;
  #refreshing: Promise<Route> | undefined;
  #expiresAt = 0;

  constructor(
    options: ClusterOptions,
    /** The user agent, and the field manager of every write. */
    readonly agent: string,
  ) {
    this.#access = findAccess(options);
    this.server = this.#access.server;
    this.namespace = this.#access.namespace;
    this.#basePath = this.#access.url.pathname.replace(/\/$/, "");
    this.#credentials = new CredentialSource(this.#access);
  }

  /** Resolves once the headers have come. The caller must consume the body. */
  send(exchange: Exchange): Promise<IncomingMessage> {
    return this.#attempt(exchange, (route) => route.http1.send(...this.#address(exchange, route)));
  }

  /** Like `send`, for a long and quiet answer. It is sent as `pinged` on a connection that pings prove alive. */
  stream(unpinged: Exchange, pinged: Exchange): Promise<Answer> {
    return this.#attempt(unpinged, async (route) => {
      const sendPinged = await route.http2?.reserve();
      return (
        sendPinged?.(...this.#address(pinged, route)) ?? route.http1.send(...this.#address(unpinged, route))
      );
    });
  }

  /** What a WebSocket to this path needs. */
  async handshake(path: string): Promise<{ url: string; agent: Agent; headers: Headers }> {
    const { headers, http1 } = await this.#currentRoute();
    const url = this.#access.url.origin + this.#basePath + path;
    return { url, agent: http1.agent, headers: { ...headers, "user-agent": this.agent } };
  }

  close(): void {
    this.#route?.http1.close();
    this.#route?.http2?.close();
  }

  #address(exchange: Exchange, route: Route): [Exchange, Headers] {
    return [
      { ...exchange, path: this.#basePath + exchange.path },
      { ...route.headers, "user-agent": this.agent, ...exchange.headers },
    ];
  }

  async #attempt<Result extends Answer>(
    { method, signal }: Exchange,
    send: (route: Route) => Promise<Result>,
  ): Promise<Result> {
    const route = await this.#currentRoute();
    let answer: Result;
    try {
      answer = await send(route);
    } catch (error) {
      if (!signal?.aborted) this.onAnswer(method, undefined);
      const { message, code } = error as NodeJS.ErrnoException;
      throw new ConnectionError(`cannot reach the cluster at ${this.server}: ${message || code}`);
    }
    if (answer.statusCode === 401 && route.headers.authorization === this.#route?.headers.authorization) {
      this.#credentials.forget();
      this.#expiresAt = 0;
    }
    this.onAnswer(method, answer.statusCode);
    return answer;
  }

  async #currentRoute(): Promise<Route> {
    if (this.#route && performance.now() < this.#expiresAt) return this.#route;
    return (this.#refreshing ??= this.#refresh().finally(() => (this.#refreshing = undefined)));
  }

  async #refresh(): Promise<Route> {
    const credentials = await this.#credentials.read();
    const kept = isDeepStrictEqual(credentials.tls, this.#route?.tls) ? this.#route : undefined;
    if (!kept) {
      // Watches resume with the new certificates. Requests under way end as they began.
      this.#route?.http2?.close();
      this.#route?.http1.dropIdle();
    }
    this.#route = { ...(kept ?? this.#openPools(credentials)), headers: credentials.headers };
    this.#expiresAt = performance.now() + CREDENTIALS_TTL_MS;
    return this.#route;
  }

  #openPools({ tls, agent }: Credentials): Pools {
    const { url, isProxied } = this.#access;
    const http1 = new Http1Pool(url, agent);
    const isDirect = url.protocol === "https:" && !isProxied;
    return { tls, http1, http2: isDirect ? new Http2Pool(url, tls, () => http1.dropIdle()) : undefined };
  }
}
