export type { Controllers } from "./controllers.js";
export { INSTALLATION_FOLDERS, installationFiles, type Release } from "./files.js";
