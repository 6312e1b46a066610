export { Client, type ListOptions, type Location, type PatchOperation } from "./api/client.js";
export { Connection } from "./api/connection.js";
export { Discovery, type DiscoveredResource } from "./api/discovery.js";
export { DiscoverySnapshot } from "./api/discovery-snapshot.js";
export { assertUncut, parseJson, stringifyJson } from "./api/json.js";
export { NoKubeconfig, type ClusterOptions } from "./api/kubeconfig.js";
export { connectToPod, runInPod } from "./api/pod-streams.js";
export { groupResource, resourcePath, type Resource } from "./api/resource.js";
export { EVENTS_RULE, READ, ruleOn } from "./api/rules.js";
export { backoff, pause } from "./backoff.js";
export { Cache } from "./cache/cache.js";
export { isNewer } from "./cache/store.js";
export type { Collection, CollectionSpec } from "./cache/collection.js";
export { Buckets, SelectorIndex } from "./cache/label-index.js";
export { TrackingReader } from "./cache/tracking-reader.js";
export * from "./conditions.js";
export * from "./errors.js";
export { createLogger, LOG_LEVELS, type Logger, type LogLevel } from "./log.js";
export { MemoryReader } from "./memory-reader.js";
export * from "./names.js";
export * from "./objects.js";
export type { PassReader, Reader, View } from "./reader.js";
export { listen } from "./runtime/endpoints.js";
export type { Occurrence } from "./runtime/events.js";
export { LEASES } from "./runtime/lease.js";
export {
  DEFAULT_LEASE_SECONDS,
  DEFAULT_WORKERS,
  runControllers,
  type ManagerOptions,
} from "./runtime/manager.js";
export { Repairs } from "./runtime/repairs.js";
export type { Program, ResourceGauge } from "./runtime/program.js";
export type { Controller, LivenessCheck, LoopSpec, Runtime } from "./runtime/runtime.js";
export { WorkQueue } from "./runtime/work-queue.js";
export * from "./schema/common.js";
export * from "./schema/crd.js";
export * from "./schema/validation.js";
export * from "./selectors.js";
