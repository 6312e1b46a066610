import { execFile } from "node:child_process";

export interface RunOptions {
  env?: NodeJS.ProcessEnv;
  cwd?: string;
  input?: string;
}

/** Runs a program to its end, and gives what it printed. A failure quotes its last words. */
export function run(command: string, args: readonly string[], { input, ...options }: RunOptions = {}) {
  return new Promise<string>((resolve, reject) => {
    const child = execFile(command, args, { ...options, maxBuffer: 2 ** 26 }, (error, stdout, stderr) => {
      if (!error) return resolve(stdout.trim());
      reject(new Error(`${command} failed (${error.code}):\n${`${stdout}${stderr}`.slice(-4000)}`));
    });
    // A program may exit without reading its input.
    child.stdin?.on("error", () => {}).end(input);
  });
}
