import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { Client, Connection } from "../src/index.js";

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "svcbind-kube-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

export function kubeconfigText(server: string, user: object = {}, name = "test") {
  return JSON.stringify({
    "current-context": name,
    clusters: [{ name, cluster: { server, "insecure-skip-tls-verify": true } }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name } }],
  });
}

export class Call {
  readonly url: URL;
  readonly query: Record<string, string>;

  constructor(
    readonly request: IncomingMessage,
    readonly response: ServerResponse,
  ) {
    this.url = new URL(request.url!, "http://127.0.0.1");
    this.query = Object.fromEntries(this.url.searchParams);
  }

  reply(body: object | string, status = 200, headers = {}) {
    this.response.writeHead(status, { "content-type": "application/json", ...headers });
    this.response.end(typeof body === "string" ? body : JSON.stringify(body));
  }

  fail(code: number, headers = {}) {
    this.reply({ kind: "Status", code, message: `failure ${code}` }, code, headers);
  }

  emit(type: string, object: object) {
    this.response.write(`${JSON.stringify({ type, object })}\n`);
  }
}

/** Answers each request as the test says, for what a real API server cannot be made to do on demand. */
export async function scriptedServer(user: object = {}) {
  const calls: Call[] = [];
  const server = createServer((request, response) => calls.push(new Call(request, response)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());

  const kubeconfig = join(temporaryFolder(), "kubeconfig");
  writeFileSync(
    kubeconfig,
    kubeconfigText(`http://127.0.0.1:${(server.address() as AddressInfo).port}`, user),
  );
  const next = () => vi.waitUntil(() => calls.shift(), { timeout: 30_000, interval: 2 }) as Promise<Call>;
  return { client: new Client(new Connection({ kubeconfig }, "widgets")), next, unanswered: calls };
}
