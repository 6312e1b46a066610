import { once } from "node:events";
import { get as getPlain, type IncomingMessage, type OutgoingHttpHeaders } from "node:http";
import { get as getSecure } from "node:https";
import type { Target } from "../binding/target.js";
import type { LoginRequest } from "./driver.js";

const MOST_CHARACTERS = 65_536;

export function basicLogin({ username, password = "" }: Target): OutgoingHttpHeaders {
  if (username === undefined) return {};
  return { authorization: `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}` };
}

/** One GET. It follows no redirect, which would carry the credentials elsewhere. */
export async function httpGet(
  { server: { host, port }, tls }: LoginRequest,
  path: string,
  headers: OutgoingHttpHeaders,
): Promise<{ status: number; body: string }> {
  const request = (tls ? getSecure : getPlain)({ ...tls, host, port, path, headers, agent: false });
  const [response] = (await once(request, "response")) as [IncomingMessage];
  let body = "";
  for await (const text of response.setEncoding("utf8")) {
    body += text as string;
    if (body.length > MOST_CHARACTERS) break;
  }
  return { status: response.statusCode ?? 0, body };
}
