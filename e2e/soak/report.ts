import { setMaxListeners } from "node:events";
import { createWriteStream, mkdtempSync, rmSync, type WriteStream } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** In every password, and in nothing else. */
export const CANARY = "c4nary-must-not-leak";

// In base64, a text has one spelling for each of the three offsets at which it can begin.
const SPELLINGS = [CANARY, ...[0, 1, 2].map((skip) => btoa(CANARY.slice(skip)).slice(0, -4))];

export class Violation extends Error {}

/** One timeline of changes, faults, stored writes and controllers' logs, and the first broken invariant. */
export class Report {
  readonly #folder = mkdtempSync(join(tmpdir(), "svcbind-soak-"));
  readonly path = join(this.#folder, "timeline.log");
  readonly #file: WriteStream = createWriteStream(this.path);
  readonly #ending = new AbortController();
  /** Aborts with the first failure, or when the run ends. */
  readonly signal = this.#ending.signal;

  constructor() {
    setMaxListeners(0, this.signal);
  }

  note(source: string, text: string) {
    if (this.#file.writable) this.#file.write(`${new Date().toISOString()} ${source} ${text}\n`);
  }

  violation(invariant: string, evidence: string) {
    this.fail(new Violation(`Broken: ${invariant}\n${evidence}`));
  }

  fail(error: unknown) {
    this.note("failure", String(error));
    this.#ending.abort(error);
  }

  searchForCanary(where: string, text: string) {
    if (!SPELLINGS.some((spelling) => text.includes(spelling))) return;
    this.violation("no Secret's value appears outside a Secret", `The canary is in ${where}: ${text}`);
  }

  /** Sleeps, and throws if the run has failed. */
  async pause(ms: number) {
    await sleep(ms, undefined, { signal: this.signal }).catch(() => {});
    this.signal.throwIfAborted();
  }

  /** The timeline is kept only if it has a failure to explain. */
  async close() {
    const hasFailed = this.signal.aborted;
    this.#ending.abort();
    await new Promise((resolve) => this.#file.end(resolve));
    if (!hasFailed) rmSync(this.#folder, { recursive: true });
  }
}
