export { ALL, COMPONENTS, MAPPERS } from "./catalog.js";
