export { printable, unicodeEscape } from "./printable.js";
export { didYouMean, nearest, suggestion } from "./suggestion.js";
export { table } from "./table.js";
