export { mapperDeclaration, mapperInstallation } from "./installation.js";
export { declaredManifests, mapperManifests, type ManifestOptions } from "./manifests.js";
export { secretsPolicy } from "./secrets-policy.js";
export { authorPolicy } from "./author-policy.js";
