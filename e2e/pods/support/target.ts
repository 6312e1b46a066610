import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { createInterface } from "node:readline";
import { connect } from "@svcbind/conventions";
import { Client, Discovery } from "@svcbind/kube";
import { afterAll, beforeAll, beforeEach, onTestFinished, vi } from "vitest";
import { svcbind } from "../../support/command.js";
import { Namespace } from "../../support/namespace.js";
import { context, kubectl, RELEASE } from "./programs.js";

export * from "./programs.js";

export const POD = { apiVersion: "v1", kind: "Pod" };

const client = new Client(connect({ context, env: process.env }));
const discovery = new Discovery(client);
afterAll(() => client.connection.close());

export const namespaceNamed = (name: string) => new Namespace(name, client, discovery);
export const home = namespaceNamed(RELEASE);

/** A kubelet may take well over a minute to refresh a volume. */
export function patiently<T>(check: () => T | Promise<T>) {
  return vi.waitFor(check, { timeout: Number(process.env.WAIT_MS ?? 300_000), interval: 500 });
}

export const rollout = (ns: Namespace, name: string, kind = "deployment") =>
  kubectl("rollout", "status", "-n", ns.name, `${kind}/${name}`, "--timeout=300s");

export const exec = (ns: Namespace, target: string, ...command: string[]) =>
  kubectl("exec", "-n", ns.name, target, "--", ...command);

export const svcbindIn = (ns: Namespace, ...args: string[]) =>
  svcbind([...args, "--context", context, "-n", ns.name], { env: { KUBECONFIG: process.env.KUBECONFIG } });

/** The lines of a kubectl command that does not end, with when each came, until the test is over. */
export function follow(...args: string[]) {
  const lines: { text: string; at: number }[] = [];
  const child = spawn("kubectl", ["--context", context, ...args], { stdio: ["ignore", "pipe", "inherit"] });
  createInterface(child.stdout).on("line", (text) => lines.push({ text, at: performance.now() }));
  onTestFinished(() => void child.kill());
  return lines;
}

/** A namespace for this file or suite, which admits only Pods that meet the `restricted` standard. */
export function useNamespace(purpose: string) {
  const ns = namespaceNamed(`${RELEASE}-${purpose}-${randomBytes(2).toString("hex")}`);
  const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
  beforeAll(async () => {
    await ns.create({ apiVersion: "v1", kind: "Namespace", metadata: { name: ns.name, labels } });
    await patiently(() => ns.get({ apiVersion: "v1", kind: "ServiceAccount", name: "default" }));
  });
  beforeEach(({ onTestFailed }) =>
    onTestFailed(async () =>
      console.error(await kubectl("get", "pods,svcbind", "-o", "wide", "-n", ns.name)),
    ),
  );
  afterAll(() => kubectl("delete", "namespace", ns.name, "--wait=false"));
  return ns;
}
