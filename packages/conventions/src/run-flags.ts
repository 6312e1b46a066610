import { InvalidArgumentError, Option, type Command } from "commander";
import {
  createLogger,
  DEFAULT_LEASE_SECONDS,
  DEFAULT_WORKERS,
  LOG_LEVELS,
  runControllers,
} from "@svcbind/kube";
import type { Controller, LogLevel } from "@svcbind/kube";
import { RESOURCE_GAUGES } from "./census.js";
import { FIELD_MANAGER, PREFIX } from "./names.js";

export interface ClusterFlags {
  kubeconfig?: string;
  context?: string;
  as?: string;
  asGroup?: string[];
  asUid?: string;
}

export interface RunFlags extends ClusterFlags {
  namespace?: string[];
  workers: number;
  leaderElect?: boolean;
  leaderElectionNamespace?: string;
  leaseDuration: number;
  healthProbeBindAddress?: string;
  metricsBindAddress?: string;
  logLevel: LogLevel;
}

// Less than the 30 s after which the kubelet kills a Pod.
const SHUTDOWN_GRACE_MS = 20_000;

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,3}$/.test(text)) throw new InvalidArgumentError("Give a whole number from 1 to 9999.");
  return Number(text);
}

/** Parses a repeatable `--namespace`. */
export function anotherNamespace(name: string, earlier: string[] = []): string[] {
  if (!/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/.test(name)) {
    throw new InvalidArgumentError("That is not a namespace's name. For several, repeat the flag.");
  }
  return [...earlier, name];
}

export function addClusterFlags(command: Command): Command {
  return command
    .option("--kubeconfig <file>", "the kubeconfig to use (default: as kubectl, or the Pod's own account)")
    .option("--context <name>", "the kubeconfig context to use")
    .option("--as <user>", "act as this user or service account")
    .option(
      "--as-group <group>",
      "with --as, act as a member of this group; repeatable",
      (group: string, earlier?: string[]) => [...(earlier ?? []), group],
    )
    .option("--as-uid <uid>", "with --as, act as this UID");
}

/** The flags that every controller takes, ours and vendors'. */
export function addRunFlags(command: Command): Command {
  return addClusterFlags(command)
    .option(
      "-n, --namespace <name>",
      "watch only this namespace; repeatable (default: all)",
      anotherNamespace,
    )
    .option(
      "--workers <count>",
      "resources that a controller works on at once",
      positiveInteger,
      DEFAULT_WORKERS,
    )
    .option("--leader-elect", "write only while holding a Lease, so that several replicas can run")
    .option(
      "--leader-election-namespace <name>",
      "where the Leases are (default: the Pod's or context's namespace)",
    )
    .option(
      "--lease-duration <seconds>",
      "how long a dead leader is waited for",
      positiveInteger,
      DEFAULT_LEASE_SECONDS,
    )
    .option("--health-probe-bind-address <address>", "serve /healthz and /readyz, such as on :8081")
    .option("--metrics-bind-address <address>", "serve Prometheus /metrics, such as on :8080")
    .addOption(
      new Option("--log-level <level>", "the least level to log").choices(LOG_LEVELS).default("info"),
    );
}

/** Runs controllers as the whole of this process, until SIGTERM or SIGINT. Throws StartupError. */
export async function runWithFlags(
  controllers: readonly Controller[],
  flags: RunFlags,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  const log = createLogger(flags.logLevel);
  const stopping = new AbortController();
  for (const signal of ["SIGTERM", "SIGINT"]) {
    process.once(signal, () => {
      log.info({ signal }, "stopping");
      stopping.abort();
      setTimeout(() => process.exit(1), SHUTDOWN_GRACE_MS).unref();
    });
  }
  await runControllers(controllers, {
    program: { name: FIELD_MANAGER, domain: PREFIX, gauges: RESOURCE_GAUGES },
    kubeconfig: flags.kubeconfig,
    context: flags.context,
    as: flags.as,
    asGroup: flags.asGroup,
    asUid: flags.asUid,
    env,
    log,
    signal: stopping.signal,
    namespaces: flags.namespace ?? [],
    workers: flags.workers,
    leaderElection: flags.leaderElect
      ? { namespace: flags.leaderElectionNamespace, leaseSeconds: flags.leaseDuration }
      : undefined,
    healthAddress: flags.healthProbeBindAddress,
    metricsAddress: flags.metricsBindAddress,
  });
}
