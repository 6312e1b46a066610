// For svcbind's other template language, which shares these values, functions and limits. Not a stable API.
export { Absent, adviceOnKey, present, type Result, valueOf } from "./absence.js";
export { type Bytes, decode, encode } from "./bytes.js";
export { missingFromDocument } from "./document-path.js";
export { excerpt, Fault, LimitFault, type Position } from "./errors.js";
export { display } from "./format/print.js";
export { functions } from "./functions/index.js";
export { checkArity, invoke, type TemplateFunction } from "./functions/signature.js";
export { adviceOnUnknown } from "./functions/unknown.js";
export { enforce } from "./limits.js";
export { fieldOf } from "./lookup.js";
export { Dict, integerOf, isTrue, List, typeName, type Value } from "./values.js";
