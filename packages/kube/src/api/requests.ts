import { setTimeout as sleep } from "node:timers/promises";
import { REQUEST_SILENCE_MS, type Answer, type Exchange } from "./exchange.js";
import { stringifyJson } from "./json.js";
import { readFailure, type Meter } from "./responses.js";

export interface RequestOptions {
  query?: Record<string, string | undefined>;
  body?: unknown;
  contentType?: string;
  accept?: string;
  silenceMs?: number;
  meter?: Meter | undefined;
  signal?: AbortSignal | undefined;
}

const THROTTLED_RETRIES = 5;
const MAX_RETRY_AFTER_SECONDS = 60;

export function exchangeOf(manager: string, method: string, path: string, options: RequestOptions): Exchange {
  const { query, signal, accept = "application/json", contentType = "application/json" } = options;
  const parameters = new URLSearchParams();
  if (method !== "GET" && method !== "DELETE") parameters.set("fieldManager", manager);
  for (const [name, value] of Object.entries(query ?? {})) if (value) parameters.set(name, value);
  const body = options.body === undefined ? undefined : stringifyJson(options.body);
  const content = body && { "content-type": contentType, "content-length": String(Buffer.byteLength(body)) };
  return {
    method,
    path: parameters.size > 0 ? `${path}?${parameters.toString()}` : path,
    headers: { accept, ...content },
    body,
    silenceMs: options.silenceMs ?? REQUEST_SILENCE_MS,
    signal,
  };
}

/** Sends until the server accepts: again when it asks for patience, and once more, with fresh credentials, after a 401. */
export async function untilAccepted(
  send: () => Promise<Answer>,
  signal: AbortSignal | undefined,
): Promise<Answer> {
  for (let retries = 0; ; retries++) {
    const answer = await send();
    if ((answer.statusCode ?? 0) < 300) return answer;

    const failure = await readFailure(answer);
    if (failure.status === 401 && retries === 0) continue;
    const retryAfter = answer.headers["retry-after"];
    const mayRetry = failure.status === 429 || (failure.status >= 500 && retryAfter !== undefined);
    if (!mayRetry || retries === THROTTLED_RETRIES) throw failure;
    await sleep(Math.min(Number(retryAfter) || 1, MAX_RETRY_AFTER_SECONDS) * 1000, undefined, { signal });
  }
}
