// For svcbind's own packages. It changes freely.
export {
  isMapperKind,
  MAPPER_CATEGORY,
  MAPPING_API_VERSION,
  PAUSED_ANNOTATION,
  UP_TO_DATE,
} from "@svcbind/conventions";
export {
  byAge,
  checkSelector,
  describeRef,
  fieldAt,
  formatSelector,
  groupResource,
  isRecord,
  isSecret,
  labelSelectorSchema,
  splitApiVersion,
  textAt,
} from "@svcbind/kube";
export type { KindDefinition, ObjectRef, Resource, View } from "@svcbind/kube";
export type * from "./contract/built-in.js";
export type { CommonSpec, EntryValue, RunInputs } from "./contract/context.js";
export { defineImport } from "./contract/define.js";
export { Entries, ON_MISSING_ENTRY, ownEntries } from "./contract/entries.js";
export { LIMITS } from "./contract/limits.js";
export type { OtherKind } from "./contract/mapper.js";
export { entryNamesOf } from "./contract/schemas.js";
export { GRANT_HINT, mapperController, type MapperControllerOptions } from "./runtime/controller.js";
export {
  asNamedRef,
  bindingNameOf,
  identityOf,
  MAPPER_ANNOTATION,
  MAPPER_READS_LABEL,
  MEMO_ANNOTATION,
  namedRef,
  outputName,
  REVISION_ANNOTATION,
  REVISION_TIME_ANNOTATION,
  upstreamRefs,
  writerOf,
  type NamedRef,
} from "./runtime/output/provenance.js";
export { GATE } from "./runtime/gate/candidate.js";
export { outputSecret } from "./runtime/output/output.js";
export { previewMapper, serviceOf, type Preview, type PreviewOptions } from "./runtime/preview.js";
export { inputsIn } from "./runtime/run/recorded-inputs.js";
export { visiblePart } from "./runtime/run/secret-view.js";
