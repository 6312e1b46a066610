import { setTimeout as sleep } from "node:timers/promises";
import { ConnectionError, groupKind, StartupError } from "@svcbind/kube";
import type { NamedRef } from "@svcbind/mapper-sdk/internal";
import { looksAt, type LiveOptions } from "./live.js";
import { countOf, describeLags, nameOf } from "./phrases.js";
import { fileProbe } from "./pods/file-probe.js";
import { allUsers, upstreamFirst, type ChainLink, type Report } from "./report.js";
import { inspect } from "./tree/inspect.js";

const FIRST_DELAY_MS = 200;
const LONGEST_DELAY_MS = 1000;

export interface ArrivalOptions extends LiveOptions {
  timeoutSeconds: number;
  /** Consumers in the subject's namespace not to wait for. */
  except: readonly NamedRef[];
  /** Whether to read the files in Pods. */
  mayExec: boolean;
  /** Is told what is still awaited, after each look. */
  onProgress(this: void, waitingFor: readonly string[]): void;
}

/** How far a service's present credentials have come. `svcbind status --wait -o json` prints this. */
export interface Arrival {
  arrived: boolean;
  waitingFor: string[];
  /** The workloads, each with its namespace. */
  consumers: Pick<ChainLink, "apiVersion" | "kind" | "namespace" | "name" | "pods">[];
  unseen: string[];
}

function obstacles(link: ChainLink): string[] {
  const [fault] = link.findings;
  const awaited = link.pods?.rest.filter(({ lag }) => lag !== "Presumed") ?? [];
  return [
    ...(fault ? [`${fault.reason}: ${fault.cause}`] : []),
    ...(link.isPaused ? ["it is paused"] : []),
    ...(link.pods && awaited.length > 0 ? [`${countOf(link.pods)} Pods; ${describeLags(awaited)}`] : []),
  ].map((text) => `${nameOf(link)}: ${text}`);
}

/** A mapper that has never had an output, and a binding that has never had a Secret, hold no old password. */
const holdsAny = ({ role, secret }: ChainLink): boolean => role === "workload" || secret !== undefined;

export function arrivalOf({ namespace, root, users, unseen }: Report, except: readonly NamedRef[]): Arrival {
  // Those whose grant has ended are meant to lose the credentials.
  const isExcepted = (link: ChainLink): boolean =>
    link.findings[0]?.reason === "Revoked" ||
    (!link.namespace && except.some((ref) => groupKind(ref) === groupKind(link) && ref.name === link.name));
  const without = (links: readonly ChainLink[] = []): ChainLink[] =>
    links.filter((link) => !isExcepted(link)).map((link) => ({ ...link, links: without(link.links) }));
  const consumers = allUsers(without(users));
  const waitingFor = [...upstreamFirst(root), ...consumers.filter(holdsAny)].flatMap(obstacles);
  return {
    arrived: waitingFor.length === 0,
    waitingFor,
    consumers: consumers
      .filter(({ role, state }) => role === "workload" && state !== "Unknown")
      .map(({ apiVersion, kind, name, pods, ...link }) => ({
        apiVersion,
        kind,
        namespace: link.namespace ?? namespace,
        name,
        ...(pods && { pods }),
      })),
    unseen,
  };
}

/** What waiting cannot change. */
function assertAnswerable({ root, users, blindSpots, unseen, namespace }: Report): void {
  const [fault] = root.findings;
  if (fault?.reason === "NotFound" || fault?.reason === "KindNotFound")
    throw new StartupError(`${fault.cause}; ${fault.fix}`);
  if (root.state === "Unknown" || blindSpots.length > 0)
    throw new StartupError(
      `cannot tell whether the credentials have arrived in namespace "${namespace}"; could not see:\n${unseen.join("\n")}`,
    );
  if (!users)
    throw new StartupError(
      `--wait takes a service, a Secret or a mapper, and ${nameOf(root)} is a ${root.role}`,
    );
}

/** Waits until every consumer that the caller may see holds the present credentials. Throws StartupError. */
export async function awaitArrival(subject: NamedRef, options: ArrivalOptions): Promise<Arrival> {
  const end = performance.now() + options.timeoutSeconds * 1000;
  const means = looksAt(options);
  const probe = options.mayExec ? fileProbe(options.client) : undefined;
  for (let delay = FIRST_DELAY_MS; ; delay = Math.min(delay * 2, LONGEST_DELAY_MS)) {
    try {
      const report = await inspect(subject, options.namespace, { ...means(), probe });
      assertAnswerable(report);
      const arrival = arrivalOf(report, options.except);
      if (arrival.arrived || performance.now() >= end) return arrival;
      options.onProgress(arrival.waitingFor);
    } catch (error) {
      if (!(error instanceof ConnectionError) || performance.now() >= end) throw error;
      options.onProgress([error.message]);
    }
    await sleep(delay);
  }
}

export function formatArrival({ arrived, waitingFor, consumers, unseen }: Arrival, home: string): string[] {
  const counts = consumers.map(
    ({ pods, ...ref }) => `${nameOf(ref, home)}: ${pods ? `${countOf(pods)} Pods` : "no Pod seen"}`,
  );
  const isPresumed = consumers.some(({ pods }) => pods?.rest.length);
  const who = `Every consumer${unseen.length > 0 ? " that you may see" : ""}`;
  const verdict = arrived
    ? [
        `${who} has the present credentials${isPresumed ? ", some presumably: the kubelet has had its time, but their files were not read" : ""}.`,
      ]
    : [
        "Timed out. Do not revoke the old credentials: these may still use them.",
        ...waitingFor.map((each) => `  ${each}`),
      ];
  return [...counts, ...verdict, ...unseen.map((note) => `Could not see ${note}`)];
}
