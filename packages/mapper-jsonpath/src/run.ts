import type { KubeObject } from "@svcbind/mapper-sdk";
import type { StepChoices } from "@svcbind/mapper-sdk/internal";
import type { Keys } from "./keys.js";
import type { Paths } from "./paths.js";
import type { Scope } from "./scope.js";
import type { Sources } from "./sources.js";

/** What the variables and mappings of one mapper resource share while it is evaluated once. */
export interface JsonPathRun {
  service: KubeObject;
  scope: Scope;
  paths: Paths;
  sources: Sources;
  keys: Keys;
  /** Only a Recipe's step has them. */
  choices: StepChoices | undefined;
  /** The text of an entry in the present output. */
  previousEntry(this: void, name: string): string | undefined;
  /** Lets a message show text that came from a path, even if an entry has the same value. */
  markPublic(this: void, text: string): void;
}
