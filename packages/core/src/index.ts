export * from "./api/names.js";
export { BINDING_KINDS, legacyBindingKind, serviceBindingKind } from "./api/service-binding.js";
export { workloadMappingKind } from "./api/workload-mapping.js";
export { bindAll, findWorkloads } from "./binding/bind-all.js";
export { BindingIndex } from "./binding/binding-index.js";
export { isImmutable, planWorkload, type Plan, type PlanOptions } from "./binding/plan.js";
export { resolveBinding, type ResolvedBinding, type Service } from "./binding/resolve.js";
export { bindingKey, holdsOn, targetOf, type Target } from "./binding/target.js";
export type { Mapping } from "./mapping/mapping.js";
export { findMapping, type MappingOptions } from "./mapping/sources.js";
export { asProblem, isProblem, type Problem } from "./problem.js";
export { lastAppliedManifest, nullFields } from "./projection/null-fields.js";
export {
  readRecord,
  recordIn,
  recordsIn,
  type BindingRecord,
  type RecordEntry,
} from "./projection/record.js";
export { replacedLists } from "./projection/replaced-lists.js";
export { volumeNameOf } from "./projection/items.js";
export { unproject } from "./projection/unproject.js";
export { component } from "./component.js";
export * from "./install/roles.js";
export { unbindAll } from "./unbind/unbind-all.js";
export { boundContainers, type BoundContainer } from "./projection/bound-containers.js";
export { KUBELET_PERIOD_MS } from "./refresh/schedule.js";
export { prefixOf } from "./projection/env-from.js";
