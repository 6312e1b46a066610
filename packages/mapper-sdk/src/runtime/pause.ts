import { PAUSED_ANNOTATION } from "@svcbind/conventions";
import { NotReady, type KubeObject } from "@svcbind/kube";
import { annotationOf } from "./output/provenance.js";

export const isPaused = (object: KubeObject): boolean => annotationOf(object, PAUSED_ANNOTATION) === "true";

export const nothingToHold = (): NotReady =>
  new NotReady("Paused", {
    cause: "the mapper is paused, and has no output to hold",
    fix: `remove its annotation ${PAUSED_ANNOTATION}`,
  });
