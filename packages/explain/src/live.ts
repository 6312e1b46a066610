import { setTimeout as sleep } from "node:timers/promises";
import { ConnectionError, Discovery, type Client } from "@svcbind/kube";
import type { Mapper } from "@svcbind/mapper-sdk";
import type { NamedRef } from "@svcbind/mapper-sdk/internal";
import { NOT_RUNNING } from "./checks/controllers.js";
import { accessReview } from "./cluster/access.js";
import { Follower } from "./cluster/follower.js";
import { installedMapperKinds } from "./cluster/kinds.js";
import { LiveReader, type LiveReaderOptions } from "./cluster/live-reader.js";
import type { Means } from "./inspection.js";
import { allUsers, upstreamFirst, type Report } from "./report.js";
import { inspect } from "./tree/inspect.js";

export interface LiveOptions {
  client: Client;
  namespace: string;
  /** Calls that share one ask the cluster for its kinds once. */
  discovery?: Discovery;
  /** The mappers whose work can be checked. Of any other, only the status is read. */
  mappers: readonly Mapper[];
}

/** A controller gets this long to act, before it is said not to be running. */
const PATIENCE_MS = 3000;
const FIRST_DELAY_MS = 100;
// Only for what cannot be watched: Leases, and kinds that the caller may get but not watch.
const REFRESH_MS = 30_000;

/** Gives a function that makes the means for one look after another. */
export function looksAt({
  client,
  mappers,
  discovery = new Discovery(client),
}: Omit<LiveOptions, "namespace">): (reading?: LiveReaderOptions) => Means {
  const shared = { mappers, review: accessReview(client), renewals: new Map() };
  return (reading) => ({
    ...shared,
    reader: new LiveReader(client, discovery, reading),
    mapperKinds: () => installedMapperKinds(discovery),
  });
}

/** Looks again until nothing is left that a running controller would clear, or patience ends. */
export async function patiently<T>(
  first: T,
  isDoubtful: (found: T) => boolean,
  again: (found: T) => Promise<T>,
): Promise<T> {
  const end = performance.now() + PATIENCE_MS;
  let found = first;
  for (let delay = FIRST_DELAY_MS; isDoubtful(found) && performance.now() < end; delay *= 2) {
    await sleep(Math.min(delay, end - performance.now()));
    found = await again(found);
  }
  return found;
}

async function lookPatiently(subject: NamedRef, options: LiveOptions, follower?: Follower): Promise<Report> {
  const means = looksAt(options);
  const look = (): Promise<Report> => inspect(subject, options.namespace, means({ follower }));
  const isDoubtful = ({ root, users }: Report): boolean =>
    [...upstreamFirst(root), ...allUsers(users)].some(({ findings }) =>
      findings.some(({ reason }) => reason === NOT_RUNNING),
    );
  return patiently(await look(), isDoubtful, look);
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
  const { client, namespace } = options;
  const follower = new Follower(client, new Discovery(client), namespace);
  try {
    for (;;) {
      try {
        // Kinds come and go while it watches.
        const report = await lookPatiently(
          subject,
          { ...options, discovery: new Discovery(client) },
          follower,
        );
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
