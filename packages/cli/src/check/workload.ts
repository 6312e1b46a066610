import { constants } from "node:os";
import { checkInCluster } from "@svcbind/check/pod";
import type { Client, ObjectRef } from "@svcbind/kube";
import { defaultImage } from "./image.js";
import { printReport, type CheckOutput } from "./print.js";

interface Request {
  client: Client;
  namespace: string;
  workload: ObjectRef;
  /** The names of ServiceBindings. Default: all. */
  bindings?: string[] | undefined;
  image?: string | undefined;
  seconds?: number | undefined;
  output: CheckOutput;
}

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Prints the report, and gives whether no stage failed. A signal ends the process once the Pod is gone. */
export async function checkWorkload({
  client,
  namespace,
  workload,
  output,
  ...request
}: Request): Promise<boolean> {
  const image = request.image ?? (await defaultImage(client));
  const interruption = new AbortController();
  const interrupt = (signal: NodeJS.Signals): void => interruption.abort(signal);
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    const report = await checkInCluster({
      client,
      workload: { ...workload, namespace },
      bindings: request.bindings,
      image,
      seconds: request.seconds ?? 120,
      signal: interruption.signal,
    });
    printReport(report, output);
    return report.ok;
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
    if (interruption.signal.aborted)
      process.exit(128 + constants.signals[interruption.signal.reason as NodeJS.Signals]);
  }
}
