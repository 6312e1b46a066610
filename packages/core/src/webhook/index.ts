export { component } from "./component.js";
export type { WebhookOptions } from "./controller.js";
export { webhookConfiguration, webhookSecret } from "../install/webhook-objects.js";
export { issueCertificate } from "./certificate.js";
