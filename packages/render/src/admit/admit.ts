import { isSecret, openApiSchema, textAt } from "@svcbind/kube";
import type { KindDefinition, KubeObject, OpenApiSchema, TypeRef } from "@svcbind/kube";
import type { FieldPath } from "../diagnostics.js";
import { isBuiltIn, type Kinds } from "../kinds.js";
import { conform, type Refuse } from "./conform.js";
import { admitConfigMap, admitSecret, CONFIG_MAP_FIELDS, SECRET_FIELDS } from "./entries.js";
import { admitMetadata, METADATA } from "./metadata.js";

const HEAD: OpenApiSchema = {
  type: "object",
  required: ["apiVersion", "kind", "metadata"],
  properties: { apiVersion: { type: "string" }, kind: { type: "string" }, metadata: METADATA },
};

const withHead = ({ properties, required = [] }: OpenApiSchema): OpenApiSchema => ({
  type: "object",
  required: [...(HEAD.required ?? []), ...required],
  properties: { ...properties, ...HEAD.properties },
});

const ANY_KIND: OpenApiSchema = { ...HEAD, "x-kubernetes-preserve-unknown-fields": true };
const schemas = new WeakMap<KindDefinition, OpenApiSchema>();

const isConfigMap = ({ apiVersion, kind }: TypeRef): boolean => apiVersion === "v1" && kind === "ConfigMap";

function schemaOf(type: TypeRef, definition: KindDefinition | undefined): OpenApiSchema {
  if (isSecret(type)) return withHead({ properties: SECRET_FIELDS });
  if (isConfigMap(type)) return withHead({ properties: CONFIG_MAP_FIELDS });
  if (!definition) return ANY_KIND;
  const schema = schemas.get(definition) ?? withHead(openApiSchema(definition));
  schemas.set(definition, schema);
  return schema;
}

function checkType(type: TypeRef, kinds: Kinds, refuse: Refuse): void {
  if (!/^([a-z0-9.-]+\/)?[a-z0-9-]+$/.test(type.apiVersion)) {
    return refuse(["apiVersion"], "must be a version such as v1, or a group and version such as apps/v1");
  }
  const mistake = kinds.mistakeIn(type);
  if (mistake) refuse([mistake.field], mistake.message);
}

/** The object as the API server would store it, or undefined after `onRefusal` has been told why not. */
export function admit(
  value: Record<string, unknown>,
  kinds: Kinds,
  onRefusal: Refuse,
): KubeObject | undefined {
  let isRefused = false;
  const refuse: Refuse = (...refusal) => {
    isRefused = true;
    onRefusal(...refusal);
  };

  const type = { apiVersion: textAt(value, "apiVersion") ?? "", kind: textAt(value, "kind") ?? "" };
  for (const field of ["apiVersion", "kind"] as const) {
    if (type[field]) continue;
    const typed = Object.keys(value).find(
      (key) => key !== field && key.toLowerCase() === field.toLowerCase(),
    );
    if (typed) refuse([typed], `unknown field; did you mean ${field}?`);
    else refuse([field], "is required, as text");
  }
  if (!isRefused) checkType(type, kinds, refuse);
  if (isRefused) return undefined;

  const definition = kinds.definitionOf(type);
  // The server ignores the status of a new object, so an incomplete one is no reason to refuse it.
  const refuseUnlessStatus: Refuse = (path, message, lineOf) => {
    if (!definition?.status || path[0] !== "status" || message.startsWith("unknown"))
      refuse(path, message, lineOf);
  };
  let object = conform(value, schemaOf(type, definition), [], refuseUnlessStatus) as KubeObject;
  if (isRefused) return undefined;

  const isDnsNamed = !isBuiltIn(type) || !type.apiVersion.includes(".k8s.io/");
  object.metadata = admitMetadata(object.metadata, isDnsNamed && type.kind !== "Event", refuse);
  if (isSecret(object)) object = admitSecret(object, refuse);
  if (isConfigMap(object)) object = admitConfigMap(object, refuse);
  for (const { path, message } of definition?.spec.safeParse(object.spec).error?.issues ?? []) {
    refuse(["spec", ...(path as FieldPath)], message);
  }
  if (definition?.status?.safeParse(object.status).success === false) delete object.status;
  return isRefused ? undefined : object;
}
