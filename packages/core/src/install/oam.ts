import type { ChartOption } from "@svcbind/conventions/install";
import { OAM_READ_RULES } from "./roles.js";

/** The core and the webhook read OAM definitions only in the one namespace that is trusted. */
export const OAM_OPTION: ChartOption = {
  value: "core.oamNamespace",
  flag: "--oam-namespace",
  grant: { suffix: "-oam", scope: "home", rules: OAM_READ_RULES },
};
