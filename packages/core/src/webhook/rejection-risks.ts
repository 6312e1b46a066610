import { isRecord, stringifyJson, type KubeObject } from "@svcbind/kube";
import type { Plan } from "../binding/plan.js";
import type { ResolvedBinding } from "../binding/resolve.js";
import type { Mapping } from "../mapping/mapping.js";
import { isProblem } from "../problem.js";
import { findContainers } from "../projection/containers.js";
import { itemsAt, valueAt } from "../projection/draft.js";
import { OWN_ANNOTATIONS, readRecord } from "../projection/record.js";

// When the API server rejects the core's patch, the core reports it on the binding. When it rejects an object that the
// webhook has patched, the author's own write fails. So the webhook looks for the known causes beforehand.

const MAX_ANNOTATION_BYTES = 256 * 1024;
// etcd takes 1.5 MiB by default, and the server has yet to add defaults.
const MAX_OBJECT_BYTES = 1024 * 1024;
const MIRROR_ANNOTATION = "kubernetes.io/config.mirror";

// Kubernetes before 1.32 takes no other name for a variable.
const VARIABLE_NAME = /^[-.A-Za-z_][-.\w]*$/;
const RESERVED_NAME = /^\.(\.|$)/;

/** Whether every version of Kubernetes takes the binding's variables. */
export function hasPortableVariables({ request }: ResolvedBinding): boolean {
  const env = isProblem(request) ? [] : (request.projection.env ?? []);
  return env.every(
    ({ name, key }) => VARIABLE_NAME.test(name) && !RESERVED_NAME.test(name) && !RESERVED_NAME.test(key),
  );
}

function annotationBytes(annotations: unknown): number {
  return Buffer.byteLength(isRecord(annotations) ? Object.entries(annotations).flat().join("") : "");
}

function mountsOnDevice(workload: KubeObject, mapping: Mapping): boolean {
  return findContainers(workload, mapping).some(({ volumeMounts }) => {
    const devices = itemsAt(workload, [...volumeMounts.slice(0, -1), "volumeDevices"]);
    const mountPaths = new Set(itemsAt(workload, volumeMounts).map(({ mountPath }) => mountPath));
    return devices.some(({ devicePath }) => mountPaths.has(devicePath));
  });
}

/** Why a plan might make the workload invalid, or take a projection from it. */
export function rejectionRisk(
  original: KubeObject,
  { workload, record }: Plan,
  mapping: Mapping,
): string | undefined {
  const kept = new Set(record?.bindings.map(({ binding }) => binding));
  if (readRecord(original, mapping)?.bindings.some(({ binding }) => !kept.has(binding)))
    return "the update leaves no place for a binding that the workload has";
  if (valueAt(workload, [...OWN_ANNOTATIONS, MIRROR_ANNOTATION]) !== undefined)
    return "a mirror Pod may not use Secrets";
  if (mountsOnDevice(workload, mapping)) return "a binding's path is that of a volume device";
  const places = [OWN_ANNOTATIONS, mapping.annotations ?? OWN_ANNOTATIONS];
  if (places.some((place) => annotationBytes(valueAt(workload, place)) > MAX_ANNOTATION_BYTES))
    return `its annotations would pass ${MAX_ANNOTATION_BYTES} bytes`;
  if (Buffer.byteLength(stringifyJson(workload)) > MAX_OBJECT_BYTES)
    return `it would pass ${MAX_OBJECT_BYTES} bytes`;
  return undefined;
}
