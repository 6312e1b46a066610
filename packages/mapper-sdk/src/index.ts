export * as z from "zod";
export { PAUSED_ANNOTATION, UP_TO_DATE } from "@svcbind/conventions";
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
  NotReady,
  splitApiVersion,
  textAt,
  withRule,
} from "@svcbind/kube";
export type {
  Diagnosis,
  KindDefinition,
  KubeObject,
  LabelSelector,
  ObjectMeta,
  ObjectRef,
  PrinterColumn,
  Resource,
  TypeRef,
  View,
} from "@svcbind/kube";
export { GRANT_HINT, mapperController, type MapperControllerOptions } from "./runtime/controller.js";
export { Entries, ownEntries } from "./contract/entries.js";
export type { InputRef, Inputs, InputType } from "./contract/inputs.js";
export { LIMITS } from "./contract/limits.js";
export type * from "./contract/mapper.js";
export type * from "./contract/context.js";
export { defineForwarder, defineGenerator, defineMapper } from "./contract/define.js";
export { previewMapper, serviceOf, type Preview, type PreviewOptions } from "./runtime/preview.js";
export {
  asNamedRef,
  bindingNameOf,
  identityOf,
  isMapperKind,
  namedRef,
  upstreamRefs,
  type NamedRef,
  MAPPER_CATEGORY,
  MAPPER_READS_LABEL,
  MAPPING_API_VERSION,
  outputName,
  MEMO_ANNOTATION,
  REVISION_ANNOTATION,
  writerOf,
} from "./runtime/output/provenance.js";
export { runMapper } from "./runtime/run-mapper.js";
export { entryNameSchema, typeFields, uniqueList } from "./contract/schemas.js";
export { visiblePart } from "./runtime/run/secret-view.js";
export { inputsIn } from "./runtime/run/recorded-inputs.js";
