import { Duplex } from "node:stream";
import type { WebSocket } from "ws";
import { ConnectionError, messageOf } from "../errors.js";
import { fieldAt, textAt, type ObjectMeta } from "../objects.js";
import type { Client } from "./client.js";
import { REQUEST_SILENCE_MS } from "./exchange.js";
import { resourcePath, type Resource } from "./resource.js";
import { decode, readFailure } from "./responses.js";

type PodName = Pick<ObjectMeta, "namespace" | "name">;

const PODS: Resource = { apiVersion: "v1", kind: "Pod", plural: "pods", namespaced: true };
/** Each message begins with the number of its channel. */
const PROTOCOL = "v4.channel.k8s.io";
const EXEC_CHANNELS = { stdout: 1, result: 3 };
const FORWARD_CHANNELS = { data: 0, error: 1 };
/** The first message on each channel of a forward is the port. */
const PORT_BYTES = 2;
const MAX_OUTPUT_BYTES = 4 * 2 ** 20;
/** Proxies end a connection that is quiet for a minute or so. */
const PING_MS = 15_000;

/** `listen` is called before any message can come. Throws ApiError or ConnectionError. */
async function open(
  { connection }: Client,
  { namespace, name }: PodName,
  subresource: string,
  query: [string, string][],
  listen: (socket: WebSocket) => void,
): Promise<WebSocket> {
  const path = `${resourcePath(PODS, namespace, name, subresource)}?${new URLSearchParams(query).toString()}`;
  const [{ default: Socket }, { url, ...options }] = await Promise.all([
    import("ws"),
    connection.handshake(path),
  ]);
  const socket = new Socket(url, PROTOCOL, {
    ...options,
    perMessageDeflate: false,
    handshakeTimeout: REQUEST_SILENCE_MS,
  });
  listen(socket);
  return new Promise((resolve, reject) => {
    socket.on("open", () => resolve(socket));
    socket.on("error", (error) =>
      reject(new ConnectionError(`cannot reach Pod "${name}": ${messageOf(error)}`)),
    );
    socket.on("unexpected-response", (_, response) => {
      void readFailure(response)
        .then(reject, reject)
        .finally(() => socket.terminate());
    });
  });
}

/** Runs a short command in a container. `exitCode` is undefined if it could not be started, or did not end. */
export async function runInPod(
  client: Client,
  pod: PodName,
  container: string,
  command: readonly string[],
): Promise<{ exitCode: number | undefined; stdout: Buffer }> {
  const query: [string, string][] = [
    ["container", container],
    ["stdout", "true"],
    ...command.map((word): [string, string] => ["command", word]),
  ];
  const received: Record<number, Buffer[]> = { [EXEC_CHANNELS.stdout]: [], [EXEC_CHANNELS.result]: [] };
  let size = 0;
  let closed: Promise<unknown> | undefined;
  const socket = await open(client, pod, "exec", query, (opening) => {
    closed = new Promise((resolve) => opening.on("close", resolve));
    opening.on("message", (message: Buffer) => {
      received[message[0] ?? 0]?.push(message.subarray(1));
      if ((size += message.length) > MAX_OUTPUT_BYTES) opening.terminate();
    });
  });
  const deadline = setTimeout(() => socket.terminate(), REQUEST_SILENCE_MS);
  await closed;
  clearTimeout(deadline);

  const [stdout, text] = [EXEC_CHANNELS.stdout, EXEC_CHANNELS.result].map((channel) =>
    Buffer.concat(received[channel] ?? []),
  );
  const result = text?.length ? decode(text.toString()) : undefined;
  const cause = [fieldAt(result, "details", "causes")]
    .flat()
    .find((each) => textAt(each, "reason") === "ExitCode");
  const code = textAt(result, "status") === "Success" ? "0" : textAt(cause, "message");
  return { exitCode: code === undefined ? undefined : Number(code), stdout: stdout ?? Buffer.alloc(0) };
}

/** One TCP connection to a port of a Pod. It cannot be half closed: ending it ends both directions. */
export async function connectToPod(client: Client, pod: PodName, port: number): Promise<Duplex> {
  let socket: WebSocket | undefined;
  const stream = new Duplex({
    read: () => socket?.resume(),
    write: (chunk: Buffer, _, done) =>
      socket?.send(Buffer.concat([Buffer.of(FORWARD_CHANNELS.data), chunk]), done),
    final: (done) => {
      socket?.close();
      done();
    },
    destroy: (error, done) => {
      socket?.terminate();
      done(error);
    },
  });
  // A failure may come before the caller has the stream, which then finds it in `errored`.
  stream.on("error", () => {});
  const greeted = new Set<number | undefined>();
  await open(client, pod, "portforward", [["ports", String(port)]], (opening) => {
    socket = opening;
    const pings = setInterval(() => opening.readyState === opening.OPEN && opening.ping(), PING_MS).unref();
    opening.on("close", () => {
      clearInterval(pings);
      stream.push(null);
    });
    opening.on("message", (message: Buffer) => {
      const [channel] = message;
      const payload = message.subarray(greeted.has(channel) ? 1 : 1 + PORT_BYTES);
      greeted.add(channel);
      if (payload.length === 0) return;
      if (channel === FORWARD_CHANNELS.error) stream.destroy(new ConnectionError(payload.toString()));
      else if (!stream.push(payload)) opening.pause();
    });
  });
  return stream;
}
