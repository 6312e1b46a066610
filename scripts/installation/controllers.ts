import type { Declaration } from "@svcbind/conventions/install";

/** Every controller that is installed, by its name. */
export interface Controllers {
  /** Each has its values at the top of the chart's, and a Pod of its own. */
  standalone: ReadonlyMap<string, Declaration>;
  /** Each has its values under `mappers`, and they may share a Pod. */
  mappers: ReadonlyMap<string, Declaration>;
}
