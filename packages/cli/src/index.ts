export { ALL, COMPONENTS, MAPPERS, type Component } from "./catalog.js";
export type { Rendered } from "@svcbind/render";
export { render, type RenderOptions } from "./render/library.js";
