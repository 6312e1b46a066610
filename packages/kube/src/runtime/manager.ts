import { randomUUID } from "node:crypto";
import { once, setMaxListeners } from "node:events";
import { hostname } from "node:os";
import { Client } from "../api/client.js";
import { Connection } from "../api/connection.js";
import { Discovery } from "../api/discovery.js";
import type { ClusterOptions } from "../api/kubeconfig.js";
import { Cache } from "../cache/cache.js";
import type { Logger } from "../log.js";
import { shortHash } from "../names.js";
import { serveRoutes, type Reply } from "./endpoints.js";
import { Lease } from "./lease.js";
import { NO_METRICS } from "./metrics.js";
import type { Program } from "./program.js";
import { startable } from "./requirements.js";
import { Runtime, type Controller, type Shared } from "./runtime.js";

export const DEFAULT_WORKERS = 16;
export const DEFAULT_LEASE_SECONDS = 15;

export interface ManagerOptions extends ClusterOptions {
  program: Program;
  log: Logger;
  /** Aborting it stops the controllers. */
  signal: AbortSignal;
  /** Empty means all. */
  namespaces?: readonly string[];
  workers?: number;
  leaderElection?: { namespace?: string | undefined; leaseSeconds?: number } | undefined;
  healthAddress?: string | undefined;
  metricsAddress?: string | undefined;
}

async function aborted(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, "abort");
}

function probeReply(state: string, causes: string[]): Reply {
  return causes.length === 0
    ? { status: 200, body: "ok\n" }
    : { status: 503, body: `${state}: ${causes.join(", ")}\n` };
}

/** Runs the controllers of one process. */
class Manager {
  /** Controllers that should be serving and are not yet. One that waits for its Lease is not among them. */
  readonly starting = new Set<string>();
  readonly #runtimes = new Set<Runtime>();

  constructor(
    private readonly shared: Shared,
    private readonly options: ManagerOptions,
    private readonly signal: AbortSignal,
  ) {}

  /** Why controllers cannot work. */
  get failures(): string[] {
    return [...this.#runtimes].flatMap((runtime) => runtime.failures);
  }

  async run(controller: Controller): Promise<void> {
    const { program, leaderElection, log } = this.options;
    if (!leaderElection || controller.everyReplica) return this.#serve(controller, aborted(this.signal));

    // A Lease for each controller and shard, so that no way of grouping them into Pods runs one twice.
    const { api, namespaces } = this.shared.cache;
    const shard = namespaces.length > 0 ? `-${shortHash(namespaces.join())}` : "";
    const name = `${program.name}-${controller.name}${shard}`;
    const { namespace = api.client.connection.namespace, leaseSeconds = DEFAULT_LEASE_SECONDS } =
      leaderElection;
    const identity = `${hostname()}_${randomUUID()}`;
    const labels = { [`${program.domain}/controller`]: controller.name };
    const annotations = shard ? { [`${program.domain}/namespaces`]: namespaces.join() } : {};
    const lease = new Lease(
      api.client,
      { namespace, name, labels, annotations, identity, durationSeconds: leaseSeconds },
      log,
    );
    const assertLeading = (): void => {
      if (!lease.isHeld) throw new Error(`the Lease ${name} is not held`);
    };

    while (!this.signal.aborted) {
      this.starting.delete(controller.name);
      this.shared.metrics.leading(name, false);
      await lease.acquire(this.signal);
      if (!lease.isHeld) continue;
      log.info({ lease: name, identity }, "leading");
      this.shared.metrics.leading(name, true);
      await this.#serve(controller, lease.hold(this.signal), assertLeading);
      if (!this.signal.aborted) log.warn({ lease: name }, "lost the Lease; standing by");
    }
    await lease.release();
  }

  async #serve(controller: Controller, end: Promise<void>, assertLeading?: () => void): Promise<void> {
    // What runs on every replica would count each resource several times.
    const ownKinds = controller.owns ?? (controller.everyReplica ? [] : controller.requires);
    const runtime = new Runtime(controller.name, this.shared, assertLeading, ownKinds);
    this.#runtimes.add(runtime);
    this.starting.add(controller.name);
    const serving = async (): Promise<void> => {
      await controller.start(runtime);
      if (runtime.signal.aborted) return;
      this.starting.delete(controller.name);
      runtime.log.info({}, "started");
      await end;
    };
    try {
      await Promise.race([serving(), end]);
    } finally {
      await runtime.stop();
      this.#runtimes.delete(runtime);
    }
  }
}

/** Runs controllers until the signal aborts, then lets work in progress finish. Throws StartupError. */
export async function runControllers(
  controllers: readonly Controller[],
  options: ManagerOptions,
): Promise<void> {
  const { program, log, healthAddress, metricsAddress, workers = DEFAULT_WORKERS } = options;
  const connection = new Connection(options, program.name);
  const client = new Client(connection);
  const cache = new Cache(
    { client, discovery: new Discovery(client), log },
    [...new Set(options.namespaces)].sort(),
  );
  const shared: Shared = { program, cache, metrics: NO_METRICS, workers };
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  void aborted(options.signal).then(() => stopping.abort());
  const manager = new Manager(shared, options, stopping.signal);
  const closers = [() => cache.stop(), () => connection.close()];

  try {
    const running = await startable(controllers, cache.api);
    for (const { name } of running) manager.starting.add(name);
    if (metricsAddress) {
      const { metrics, registry } = (await import("./prometheus.js")).createPrometheusMetrics(
        connection.server,
        program.gauges,
      );
      shared.metrics = metrics;
      connection.onAnswer = (method, status) => metrics.answered(method, status);
      const { contentType } = registry;
      const scrape = async (): Promise<Reply> => ({
        status: 200,
        body: await registry.metrics(),
        contentType,
      });
      closers.push(await serveRoutes(metricsAddress, { "/metrics": scrape }));
    }
    if (healthAddress) {
      const routes = {
        "/healthz": () => probeReply("failing", manager.failures),
        "/readyz": () => probeReply("starting", [...manager.starting]),
      };
      closers.push(await serveRoutes(healthAddress, routes));
    }
    // If one controller fails, the others stop too.
    const runs = running.map((controller) => manager.run(controller).finally(() => stopping.abort()));
    await Promise.allSettled(runs);
    await Promise.all(runs);
  } finally {
    for (const close of closers) close();
  }
}
