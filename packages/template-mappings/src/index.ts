export { loadAndRenderMappings, renderMappings, type TemplateLanguage } from "./render.js";
export { templateSpec } from "./schema.js";
