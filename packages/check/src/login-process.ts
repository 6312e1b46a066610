// The only process that loads a driver. check-bindings.ts starts it, and ends it.
import type { Target } from "./binding/target.js";
import { tryTargets } from "./login/try-targets.js";

export interface LoginOrder {
  /** For each binding. */
  targets: Target[][];
  deadline: number;
}

// A driver that has been given up on may still fail. That must not end the other bindings' checks.
process.on("uncaughtException", () => {});
process.once("disconnect", () => process.kill(process.pid, "SIGKILL"));
process.once("message", ({ targets, deadline }: LoginOrder) => {
  Promise.all(targets.map((each) => tryTargets(each, deadline))).then(
    (attempts) => process.send?.(attempts),
    () => process.exit(1),
  );
});
