// Imported statically, since a bundle gives a dynamic import of a CommonJS package no named exports.
import { parse as parseIni } from "ini";
import { parse } from "yaml";

export { parseIni };

/** Every scalar stays text, so that a password such as 0123 or 1e3 keeps its spelling. */
export function parseYaml(text: string): unknown {
  return parse(text, { schema: "failsafe", merge: true, uniqueKeys: false, logLevel: "error" });
}
