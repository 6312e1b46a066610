import type { Controller, KindDefinition } from "@svcbind/kube";
import type { Declaration } from "./install/declaration.js";

/** A controller that ships with svcbind: how `svcbind run` starts it, and how it is installed. */
export interface BuiltInComponent<Options = object> {
  /** The kinds whose CRDs belong to it. */
  kinds: readonly KindDefinition[];
  controller(this: void, options: Options): Controller;
  /** Imported on demand, so that a running controller does not hold the code that installs it. */
  declaration(this: void): Promise<Declaration>;
}
