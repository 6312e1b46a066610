import { setTimeout as sleep } from "node:timers/promises";
import type { Program, Workspace } from "@svcbind/control-plane";
import { freeAddress } from "../support/address.js";
import type { Report } from "./report.js";

const RESTART_DELAY_MS = 200;
const CRASH_DELAY_MS = 1000;

/** One controller's process, which is started again when it ends, as a kubelet would. */
export class Replica {
  /** The present process has logged that its controller serves, and has not lost its Lease since. */
  isServing = false;
  /** How often its controller has begun to serve. */
  terms = 0;
  #program: Program | undefined;
  #address = "";
  #isRetired = false;
  readonly #supervision: Promise<void>;

  constructor(
    readonly name: string,
    /** Node with its flags, and the bundle. */
    private readonly command: readonly [string, ...string[]],
    private readonly flags: readonly string[],
    private readonly workspace: Workspace,
    private readonly report: Report,
  ) {
    this.#supervision = this.#supervise();
  }

  get pid() {
    return this.#program?.pid;
  }

  /** Empty while it does not answer. */
  async metrics() {
    const text = await fetch(`http://${this.#address}/metrics`, { signal: AbortSignal.timeout(2000) })
      .then((response) => response.text())
      .catch(() => "");
    this.report.searchForCanary(`the metrics of ${this.name}`, text);
    return text;
  }

  /** It serves, has done some work, and has none in hand. */
  async isIdle() {
    const metrics = await this.metrics();
    const isBusy = /^(workqueue_depth|controller_runtime_active_workers)\S* [1-9]/m.test(metrics);
    return this.isServing && /^controller_runtime_reconcile_total/m.test(metrics) && !isBusy;
  }

  signal(signal: NodeJS.Signals) {
    this.#program?.signal(signal);
  }

  /** Ends the present process. Another follows. */
  async kill(signal: NodeJS.Signals = "SIGKILL") {
    // Counters only grow, so the last scrape of a process shows every label that it ever had.
    await this.metrics();
    await this.#program?.stop(signal);
  }

  async retire(signal?: NodeJS.Signals) {
    this.#isRetired = true;
    await this.kill(signal);
    await this.#supervision;
  }

  async #supervise() {
    for (;;) {
      this.#address = await freeAddress();
      if (this.#isRetired) return;
      let hasStarted = false;
      let partial = "";
      const args = ["run", this.name, "--log-level=debug", `--metrics-bind-address=${this.#address}`];
      this.#program = this.workspace.run(
        this.command[0],
        [...this.command.slice(1), ...args, ...this.flags],
        {
          onOutput: (text) => {
            const lines = (partial + text).split("\n");
            partial = lines.pop()!;
            for (const line of lines) {
              if (line.includes('"msg":"started"')) {
                this.isServing = hasStarted = true;
                this.terms++;
              }
              if (/"msg":"(lost the Lease|stopping)/.test(line)) this.isServing = false;
              if (line.includes('"msg":"stopping"')) hasStarted = false;
              this.report.searchForCanary(`the log of ${this.name}`, line);
              this.report.note(`${this.name}[${this.pid}]`, line);
            }
          },
        },
      );
      const { code, signal } = await this.#program.exited;
      this.isServing = false;
      // One that cannot reach the cluster at its start is meant to exit.
      if (hasStarted && signal !== "SIGKILL" && signal !== "SIGTERM") {
        this.report.violation("no controller gives up", `${this.name} exited with ${signal ?? code}`);
      }
      await sleep(code ? CRASH_DELAY_MS : RESTART_DELAY_MS);
    }
  }
}
