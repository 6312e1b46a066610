import type { IncomingHttpHeaders } from "node:http";
import type { Readable } from "node:stream";

/** One request. */
export interface Exchange {
  method: string;
  path: string;
  headers: Record<string, string>;
  body?: string | undefined;
  /** The request fails after this long without a byte. */
  silenceMs: number;
  signal?: AbortSignal | undefined;
}

/** A response whose headers have come, over either version of HTTP. */
export interface Answer extends Readable {
  statusCode?: number | undefined;
  headers: IncomingHttpHeaders;
}

// As in client-go, whose TLS handshake may take this long.
export const CONNECT_MS = 10_000;
// The API server gives a write 34 s, of which an admission webhook may take 30.
export const REQUEST_SILENCE_MS = 35_000;

export function noConnection(ms: number): Error {
  return new Error(`no connection in ${Math.round(ms / 1000)} s`);
}

export function noAnswer(ms: number): Error {
  return new Error(`no answer in ${Math.round(ms / 1000)} s`);
}
