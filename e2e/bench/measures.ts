import type { Figures, Scenario, Side } from "./scenario.js";
import { atRest } from "./scenarios/at-rest.js";
import { bind } from "./scenarios/bind.js";
import { bindings, bindingsAndStatus } from "./scenarios/bindings.js";
import { check } from "./scenarios/check.js";
import { fanOut } from "./scenarios/fan-out.js";
import { fleet } from "./scenarios/fleet.js";
import { mappers } from "./scenarios/mappers.js";
import { memory } from "./scenarios/memory.js";
import { recipes } from "./scenarios/recipes.js";
import { rotation } from "./scenarios/rotation.js";
import { sharing } from "./scenarios/sharing.js";
import { webhook } from "./scenarios/webhook.js";

export interface Measure {
  scenario: Scenario;
  hasFloor: boolean;
  /** Every release can run it, so `--beside` does. */
  isComparable?: boolean;
  /** Runs at `SCALE` times the size, and is compared with our own run at the plain size. */
  isLarge?: boolean;
  /** Takes minutes, and gives the same figure each time. */
  isLong?: boolean;
  /** It runs controllers in a way that the manifests do not, so `--installed` leaves it out. */
  needsAdministrator?: boolean;
}

export const SCALE = 10;

export const MEASURES = {
  bindings: { scenario: bindings, hasFloor: true, isComparable: true },
  mappers: { scenario: mappers, hasFloor: true, isComparable: true },
  rotation: { scenario: rotation, hasFloor: true, isComparable: true },
  "fan-out": { scenario: fanOut, hasFloor: true, isComparable: true },
  sharing: { scenario: sharing, hasFloor: true },
  recipes: { scenario: recipes, hasFloor: true },
  fleet: { scenario: fleet, hasFloor: false, isLong: true },
  bind: { scenario: bind, hasFloor: false },
  check: { scenario: check, hasFloor: false },
  webhook: { scenario: webhook, hasFloor: true, needsAdministrator: true },
  memory: { scenario: memory, hasFloor: false, needsAdministrator: true },
  "at-rest": { scenario: atRest, hasFloor: false, isLong: true, needsAdministrator: true },
  "many-bindings": { scenario: bindingsAndStatus, hasFloor: false, isLarge: true },
  "many-mappers": { scenario: mappers, hasFloor: false, isLarge: true },
} satisfies Record<string, Measure>;

export type MeasureName = keyof typeof MEASURES;

export interface Result {
  measure: MeasureName;
  side: Side;
  /** The folder of the earlier release that ran, if one did. */
  release: string | undefined;
  /** The share of the machine that other programs used during the trial. */
  noisePercent: number;
  figures: Figures;
}
