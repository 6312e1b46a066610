import { setTimeout as sleep } from "node:timers/promises";
import { ConnectionError, Discovery, type Client } from "@svcbind/kube";
import type { Mapper } from "@svcbind/mapper-sdk";
import type { NamedRef } from "@svcbind/mapper-sdk/internal";
import { Follower } from "./follower.js";
import { inspect } from "./inspect.js";
import { NOT_RUNNING } from "./inspection.js";
import { LiveReader } from "./live-reader.js";
import { upstreamFirst, type Report } from "./report.js";
import { installedMapperKinds } from "./kinds.js";

export interface LiveOptions {
  client: Client;
  namespace: string;
  /** Calls that share one ask the cluster for its kinds once. */
  discovery?: Discovery;
  /** The mappers whose work can be checked. Of any other, only the status is read. */
  mappers: readonly Mapper[];
}

// A controller gets this long to act, before it is said not to be running.
const PATIENCE_MS = [100, 200, 400, 800, 1500];
// Only for what cannot be watched: Leases, and kinds that the caller may get but not watch.
const REFRESH_MS = 30_000;

async function lookPatiently(subject: NamedRef, options: LiveOptions, follower?: Follower): Promise<Report> {
  const { client, namespace, mappers } = options;
  const look = (): Promise<Report> => {
    // A watch outlasts the kinds that there were at its start.
    const discovery = (follower ? undefined : options.discovery) ?? new Discovery(client);
    const reader = new LiveReader(client, discovery, { follower });
    return inspect(subject, {
      namespace,
      reader,
      mappers,
      mapperKinds: () => installedMapperKinds(discovery),
    });
  };
  let report = await look();
  for (const delay of PATIENCE_MS) {
    const findings = upstreamFirst(report.root).flatMap((link) => link.findings);
    if (!findings.some(({ reason }) => reason === NOT_RUNNING)) break;
    await sleep(delay);
    report = await look();
  }
  return report;
}

/** Inspects the chain around an object in a cluster. It waits up to three seconds for controllers to catch up. */
export function inspectLive(subject: NamedRef, options: LiveOptions): Promise<Report> {
  return lookPatiently(subject, options);
}

/** Gives a report, and another whenever anything that it read has changed. It outlasts a lost connection. */
export async function* watchLive(
  subject: NamedRef,
  options: LiveOptions,
): AsyncGenerator<Report | ConnectionError> {
  const follower = new Follower(options.client, new Discovery(options.client), options.namespace);
  try {
    for (;;) {
      try {
        const report = await lookPatiently(subject, options, follower);
        const slow = [...follower.unwatchable].join(", ");
        const delay = `their changes show within ${REFRESH_MS / 1000} s`;
        if (slow) report.warnings.push(`you may not watch ${slow}, so ${delay}`);
        yield report;
      } catch (error) {
        if (!(error instanceof ConnectionError)) throw error;
        yield error;
      }
      await follower.nextChange(REFRESH_MS);
    }
  } finally {
    follower.stop();
  }
}
