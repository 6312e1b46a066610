import { BINDING_KINDS, ENV_FROM_ANNOTATION, FILE_MODE_ANNOTATION, FILES_ANNOTATION } from "@svcbind/core";
import { REQUIRES_ANNOTATION, RESTART_ANNOTATION, WORKLOAD_RESOURCE_ANNOTATION } from "@svcbind/core";
import { nearest, PAUSED_ANNOTATION, PREFIX } from "@svcbind/conventions";
import { fieldAt, groupKind, isRecord, type KubeObject } from "@svcbind/kube";

const BINDING = "a ServiceBinding";
const POD = "a Pod or a pod template";
const MAPPER = "a mapper";

/** Every annotation of ours that users write, and what it has an effect on. */
const USER_ANNOTATIONS = new Map([
  [ENV_FROM_ANNOTATION, BINDING],
  [FILE_MODE_ANNOTATION, BINDING],
  [FILES_ANNOTATION, BINDING],
  [RESTART_ANNOTATION, BINDING],
  [WORKLOAD_RESOURCE_ANNOTATION, BINDING],
  [REQUIRES_ANNOTATION, POD],
  [PAUSED_ANNOTATION, MAPPER],
]);

/** What svcbind itself writes to workloads, Pods and mappers. */
const WRITTEN = /^(?:(?:record|mapping)\..+|refreshed|memo|(?:type|provider|revision)-[0-9a-f]{12})$/;
const TEMPLATES = [
  ["spec", "template"],
  ["spec", "jobTemplate", "spec", "template"],
];

/** `place` is undefined for an object that may be a vendor's mapper, or anything else. */
function mistakeIn(key: string, place: string | undefined): string | undefined {
  const home = USER_ANNOTATIONS.get(key);
  if (home)
    return (place ?? MAPPER) === home ? undefined : `the annotation ${key} has an effect only on ${home}`;

  const slash = key.indexOf("/");
  const [prefix, name] = [key.slice(0, Math.max(slash, 0)), key.slice(slash + 1)];
  const isOurs = prefix === PREFIX;
  if (isOurs ? WRITTEN.test(name) : !prefix.includes("svcbind") && !nearest(prefix, [PREFIX]))
    return undefined;
  const names = [...USER_ANNOTATIONS.keys()].map((known) => known.slice(PREFIX.length + 1));
  const meant = nearest(name, names) ?? names.find((known) => name.length > 3 && known.startsWith(name));
  if (meant) return `the annotation ${key} means nothing to svcbind; did you mean ${PREFIX}/${meant}?`;
  return isOurs
    ? `the annotation ${key} means nothing to svcbind, which knows: ${names.join(", ")}`
    : undefined;
}

/** A warning for each annotation that looks like one of ours, and is misspelt or in the wrong place. */
export function annotationMistakes(object: KubeObject): string[] {
  // Mappers keep annotations of their own on these.
  if (["Secret", "CustomResourceDefinition"].includes(object.kind)) return [];
  const isBinding = BINDING_KINDS.some((kind) => groupKind(kind) === groupKind(object));
  const places: [unknown, string | undefined][] = [
    [object, isBinding ? BINDING : groupKind(object) === "Pod" ? POD : undefined],
    ...TEMPLATES.map((path): [unknown, string] => [fieldAt(object, ...path), POD]),
  ];
  return places.flatMap(([holder, place]) => {
    const annotations = fieldAt(holder, "metadata", "annotations");
    return Object.keys(isRecord(annotations) ? annotations : {}).flatMap(
      (key) => mistakeIn(key, place) ?? [],
    );
  });
}
