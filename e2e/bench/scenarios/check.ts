import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startServer } from "../../servers/index.js";
import { median, MOST_COMMAND_SAMPLES, type Figures, type Trial } from "../scenario.js";

/** The whole of `svcbind check --dir`, from its start to its exit, against a local PostgreSQL over verified TLS. */
export async function check({ site, samples }: Trial): Promise<Figures> {
  const server = await startServer("postgresql");
  const directory = await mkdtemp(join(tmpdir(), "svcbind-binding-"));
  try {
    const { type, host, port, username, password, database, authority } = server;
    const entries = { type, host, port: `${port}`, username, password, database, "ca.crt": authority };
    for (const [name, value] of Object.entries(entries)) await writeFile(join(directory, name), value);
    const times: number[] = [];
    while (times.length < Math.min(samples, MOST_COMMAND_SAMPLES)) {
      const { ms, output } = await site.command("check", "--dir", directory);
      times.push(ms);
      if (!/logged in[^]*server verified/.test(output)) throw new Error(`check did not log in:\n${output}`);
    }
    return { singleMs: median(times) };
  } finally {
    await Promise.all([server.stop(), rm(directory, { recursive: true })]);
  }
}
