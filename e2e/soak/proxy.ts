import { once } from "node:events";
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
import { Agent, createServer as createHttpsServer, request as httpsRequest } from "node:https";
import { createSecureServer } from "node:http2";
import { connect, createServer, type AddressInfo, type Server, type Socket } from "node:net";
import type { ControlPlane } from "@svcbind/control-plane";

/** What befalls a request: a failure in the server's name, or the loss of a successful answer. */
export type Mishap = { status: number; retryAfter?: number } | "lose the answer";

interface Trap {
  method: "any" | "write";
  mishap: Mishap;
  sprung(): void;
}

/** Leases and reviews of rights go on at rest, and Events and the narrowing of the webhook's rules trail behind. */
const isWrite = ({ method, url = "" }: IncomingMessage) =>
  method !== "GET" && !/\/(leases|selfsubjectrulesreviews|events|mutatingwebhookconfigurations)\b/.test(url);

/** Stands between the controllers and the API server, on loopback. Each controller has a port of its own. */
export class Proxy {
  /** Every write that a controller has asked for, refused ones too. */
  readonly writes: string[] = [];
  /** Watches that the API server ended with 410. */
  expiredWatches = 0;

  readonly #servers: Server[] = [];
  /** Each open connection, and the controller that made it. */
  readonly #connections = new Map<Socket, string>();
  readonly #silent = new WeakSet<Socket>();
  readonly #traps = new Set<Trap>();
  readonly #agent: Agent;
  #isPartitioned = false;

  constructor(private readonly plane: ControlPlane) {
    this.#agent = new Agent({ ca: plane.tls.ca, keepAlive: true });
  }

  /** Gives the address at which this controller finds the cluster. Every third one meets HTTP/1.1 alone. */
  async listen(controller: string) {
    const { cert, key } = this.plane.tls;
    const serve = (request: any, response: any) => this.#serve(controller, request, response);
    const isPlain = this.#servers.length % 6 === 4;
    const inner = isPlain
      ? createHttpsServer({ cert, key }, serve)
      : createSecureServer({ cert, key, allowHTTP1: true }, serve);
    const innerPort = await this.#open(Object.assign(inner, { keepAliveTimeout: 0 }));
    // Silence must lie beneath TLS, or HTTP/2 would go on answering pings.
    const outer = createServer({ noDelay: true }, (socket) => {
      this.#connections.set(socket, controller);
      if (this.#isPartitioned) this.#silent.add(socket);
      const behind = connect({ port: innerPort, host: "127.0.0.1", noDelay: true });
      for (const [from, to] of [
        [socket, behind],
        [behind, socket],
      ] as const) {
        from.on("error", () => {}).on("data", (chunk) => this.#silent.has(socket) || to.write(chunk));
      }
      behind.on("close", () => this.#silent.has(socket) || socket.end());
      socket.on("close", () => {
        this.#connections.delete(socket);
        behind.destroy();
      });
    });
    return `https://127.0.0.1:${await this.#open(outer)}`;
  }

  async #open(server: Server) {
    this.#servers.push(server);
    await once(server.listen(0, "127.0.0.1"), "listening");
    return (server.address() as AddressInfo).port;
  }

  /** Closes a controller's connections, or everybody's. Tells whether there were any. */
  cut(controller?: string) {
    const sockets = this.#socketsOf(controller);
    for (const socket of sockets) socket.destroy();
    return sockets.length > 0;
  }

  /** Leaves the connections open, and passes nothing along them ever again. New ones work. */
  silence(controller?: string) {
    const sockets = this.#socketsOf(controller);
    for (const socket of sockets) this.#silent.add(socket);
    return sockets.length > 0;
  }

  /** Silences every connection, and those that are made until `heal`. They stay silent after it. */
  partition() {
    this.#isPartitioned = true;
    this.silence();
  }

  heal() {
    this.#isPartitioned = false;
  }

  /** Springs on the next such request of any controller. Tells whether one came in time. */
  trap(method: Trap["method"], mishap: Mishap, withinMs = 3000) {
    return new Promise<boolean>((resolve) => {
      const trap = { method, mishap, sprung: () => resolve(true) };
      this.#traps.add(trap);
      setTimeout(() => {
        this.#traps.delete(trap);
        resolve(false);
      }, withinMs).unref();
    });
  }

  close() {
    for (const server of this.#servers) server.close();
    this.cut();
    this.#agent.destroy();
  }

  #socketsOf(controller: string | undefined) {
    return [...this.#connections].flatMap(([socket, owner]) =>
      owner === (controller ?? owner) ? socket : [],
    );
  }

  #takeTrap(request: IncomingMessage) {
    if (request.url?.includes("/leases")) return undefined;
    const trap = [...this.#traps].find(({ method }) => method === "any" || isWrite(request));
    if (trap) this.#traps.delete(trap);
    return trap;
  }

  #serve(controller: string, request: IncomingMessage, response: ServerResponse) {
    const { method, url, socket } = request;
    const headers: OutgoingHttpHeaders = Object.fromEntries(
      Object.entries(request.headers).filter(([name]) => !name.startsWith(":")),
    );
    if (isWrite(request)) this.writes.push(`${controller}: ${method} ${url}`);

    const trap = this.#takeTrap(request);
    if (trap && trap.mishap !== "lose the answer") {
      trap.sprung();
      return refuse(response, trap.mishap);
    }

    const fail = () => socket.destroy();
    const upstream = httpsRequest(this.plane.url + url, { method, headers, agent: this.#agent }, (answer) => {
      answer.on("error", fail);
      if (trap && answer.statusCode! < 300) {
        trap.sprung();
        return void fail();
      }
      response.writeHead(answer.statusCode!, {
        "content-type": answer.headers["content-type"] ?? "",
        ...(answer.headers["retry-after"] && { "retry-after": answer.headers["retry-after"] }),
      });
      response.flushHeaders();
      answer.on("end", () => response.end());
      answer.on("data", (chunk: Buffer) => {
        if (chunk.includes('"reason":"Expired"')) this.expiredWatches++;
        response.write(chunk);
      });
    });
    upstream.on("error", fail);
    response.on("error", () => {}).on("close", () => response.writableEnded || upstream.destroy());
    request.pipe(upstream);
  }
}

function refuse(response: ServerResponse, { status, retryAfter }: Exclude<Mishap, string>) {
  response.writeHead(status, {
    "content-type": "application/json",
    ...(retryAfter !== undefined && { "retry-after": String(retryAfter) }),
  });
  response.end(JSON.stringify({ kind: "Status", code: status, message: "injected by the soak test" }));
}
