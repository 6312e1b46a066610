import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from "prom-client";
import type { KubeObject } from "../objects.js";
import type { Metrics, QueueGauges } from "./metrics.js";
import type { ResourceGauge } from "./program.js";

/** What controller-runtime measures too has its names, so that its dashboards and alerts work unchanged. */
export function createPrometheusMetrics(
  host: string,
  resourceGauges: readonly ResourceGauge[],
): { metrics: Metrics; registry: Registry } {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });

  const queues = new Map<string, QueueGauges>();
  const queueGauge = (
    name: string,
    help: string,
    labelNames: string[],
    read: (queue: QueueGauges) => number,
  ): void => {
    const gauge: Gauge = new Gauge({
      name,
      help,
      labelNames,
      registers,
      collect: () => {
        gauge.reset();
        for (const [controller, queue] of queues)
          gauge.labels(...labelNames.map(() => controller)).set(read(queue));
      },
    });
  };
  queueGauge("workqueue_depth", "Keys that wait for a worker.", ["name", "controller"], (queue) =>
    queue.depth(),
  );
  queueGauge("controller_runtime_active_workers", "Busy workers.", ["controller"], (queue) => queue.active());
  queueGauge(
    "controller_runtime_max_concurrent_reconciles",
    "Workers.",
    ["controller"],
    (queue) => queue.workers,
  );

  const sources = new Set<() => Iterable<KubeObject>>();
  for (const { labelsOf, ...description } of resourceGauges) {
    const collect = (): void => {
      gauge.reset();
      // Controllers that watch the same kind share its objects, and each object counts once.
      for (const resource of new Set([...sources].flatMap((source) => [...source()]))) {
        const labels = labelsOf(resource);
        if (labels) gauge.inc(labels);
      }
    };
    const gauge: Gauge = new Gauge({ ...description, registers, collect });
  }

  const counter = (name: string, help: string, labelNames: string[]): Counter =>
    new Counter({ name, help, labelNames, registers });
  const reconciles = counter("controller_runtime_reconcile_total", "Reconciles.", ["controller", "result"]);
  const errors = counter("controller_runtime_reconcile_errors_total", "Failed reconciles.", ["controller"]);
  const retries = counter("workqueue_retries_total", "Keys queued again after a failure.", [
    "name",
    "controller",
  ]);
  const requests = counter("rest_client_requests_total", "Requests to the API server.", [
    "code",
    "method",
    "host",
  ]);
  const durations = new Histogram({
    name: "controller_runtime_reconcile_time_seconds",
    help: "Time that a reconcile takes.",
    labelNames: ["controller"],
    buckets: [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60],
    registers,
  });
  const leader = new Gauge({
    name: "leader_election_master_status",
    help: "1 while this process holds the Lease.",
    labelNames: ["name"],
    registers,
  });

  const metrics: Metrics = {
    trackQueue(name, gauges) {
      queues.set(name, gauges);
      // A series that appears only with its first error is invisible to rate().
      errors.labels(name).inc(0);
      retries.labels(name, name).inc(0);
      return () => queues.delete(name);
    },
    trackResources(resources) {
      sources.add(resources);
      return () => sources.delete(resources);
    },
    trackGauge(description, labelSets) {
      const collect = (): void => {
        gauge.reset();
        for (const labels of labelSets()) gauge.inc(labels);
      };
      const gauge: Gauge = new Gauge({ ...description, registers, collect });
      return () => registry.removeSingleMetric(description.name);
    },
    reconciled(name, result, seconds) {
      reconciles.labels(name, result).inc();
      durations.labels(name).observe(seconds);
      if (result === "success") return;
      errors.labels(name).inc();
      retries.labels(name, name).inc();
    },
    answered: (method, status) => requests.labels(String(status ?? "<error>"), method, host).inc(),
    leading: (lease, isLeader) => leader.labels(lease).set(Number(isLeader)),
  };
  return { metrics, registry };
}
