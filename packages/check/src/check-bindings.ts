import { fork } from "node:child_process";
import { StartupError } from "@svcbind/kube";
import type { Binding, Target } from "./binding/target.js";
import { targetsOf } from "./binding/targets.js";
import { UnusableBinding } from "./binding/unusable.js";
import type { LoginOrder } from "./login-process.js";
import type { Attempts } from "./login/try-targets.js";
import { STAGES, unusable, type BindingReport } from "./report.js";

/** Tries the targets of each binding. */
export type Logins = (targets: Target[][]) => Promise<Attempts[]>;

// Only for a process that is stuck, and cannot keep its own deadline.
const LONGEST_LIFE_MS = 60_000;

/** Which public authorities the machine trusts, and what Windows needs for sockets. */
const KEPT_VARIABLES = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_DIR", "SSL_CERT_FILE", "SystemRoot"];

/**
 * Logs in from a process of its own. There a driver finds no PGPASSWORD or the like, has nowhere to print,
 * and cannot outstay the deadline, as a name lookup in this process would.
 */
export function loginsInChild(env: NodeJS.ProcessEnv, patienceMs: number): Logins {
  return (targets) =>
    new Promise((resolve, reject) => {
      const child = fork(new URL("./login-process.js", import.meta.url), {
        env: Object.fromEntries(KEPT_VARIABLES.map((name) => [name, env[name]])),
        execArgv: [],
        stdio: ["ignore", "ignore", "ignore", "ipc"],
        timeout: LONGEST_LIFE_MS,
        killSignal: "SIGKILL",
      });
      child.once("message", (attempts: Attempts[]) => {
        resolve(attempts);
        child.kill("SIGKILL");
      });
      child.once("error", reject);
      child.once("exit", (code, signal) =>
        reject(new StartupError(`the process that logs in ended with ${signal ?? code}, and gave no answer`)),
      );
      child.send({ targets, deadline: Date.now() + patienceMs } satisfies LoginOrder);
    });
}

function prepare(binding: Binding): { report: BindingReport; targets: Target[] } {
  const { name } = binding;
  try {
    const { type, targets, notes } = targetsOf(binding);
    const skipped = STAGES.map((stage) => ({ stage, why: "the binding gives no host and port" }));
    return { report: { name, type, ok: true, checked: [], passed: [], skipped, notes }, targets };
  } catch (error) {
    if (!(error instanceof UnusableBinding)) throw error;
    return { report: unusable(name, error.message, error.fix), targets: [] };
  }
}

/** A report for each binding, in order. They are checked at the same time. */
export async function checkBindings(bindings: readonly Binding[], logins: Logins): Promise<BindingReport[]> {
  const prepared = bindings.map(prepare);
  const usable = prepared.filter(({ targets }) => targets.length > 0);
  const results = usable.length > 0 ? await logins(usable.map(({ targets }) => targets)) : [];
  for (const [index, { report }] of usable.entries()) {
    const result = results[index] as Attempts;
    Object.assign(report, result, { ok: !result.failure, notes: [...report.notes, ...result.notes] });
  }
  return prepared.map(({ report }) => report);
}
