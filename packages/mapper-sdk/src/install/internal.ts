export { mapperDeclaration, mapperInstallation } from "./installation.js";
export { declaredManifests } from "./manifests.js";
export { secretsPolicy } from "./secrets-policy.js";
export { authorPolicy } from "./author-policy.js";
