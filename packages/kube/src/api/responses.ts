import { ApiError, ConnectionError, messageOf } from "../errors.js";
import { fieldAt, textAt } from "../objects.js";
import type { Answer } from "./exchange.js";
import { parseJson } from "./json.js";

/** Hears of each piece of an answer, and throws to abandon the rest. */
export type Meter = (characters: number) => void;

export function decode(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    // The parser's own message quotes the text, which may be a Secret.
    throw new ConnectionError("the cluster's answer is not JSON");
  }
}

/** The error that a `Status` object describes. */
export function statusError(status: unknown, fallbackCode: number): ApiError {
  const code = Number(fieldAt(status, "code") ?? fallbackCode);
  const message = textAt(status, "message") ?? `the cluster answered with HTTP ${code}`;
  return new ApiError(code, textAt(status, "reason") ?? "Unknown", message);
}

export function onText(response: Answer, receive: (chunk: string) => void): Promise<void> {
  return new Promise((resolve, reject) => {
    response.setEncoding("utf8");
    response.on("data", (chunk: string) => {
      try {
        receive(chunk);
      } catch (error) {
        reject(error);
        response.destroy();
      }
    });
    response.on("end", resolve);
    const cutOff = (cause: unknown): void =>
      reject(new ConnectionError(`the answer was cut off: ${messageOf(cause)}`));
    response.on("error", cutOff);
    // An HTTP/2 stream that the server cancels closes with neither of the other events.
    response.on("close", () => response.readableEnded || cutOff("cancelled"));
  });
}

export async function readText(response: Answer, meter?: Meter): Promise<string> {
  let body = "";
  await onText(response, (chunk) => {
    meter?.(chunk.length);
    body += chunk;
  });
  return body;
}

export async function readFailure(response: Answer): Promise<ApiError> {
  const body = await readText(response);
  const isJson = response.headers["content-type"]?.startsWith("application/json");
  return statusError(isJson && body ? decode(body) : undefined, response.statusCode ?? 0);
}
