import { checkSelector, type ObjectMeta, type OpenApiSchema } from "@svcbind/kube";
import type { Refuse } from "./conform.js";

const text: OpenApiSchema = { type: "string" };
const integer: OpenApiSchema = { type: "integer" };
const flag: OpenApiSchema = { type: "boolean" };

/** A map of text. Go reads a null in it as an empty string. */
const TEXT_MAP: OpenApiSchema = { type: "object", additionalProperties: { ...text, nullable: true } };

export const METADATA: OpenApiSchema = {
  type: "object",
  properties: {
    name: text,
    namespace: text,
    labels: TEXT_MAP,
    annotations: TEXT_MAP,
    generateName: text,
    finalizers: { type: "array", items: text },
    ownerReferences: {
      type: "array",
      items: {
        type: "object",
        required: ["apiVersion", "kind", "name", "uid"],
        properties: {
          apiVersion: text,
          kind: text,
          name: text,
          uid: text,
          controller: flag,
          blockOwnerDeletion: flag,
        },
      },
    },
    uid: text,
    resourceVersion: text,
    generation: integer,
    creationTimestamp: text,
    deletionTimestamp: text,
    deletionGracePeriodSeconds: integer,
    managedFields: { type: "array", items: { type: "object" } },
    selfLink: text,
  },
};

export const DNS_LABEL = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;
const DNS_SUBDOMAIN = /^(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;
const ENDS = "with a letter or digit at each end";
export const NAMESPACE_RULE = `must be up to 63 lower-case letters, digits and "-", ${ENDS}`;
const LABEL_RULE = `up to 63 letters, digits, "-", "_" and ".", ${ENDS}`;
const MAX_ANNOTATION_BYTES = 256 * 1024;

function isLabel(key: string, value = ""): boolean {
  try {
    checkSelector({ matchLabels: { [key]: value } });
    return true;
  } catch {
    return false;
  }
}

function withoutNulls(map: object = {}): Record<string, string> {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, (value as string | null) ?? ""]));
}

function checkName(
  metadata: ObjectMeta & { generateName?: string },
  isDnsNamed: boolean,
  refuse: Refuse,
): void {
  const name = metadata.name || (metadata.generateName && `${metadata.generateName}x`);
  const path = ["metadata", "name"];
  if (!name) refuse(path, "is required");
  else if (isDnsNamed && !DNS_SUBDOMAIN.test(name)) {
    refuse(path, `must be up to 253 lower-case letters, digits, "-" and ".", ${ENDS}`);
  } else if (/^\.\.?$|[/%]/.test(name)) refuse(path, 'cannot be "." or "..", or hold "/" or "%"');
  if (metadata.namespace && !DNS_LABEL.test(metadata.namespace))
    refuse(["metadata", "namespace"], NAMESPACE_RULE);
}

/** Takes metadata that conforms to `METADATA`. Some built-in kinds, such as roles, allow more in a name. */
export function admitMetadata(given: ObjectMeta, isDnsNamed: boolean, refuse: Refuse): ObjectMeta {
  checkName(given, isDnsNamed, refuse);
  const labels = withoutNulls(given.labels);
  const annotations = withoutNulls(given.annotations);
  const badKey = `a key must be an optional domain and "/", then ${LABEL_RULE}`;
  for (const [key, value] of Object.entries(labels)) {
    if (!isLabel(key)) refuse(["metadata", "labels", key], badKey);
    else if (!isLabel(key, value)) refuse(["metadata", "labels", key], `must be ${LABEL_RULE}`);
  }
  for (const key of Object.keys(annotations)) {
    if (!isLabel(key.toLowerCase())) refuse(["metadata", "annotations", key], badKey);
  }
  if (Buffer.byteLength(Object.entries(annotations).flat().join("")) > MAX_ANNOTATION_BYTES) {
    refuse(["metadata", "annotations"], `are past Kubernetes' limit of ${MAX_ANNOTATION_BYTES} bytes`);
  }
  return { ...given, ...(given.labels && { labels }), ...(given.annotations && { annotations }) };
}
