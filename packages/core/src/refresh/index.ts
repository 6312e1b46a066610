import type { BuiltInComponent } from "@svcbind/kube";
import { refreshController } from "./controller.js";

export const component: BuiltInComponent = {
  kinds: [],
  controller: refreshController,
  declaration: async () => (await import("../install/refresh.js")).refreshDeclaration,
};
