import type { KubeObject } from "../objects.js";

/** A metric that counts the controllers' own resources, by the labels that each is given. */
export interface ResourceGauge {
  name: string;
  help: string;
  labelNames: string[];
  /** Undefined for a resource that does not count. */
  labelsOf(this: void, resource: KubeObject): Record<string, string> | undefined;
}

/** How the program that runs the controllers makes itself known in a cluster. */
export interface Program {
  /** Its field manager, and the start of the names of its Leases. */
  name: string;
  /** The prefix of its labels, and of the components that report its Events. */
  domain: string;
  gauges: readonly ResourceGauge[];
}
