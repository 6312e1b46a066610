import { PREFIX } from "@svcbind/kube";
import {
  ENV_FROM_ANNOTATION,
  FILE_MODE_ANNOTATION,
  FILES_ANNOTATION,
  RESTART_ANNOTATION,
  WORKLOAD_RESOURCE_ANNOTATION,
} from "./names.js";

export interface UserAnnotation {
  key: string;
  /** What it has an effect on. `pod` includes pod templates. */
  on: "binding" | "pod" | "mapper" | "crd";
}

/** Every annotation with svcbind's prefix that users may write. */
export const USER_ANNOTATIONS: readonly UserAnnotation[] = [
  { key: ENV_FROM_ANNOTATION, on: "binding" },
  { key: FILE_MODE_ANNOTATION, on: "binding" },
  { key: FILES_ANNOTATION, on: "binding" },
  { key: RESTART_ANNOTATION, on: "binding" },
  { key: WORKLOAD_RESOURCE_ANNOTATION, on: "binding" },
  { key: `${PREFIX}/requires`, on: "pod" },
  { key: `${PREFIX}/paused`, on: "mapper" },
  { key: `${PREFIX}/olm-descriptors`, on: "crd" },
];

const WRITTEN = /^(?:(?:record|mapping)\..+|refreshed|(?:type|provider|revision)-[0-9a-f]{12})$/;

/** Whether svcbind itself writes this annotation to workloads or their Pods. */
export function isWrittenBySvcbind(key: string): boolean {
  return key.startsWith(`${PREFIX}/`) && WRITTEN.test(key.slice(PREFIX.length + 1));
}
