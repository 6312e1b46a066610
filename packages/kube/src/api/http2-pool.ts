import { once } from "node:events";
import { connect as connectHttp2, type ClientHttp2Session } from "node:http2";
import { isIP } from "node:net";
import { connect as connectTls } from "node:tls";
import { urlToHttpOptions } from "node:url";
import type { Credentials, Headers } from "./credentials.js";
import {
  CONNECT_MS,
  noAnswer,
  noConnection,
  REQUEST_SILENCE_MS,
  type Answer,
  type Exchange,
} from "./exchange.js";

/** A ping that is still unanswered when the next is due ends the connection, so a dead one lasts at most twice this. */
export const PING_MS = 10_000;
const REFUSAL_MEMORY_MS = 600_000;
// The default of 64 KiB would make a burst of events wait for a round trip again and again.
const WINDOW_BYTES = 2 ** 20;

interface Link {
  session: ClientHttp2Session;
  streams: number;
}

/** Sends one request on the connection that has kept room for it. */
export type Http2Sender = (exchange: Exchange, headers: Headers) => Promise<Answer>;

/** HTTP/2 connections for watches. Pings prove them alive, so a watch can be quiet for minutes at no request's cost. */
export class Http2Pool {
  readonly #links = new Set<Link>();
  readonly #closing = new AbortController();
  #dialling: Promise<void> | undefined;
  #isRefusedUntil = 0;

  constructor(
    private readonly url: URL,
    private readonly tls: Credentials["tls"],
    private readonly onSilence: () => void,
  ) {}

  /** Keeps room for one request, which must then be sent. Gives undefined if the other end speaks only HTTP/1.1. */
  async reserve(): Promise<Http2Sender | undefined> {
    while (performance.now() >= this.#isRefusedUntil) {
      const link = [...this.#links].find(hasRoom);
      if (link) {
        link.streams++;
        return (exchange, headers) => send(link, exchange, headers);
      }
      await (this.#dialling ??= this.#dial().finally(() => (this.#dialling = undefined)));
    }
    return undefined;
  }

  close(): void {
    this.#closing.abort();
    for (const { session } of this.#links) session.destroy(new Error("the connection was closed"));
  }

  async #dial(): Promise<void> {
    const { hostname, port } = urlToHttpOptions(this.url);
    const host = hostname ?? "";
    const socket = connectTls({
      ...this.tls,
      host,
      port: Number(port ?? 443),
      servername: this.tls.servername ?? (isIP(host) ? undefined : host),
      ALPNProtocols: ["h2", "http/1.1"],
    });
    const unconnected = setTimeout(() => socket.destroy(noConnection(CONNECT_MS)), CONNECT_MS);
    const { signal } = this.#closing;
    try {
      await once(socket, "secureConnect", { signal });
      if (socket.alpnProtocol !== "h2") {
        this.#isRefusedUntil = performance.now() + REFUSAL_MEMORY_MS;
        return void socket.destroy();
      }
      const settings = { initialWindowSize: WINDOW_BYTES };
      const session = connectHttp2(this.url.origin, { createConnection: () => socket, settings });
      // Each stream hears of the failure too.
      session.on("error", () => {});
      // The settings say how many streams the server allows.
      await Promise.race([once(session, "remoteSettings", { signal }), once(session, "close")]);
      const link = { session, streams: 0 };
      if (!hasRoom(link)) throw new Error("the server closed the connection");
      session.setLocalWindowSize(4 * WINDOW_BYTES);
      this.#keep(link, () => socket.destroy());
    } catch (error) {
      socket.destroy();
      throw error;
    } finally {
      clearTimeout(unconnected);
    }
  }

  #keep(link: Link, closeSocket: () => void): void {
    const { session } = link;
    let isAnswered = true;
    const pinger = setInterval(() => {
      if (session.destroyed) return;
      if (!isAnswered) {
        session.destroy(new Error(`no answer to a ping in ${PING_MS / 1000} s`));
        // A session closes its socket politely, which waits for a peer that is gone.
        closeSocket();
        return this.onSilence();
      }
      isAnswered = false;
      session.ping((error) => (isAnswered = !error));
    }, PING_MS).unref();
    this.#links.add(link);
    session.on("close", () => {
      clearInterval(pinger);
      this.#links.delete(link);
    });
  }
}

function hasRoom({ session, streams }: Link): boolean {
  return (
    !session.closed && !session.destroyed && streams < (session.remoteSettings.maxConcurrentStreams ?? 1)
  );
}

function send(link: Link, { method, path, silenceMs, signal }: Exchange, headers: Headers): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const stream = link.session.request(
      { ":method": method, ":path": path, ...headers },
      { endStream: true, ...(signal && { signal }) },
    );
    let patienceMs = Math.min(silenceMs, REQUEST_SILENCE_MS);
    stream.setTimeout(patienceMs, () => stream.destroy(noAnswer(patienceMs)));
    stream.on("response", (answered) => {
      stream.setTimeout((patienceMs = silenceMs));
      resolve(Object.assign(stream, { statusCode: answered[":status"], headers: answered }));
    });
    stream.on("error", reject).on("close", () => {
      link.streams--;
      reject(new Error("the request was cancelled"));
    });
  });
}
