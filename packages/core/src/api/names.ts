import { PREFIX } from "@svcbind/conventions";

/** On a binding: whether the workload rolls out when the service's `status.revision` changes. */
export const RESTART_ANNOTATION = `${PREFIX}/restart-on-change`;

/** On a binding: the mode of the mounted files, in octal. */
export const FILE_MODE_ANNOTATION = `${PREFIX}/file-mode`;

/** On a binding: the workload's plural, for the admission policy, which has no discovery. */
export const WORKLOAD_RESOURCE_ANNOTATION = `${PREFIX}/workload-resource`;

/** On a binding: makes every entry a variable, with this prefix. */
export const ENV_FROM_ANNOTATION = `${PREFIX}/env-from`;

/** On a binding: `entry=/path`, separated by commas, mounts single entries at fixed paths. */
export const FILES_ANNOTATION = `${PREFIX}/files`;

/** On a workload that has bindings. It stands in for a finalizer on each of them. */
export const BOUND_LABEL = `${PREFIX}/bound`;

/** On a Pod: the binding directories without which it must not start, separated by commas. */
export const REQUIRES_ANNOTATION = `${PREFIX}/requires`;

/** On a Pod: the `refresh` controller changes it, so that the kubelet refreshes the Pod's files at once. */
export const REFRESHED_ANNOTATION = `${PREFIX}/refreshed`;

export const ROOT_VARIABLE = "SERVICE_BINDING_ROOT";
export const DEFAULT_ROOT = "/bindings";
