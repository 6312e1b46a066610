import {
  formatData,
  formatTree,
  inspectLive,
  parseSubject,
  resolveSubject,
  watchLive,
} from "@svcbind/explain";
import type { DataFormat, Report } from "@svcbind/explain";
import { printable } from "@svcbind/conventions";
import type { ClusterFlags } from "@svcbind/conventions";
import { DiscoverySnapshot } from "@svcbind/kube";
import { withCluster } from "../cluster.js";
import { loadMappers } from "../mappers.js";

export interface ExplainFlags extends ClusterFlags {
  namespace?: string;
  output: "tree" | DataFormat;
  watch?: boolean;
  mapper?: string[];
}

async function follow(reports: AsyncIterable<Report | Error>, output: ExplainFlags["output"]): Promise<void> {
  // Ctrl-C is the normal end, and the exit code tells the last state.
  process.exitCode = 1;
  process.once("SIGINT", () => process.exit());
  process.stdout.once("error", () => process.exit());
  let shown = "";
  for await (const report of reports) {
    if (report instanceof Error) {
      console.error(`svcbind: ${printable(report.message)}`);
      continue;
    }
    const text = output === "tree" ? `${formatTree(report)}\n` : formatData(report, output, true);
    if (text !== shown) {
      if (output === "tree") console.clear();
      if (output === "yaml") console.log("---");
      console.log((shown = text));
    }
    process.exitCode = report.ready ? 0 : 1;
  }
}

/** Sets the exit code. With `--watch` it runs until it is interrupted. */
export async function explain(words: string[], flags: ExplainFlags, env: NodeJS.ProcessEnv): Promise<void> {
  const typed = parseSubject(words);
  await withCluster(flags, env, async (client, namespace) => {
    const options = {
      client,
      namespace,
      discovery: new DiscoverySnapshot(client),
      mappers: await loadMappers(flags.mapper),
    };
    const subject = await resolveSubject(typed, options);
    if (flags.watch) return follow(watchLive(subject, options), flags.output);
    const report = await inspectLive(subject, options);
    console.log(flags.output === "tree" ? formatTree(report) : formatData(report, flags.output));
    process.exitCode = report.ready ? 0 : 1;
  });
}
