export { component } from "./component.js";
export { exportKind } from "./export-kind.js";
export { importMapper as default } from "./import.js";
export { originSchema, traceOrigin, type ServiceOrigin } from "./origin.js";
