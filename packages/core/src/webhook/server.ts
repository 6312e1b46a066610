import { createPrivateKey, X509Certificate } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer, type Server } from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import { listen, parseJson, stringifyJson, type Logger } from "@svcbind/kube";
import type { KeyPair } from "./certificate.js";

/** A review holds an object twice, and the API server takes objects of up to 3 MiB. */
export const MAX_REQUEST_BYTES = 7 * 1024 * 1024;

// Longer than the API server keeps an idle connection, so that it never reuses one that we are closing.
const KEEP_ALIVE_MS = 120_000;
// The longest that an API server can be told to wait for a webhook.
const REQUEST_TIMEOUT_MS = 30_000;
const LAST_REQUESTS_MS = 3000;

/** Gives the answer to an AdmissionReview, or undefined for anything else. */
export type Reviewer = (review: unknown, bytes: number) => Promise<object | undefined>;

/** The HTTPS side of the webhook. */
export class AdmissionServer {
  readonly #server: Server;
  #pair: KeyPair | undefined;
  #isDraining = false;

  constructor(
    private readonly review: Reviewer,
    private readonly log: Logger,
  ) {
    const limits = { keepAliveTimeout: KEEP_ALIVE_MS, requestTimeout: REQUEST_TIMEOUT_MS };
    this.#server = createServer(limits, (request, response) => this.#receive(request, response));
  }

  /** Takes effect for new connections. Throws, and keeps the last pair, if this one is unusable. */
  useCertificate({ cert, key }: KeyPair): void {
    if (cert === this.#pair?.cert && key === this.#pair.key) return;
    const certificate = new X509Certificate(cert);
    if (!certificate.checkPrivateKey(createPrivateKey(key)))
      throw new Error("the key is another certificate's");
    this.#server.setSecureContext({ cert, key });
    this.#pair = { cert, key };
    this.log.info(
      { serial: certificate.serialNumber, expires: certificate.validTo },
      "serving a certificate",
    );
  }

  listen(address: string): Promise<void> {
    return listen(this.#server, address);
  }

  /** Keeps answering while the Service stops sending requests here, then finishes those under way. */
  async drain(delayMs: number): Promise<void> {
    if (!this.#server.listening) return;
    this.#isDraining = true;
    await sleep(delayMs);
    const closed = new Promise((resolve) => this.#server.close(resolve));
    await Promise.race([closed, sleep(LAST_REQUESTS_MS, undefined, { ref: false })]);
    this.#server.closeAllConnections();
  }

  #receive(request: IncomingMessage, response: ServerResponse): void {
    const tooLarge = `a request may hold at most ${MAX_REQUEST_BYTES} bytes`;
    if (request.method !== "POST") return refuse(response, 405, "send an AdmissionReview with POST");
    if (Number(request.headers["content-length"]) > MAX_REQUEST_BYTES) return refuse(response, 413, tooLarge);

    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MAX_REQUEST_BYTES) chunks.push(chunk);
      else if (!response.headersSent) refuse(response, 413, tooLarge);
    });
    request.on("end", () => {
      if (size <= MAX_REQUEST_BYTES) void this.#answer(Buffer.concat(chunks), response);
    });
  }

  async #answer(body: Buffer, response: ServerResponse): Promise<void> {
    let review: unknown;
    try {
      review = parseJson(body.toString());
    } catch {
      return refuse(response, 400, "the body is not JSON");
    }
    const answer = await this.review(review, body.length);
    if (!answer) return refuse(response, 400, "the body is not an admission.k8s.io/v1 AdmissionReview");
    response.setHeader("content-type", "application/json");
    if (this.#isDraining) response.setHeader("connection", "close");
    response.end(stringifyJson(answer));
  }
}

function refuse(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { "content-type": "text/plain", connection: "close" }).end(`${message}\n`);
}
