export { component } from "./component.js";
export { webhookController, type WebhookOptions } from "./controller.js";
export {
  webhookClusterRules,
  webhookConfiguration,
  webhookSecret,
  webhookSecretRules,
} from "../install/webhook-objects.js";
