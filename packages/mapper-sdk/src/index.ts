// The public API. Its report is in /api.
export { z } from "zod";
export { NotReady, withRule } from "@svcbind/kube";
export type { Diagnosis, KubeObject, LabelSelector, ObjectMeta, PrinterColumn, TypeRef } from "@svcbind/kube";
export type {
  ChooseContext,
  GeneratorContext,
  MapContext,
  Mapped,
  MapResult,
  Memo,
  RunContext,
} from "./contract/context.js";
export { defineForwarder, defineGenerator, defineMapper } from "./contract/define.js";
export type { Entries } from "./contract/entries.js";
export type { InputRef, Inputs, InputType } from "./contract/inputs.js";
export type {
  FixedRead,
  Forwarder,
  GeneratorMapper,
  ImportMapper,
  Mapper,
  SecretMapper,
  ServiceMapper,
} from "./contract/mapper.js";
export type { ForwarderOptions, GeneratorOptions, MapperOptions } from "./contract/options.js";
export { entryNameSchema, typeFields, uniqueList } from "./contract/schemas.js";
export { runMapper } from "./runtime/run-mapper.js";
