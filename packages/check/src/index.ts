export { readBindings } from "./binding/directory.js";
export { checkBindings, loginsInChild } from "./check-bindings.js";
export { formatReport } from "./format.js";
export { summarise, type BindingReport, type CheckReport } from "./report.js";
