import type { BuiltInComponent } from "@svcbind/conventions";
import { webhookController, type WebhookOptions } from "./controller.js";

export const component: BuiltInComponent<WebhookOptions> = {
  kinds: [],
  controller: webhookController,
  declaration: async () => (await import("../install/webhook.js")).webhookDeclaration,
};
