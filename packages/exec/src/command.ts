import { spawn } from "node:child_process";
import { constants } from "node:os";
import { isatty } from "node:tty";

export const PASSED_SIGNALS = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2"] as const;
/** A terminal sends these to the command too, and some programs take a second one to mean "at once". */
const FROM_A_TERMINAL: readonly NodeJS.Signals[] = ["SIGINT", "SIGQUIT"];

/** As a shell reports a program that a signal has ended. */
export const exitCodeFor = (signal: NodeJS.Signals): number => 128 + constants.signals[signal];

/** Runs a command on this process's streams, passes signals on, and gives its exit code as a shell would. */
export function runCommand(
  [program = "", ...args]: readonly string[],
  env: NodeJS.ProcessEnv,
  say: (line: string) => void,
): Promise<number> {
  const child = spawn(program, args, { env, stdio: "inherit" });
  const pass = (signal: NodeJS.Signals): void => {
    if (!isatty(0) || !FROM_A_TERMINAL.includes(signal)) child.kill(signal);
  };
  for (const signal of PASSED_SIGNALS) process.on(signal, pass);
  return new Promise<number>((resolve) => {
    child.on("exit", (code, signal) => resolve(signal ? exitCodeFor(signal) : (code ?? 1)));
    child.on("error", ({ code }: NodeJS.ErrnoException) => {
      say(`cannot run ${program}: ${code === "ENOENT" ? "there is no such program" : code}`);
      resolve(code === "ENOENT" ? 127 : 126);
    });
  }).finally(() => {
    for (const signal of PASSED_SIGNALS) process.off(signal, pass);
  });
}
