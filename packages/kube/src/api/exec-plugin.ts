import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { isatty } from "node:tty";
import { messageOf } from "../errors.js";
import { textAt } from "../objects.js";
import type { ClusterEntry, ExecEntry } from "./kubeconfig-file.js";

export interface ExecCredential {
  token: string | undefined;
  cert: string | undefined;
  key: string | undefined;
  /** In milliseconds since the epoch. */
  expiresAt: number;
}

function describeCluster(cluster: ClusterEntry): object {
  const { extensions, "certificate-authority": caFile, ...fields } = cluster;
  return {
    ...fields,
    ...(caFile && { "certificate-authority-data": readFileSync(caFile, "base64") }),
    config: extensions.find(({ name }) => name === "client.authentication.k8s.io/exec")?.extension,
  };
}

function parseCredential(output: string): ExecCredential {
  let printed: unknown;
  try {
    printed = JSON.parse(output);
  } catch {
    // The parser's message would quote the output, token included.
    throw new Error("the exec plugin did not print JSON");
  }
  const field = (name: string): string | undefined => textAt(printed, "status", name);
  const [token, cert, key] = ["token", "clientCertificateData", "clientKeyData"].map(field);
  if (!token && !cert) throw new Error("the exec plugin printed neither a token nor a certificate");
  return { token, cert, key, expiresAt: Date.parse(field("expirationTimestamp") ?? "") || Infinity };
}

/** Runs a credential plugin as kubectl does: it is told about the cluster, and may talk to the person at the terminal. */
export async function runExecPlugin(exec: ExecEntry, cluster: ClusterEntry): Promise<ExecCredential> {
  const { apiVersion, command, args, installHint, interactiveMode, provideClusterInfo } = exec;
  if (!command) throw new Error("the kubeconfig's exec plugin has no command");
  const interactive = interactiveMode !== "Never" && isatty(0);
  if (interactiveMode === "Always" && !interactive)
    throw new Error(`the exec plugin ${command} needs a terminal`);

  const spec = { interactive, ...(provideClusterInfo && { cluster: describeCluster(cluster) }) };
  const env = {
    ...process.env,
    ...Object.fromEntries(exec.env.map(({ name, value = "" }) => [name, value])),
    KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion, kind: "ExecCredential", spec }),
  };
  const child = spawn(command, args, { env, stdio: [interactive ? "inherit" : "ignore", "pipe", "inherit"] });
  const [output] = await Promise.all([text(child.stdout), once(child, "close")]).catch((error: unknown) => {
    throw new Error(
      [`cannot run the exec plugin: ${messageOf(error)}`, installHint].filter(Boolean).join("\n"),
    );
  });
  if (child.exitCode !== 0)
    throw new Error(`the exec plugin ${command} ended with ${child.exitCode ?? child.signalCode}`);
  return parseCredential(output);
}
