import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "../../../packages/kube/test/scripted-server.js";
import { svcbind } from "../../support/index.js";

export type Entries = Record<string, string | Uint8Array | undefined>;

/** A label of 64 characters is too long for DNS, so no resolver is ever asked for it. */
export const NO_SUCH_HOST = `${"a".repeat(64)}.invalid`;

export function writeBinding(entries: Entries, directory = join(temporaryFolder(), "orders")) {
  mkdirSync(directory, { recursive: true });
  for (const [name, value] of Object.entries(entries))
    if (value !== undefined) writeFileSync(join(directory, name), value);
  return directory;
}

/** The exit code, all that was printed, and the first binding's report. */
export async function checkDirectory(directory: string, ...flags: string[]) {
  const { code, stdout, stderr } = await svcbind(["check", "--dir", directory, "-o", "json", ...flags]);
  return { code, printed: stdout + stderr, ...(stdout ? JSON.parse(stdout).bindings[0] : {}) };
}
