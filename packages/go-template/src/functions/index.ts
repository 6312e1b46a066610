import { collectionFunctions } from "./collections.js";
import { conversionFunctions } from "./conversion.js";
import { escapingFunctions } from "./escaping.js";
import { jsonFunctions } from "./json.js";
import { logicFunctions } from "./logic.js";
import { pemFunctions } from "./pem.js";
import { regexFunctions } from "./regex.js";
import type { TemplateFunction } from "./signature.js";
import { stringFunctions } from "./strings.js";
import { urlFunctions } from "./url.js";
import { fromYaml } from "./yaml-reader.js";
import { toYaml } from "./yaml-writer.js";

/** Go's built-ins, the functions known from Helm, and our own for URIs and PEM. */
export const functions: ReadonlyMap<string, TemplateFunction> = new Map(
  Object.entries({
    ...logicFunctions,
    ...collectionFunctions,
    ...stringFunctions,
    ...escapingFunctions,
    ...conversionFunctions,
    ...jsonFunctions,
    ...urlFunctions,
    ...regexFunctions,
    ...pemFunctions,
    fromYaml,
    toYaml,
  }),
);
