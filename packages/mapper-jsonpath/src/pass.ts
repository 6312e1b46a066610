import type { KubeObject } from "@svcbind/mapper-sdk";
import type { Keys } from "./keys.js";
import type { Paths } from "./paths.js";
import type { Scope } from "./scope.js";
import type { Sources } from "./sources.js";

/** What the variables and mappings of one mapper resource share while it is evaluated once. */
export interface Pass {
  service: KubeObject;
  scope: Scope;
  paths: Paths;
  sources: Sources;
  keys: Keys;
  /** Lets a message show text that came from a path, even if an entry has the same value. */
  markPublic(this: void, text: string): void;
}
