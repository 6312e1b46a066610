import { execFile } from "node:child_process";
import { promisify } from "node:util";

export function required(name: string, meaning: string) {
  const value = process.env[name];
  if (!value) throw new Error(`Set ${name} to ${meaning}. See e2e/pods/README.md.`);
  return value;
}

// Never the current context, which may be production.
export const context = required("PODS_CONTEXT", "the kubeconfig context of a cluster that may be changed");

/** The name of svcbind's release, and of its namespace. */
export const RELEASE = "svcbind-test";

/** A workload with this label is kept from the webhook, as if there were none. */
export const UNHOOKED = "example.com/unhooked";

export async function run(command: string, ...args: string[]) {
  return (await promisify(execFile)(command, args, { maxBuffer: 2 ** 26 })).stdout;
}

export const kubectl = (...args: string[]) => run("kubectl", "--context", context, ...args);
export const helm = (...args: string[]) => run("helm", "--kube-context", context, ...args);
