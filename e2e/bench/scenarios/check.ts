import { execFile } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { startServer } from "../../servers/index.js";
import { median, type Figures, type Trial } from "../scenario.js";

const BUNDLE = fileURLToPath(new URL("../../../dist/svcbind.js", import.meta.url));
const MOST_SAMPLES = 20;

/** The whole of `svcbind check --dir`, from its start to its exit, against a local PostgreSQL over verified TLS. */
export async function check({ samples }: Trial): Promise<Figures> {
  const server = await startServer("postgresql");
  const directory = await mkdtemp(join(tmpdir(), "svcbind-binding-"));
  try {
    const { type, host, port, username, password, database, authority } = server;
    const entries = { type, host, port: `${port}`, username, password, database, "ca.crt": authority };
    for (const [name, value] of Object.entries(entries)) await writeFile(join(directory, name), value);
    const times: number[] = [];
    while (times.length < Math.min(samples, MOST_SAMPLES)) {
      const start = performance.now();
      const { stdout } = await promisify(execFile)(process.execPath, [BUNDLE, "check", "--dir", directory]);
      times.push(performance.now() - start);
      if (!/logged in[^]*server verified/.test(stdout)) throw new Error(`check did not log in:\n${stdout}`);
    }
    return { singleMs: median(times) };
  } finally {
    await Promise.all([server.stop(), rm(directory, { recursive: true })]);
  }
}
