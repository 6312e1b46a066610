import type { BuiltInComponent } from "@svcbind/conventions";
import { BINDING_KINDS } from "./api/service-binding.js";
import { workloadMappingKind } from "./api/workload-mapping.js";
import { coreController, type CoreOptions } from "./controller/controller.js";

export const component: BuiltInComponent<CoreOptions> = {
  kinds: [...BINDING_KINDS, workloadMappingKind],
  controller: coreController,
  declaration: async () => (await import("./install/core.js")).coreDeclaration(component.kinds),
};
