export { gateController } from "./controller.js";
export { gateManifests } from "./manifests.js";
