import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { Program, Workspace } from "@svcbind/control-plane";

export const root = fileURLToPath(new URL("../..", import.meta.url));

export const MS_PER_TICK = 10;

/** The built command in a process of its own, with no variable or flag that would tune Node. */
export class Controller {
  #program!: Program;

  constructor(
    private readonly workspace: Workspace,
    private readonly name: string,
    /** Node's arguments. */
    private readonly args: readonly string[],
    private readonly kubeconfig: string,
  ) {}

  /** Resolves once it serves. */
  async launch(): Promise<void> {
    let logs = "";
    this.#program = this.workspace.run(process.execPath, this.args, {
      name: this.name,
      env: { KUBECONFIG: this.kubeconfig },
      onOutput: (text) => (logs += text),
    });
    await this.#program.until(async () => logs.includes('"msg":"started"'));
  }

  /** Resolves once it has gone through all that exists, and so has stopped using the CPU. */
  async start(): Promise<void> {
    await this.launch();
    for (let before = -Infinity; this.cpuMs - before > MS_PER_TICK; await sleep(300)) before = this.cpuMs;
  }

  async stop(): Promise<void> {
    await this.#program.stop();
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  get residentMiB(): number {
    return this.#memory("VmRSS");
  }

  /** The kernel's high-water mark, which misses no spike. */
  get peakMiB(): number {
    return this.#memory("VmHWM");
  }

  /** Of all threads, in user and kernel mode. */
  get cpuMs(): number {
    const [user, kernel] = this.#read("stat").split(") ")[1]!.split(" ").slice(11);
    return (Number(user) + Number(kernel)) * MS_PER_TICK;
  }

  #memory(field: string): number {
    return Number(new RegExp(`${field}:\\s*(\\d+)`).exec(this.#read("status"))![1]) / 1024;
  }

  #read(file: string): string {
    if (!this.#program.running) throw this.#program.failure("exited");
    return readFileSync(`/proc/${this.#program.pid}/${file}`, "utf8");
  }
}
