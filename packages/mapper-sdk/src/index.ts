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
export { GRANT_HINT, mapperController, type MapperControllerOptions } from "./controller.js";
export { Entries, ownEntries } from "./entries.js";
export type { InputRef, Inputs, InputType } from "./inputs.js";
export { LIMITS } from "./limits.js";
export type * from "./mapper.js";
export type * from "./run-context.js";
export { defineForwarder, defineGenerator, defineMapper } from "./define.js";
export { previewMapper, serviceOf, type Preview, type PreviewOptions } from "./preview.js";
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
} from "./provenance.js";
export { runMapper } from "./run-mapper.js";
export { entryNameSchema, typeFields, uniqueList } from "./schemas.js";
export { visiblePart } from "./secret-view.js";
export { inputsIn } from "./recorded-inputs.js";
