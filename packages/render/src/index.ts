export { admit } from "./admit/admit.js";
export { jsonSchemaFiles } from "./json-schemas.js";
export { Kinds } from "./kinds.js";
export { printList, type Format } from "./print.js";
export { parseManifests } from "./read/manifests.js";
export { render, type Rendered, type RenderOptions } from "./render.js";
export { runRender, type Surroundings, type RenderFlags } from "./run.js";
