import type { KubeObject } from "../objects.js";

export interface QueueGauges {
  workers: number;
  depth(): number;
  active(): number;
}

export interface GaugeDescription {
  name: string;
  help: string;
  labelNames: string[];
}

/** What the runtime reports. */
export interface Metrics {
  /** Returns a function that ends the reporting. */
  trackQueue(name: string, gauges: QueueGauges): () => void;
  /** Counts these resources by their conditions at each scrape. Returns a function that ends that. */
  trackResources(resources: () => Iterable<KubeObject>): () => void;
  /** Counts these sets of labels at each scrape. Returns a function that ends that. */
  trackGauge(description: GaugeDescription, labelSets: () => Iterable<Record<string, string>>): () => void;
  reconciled(name: string, result: "success" | "error", seconds: number): void;
  answered(method: string, status: number | undefined): void;
  leading(lease: string, isLeader: boolean): void;
}

export const NO_METRICS: Metrics = {
  trackQueue: () => () => {},
  trackResources: () => () => {},
  trackGauge: () => () => {},
  reconciled: () => {},
  answered: () => {},
  leading: () => {},
};
