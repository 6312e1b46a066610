import type { Repairs, Runtime, WorkQueue } from "@svcbind/kube";
import type { BindingIndex } from "../binding/binding-index.js";
import type { MappingOptions } from "../mapping/sources.js";
import type { Ledger } from "./ledger.js";
import type { RestoreGrace } from "./restore-grace.js";
import type { Sweep } from "./sweep.js";

/** What the passes of one running core share. */
export interface Context {
  runtime: Runtime;
  options: MappingOptions;
  index: BindingIndex;
  ledger: Ledger;
  repairs: Repairs;
  restoreGrace: RestoreGrace;
  sweep: Sweep;
  workloads: WorkQueue;
}
