// The only process that loads a driver. check-bindings.ts starts it, and ends it.
import type { Target } from "./binding/target.js";
import { PROTOCOLS } from "./login/protocols.js";
import { tryTargets, type Attempts } from "./login/try-targets.js";

export interface LoginOrder {
  /** For each binding. */
  targets: Target[][];
  deadline: number;
}

// On a machine that is slow to start a process, a late answer is better than blaming the server.
const LEAST_PATIENCE_MS = 6000;

async function carryOut({ targets, deadline }: LoginOrder): Promise<Attempts[]> {
  for (const { type } of targets.flat()) await PROTOCOLS.get(type)?.driver();
  const fairDeadline = Math.max(deadline, Date.now() + LEAST_PATIENCE_MS);
  return Promise.all(targets.map((each) => tryTargets(each, fairDeadline)));
}

// A driver that has been given up on may still fail. That must not end the other bindings' checks.
process.on("uncaughtException", () => {});
process.once("disconnect", () => process.kill(process.pid, "SIGKILL"));
process.once("message", (order: LoginOrder) => {
  carryOut(order).then(
    (attempts) => process.send?.(attempts),
    () => process.exit(1),
  );
});
