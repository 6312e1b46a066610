import type { BuiltInComponent } from "@svcbind/conventions";
import { refreshController } from "./controller.js";

export const component: BuiltInComponent = {
  kinds: [],
  controller: refreshController,
  declaration: async () => (await import("../install/refresh.js")).refreshDeclaration,
};
