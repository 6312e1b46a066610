import type { KubeObject } from "../objects.js";

export interface QueueGauges {
  workers: number;
  depth(): number;
  active(): number;
}

/** What the runtime reports. No label holds the name of a user's resource. */
export interface Metrics {
  /** Returns a function that ends the reporting. */
  trackQueue(name: string, gauges: QueueGauges): () => void;
  /** Counts these resources by their conditions at each scrape. Returns a function that ends that. */
  trackResources(resources: () => Iterable<KubeObject>): () => void;
  reconciled(name: string, result: "success" | "error", seconds: number): void;
  answered(method: string, status: number | undefined): void;
  leading(lease: string, isLeader: boolean): void;
}

export const NO_METRICS: Metrics = {
  trackQueue: () => () => {},
  trackResources: () => () => {},
  reconciled: () => {},
  answered: () => {},
  leading: () => {},
};
