export { checkInCluster } from "./check-workload.js";
export { installedImage } from "./image.js";
