export { TemplateError } from "./errors.js";
export { loadFunctions } from "./functions/libraries.js";
export { Budget, limits } from "./limits.js";
export { compile, type Template, type TemplateData } from "./template.js";
export { templateData } from "./values.js";
