export { mapperManifests, type ManifestOptions } from "./manifests.js";
