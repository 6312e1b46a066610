export { checkProposal } from "./check.js";
export { createAll, waitForOutcome } from "./create.js";
export { propose, type Proposal } from "./propose.js";
export type { BindRequest } from "./resources.js";
