export { EVENTS_RULE, READ, ruleOn } from "@svcbind/kube";
export * from "./declaration.js";
export * from "./manifests.js";
export * from "./placement.js";
export * from "./pods.js";
export * from "./policies.js";
export * from "./roles.js";
