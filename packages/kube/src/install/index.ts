export * from "../api/rules.js";
export * from "./declaration.js";
export * from "./manifests.js";
export * from "./placement.js";
export * from "./pods.js";
export * from "./policies.js";
export * from "./roles.js";
