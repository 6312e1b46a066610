import {
  isRecord,
  openApiSchema,
  splitApiVersion,
  type KindDefinition,
  type OpenApiSchema,
} from "@svcbind/kube";
import { METADATA } from "./admit/metadata.js";
import { apiVersionsOf, type Kinds } from "./kinds.js";

/** OpenAPI as JSON Schema that is as strict as kubectl: no unknown field, and null only for what is optional. */
function strict(schema: OpenApiSchema, mayBeNull: boolean): object {
  const { type, properties, additionalProperties, items, required = [], nullable, format, ...rest } = schema;
  const { exclusiveMinimum, exclusiveMaximum, minimum, maximum, enum: choices, ...others } = rest;
  const allowsNull = mayBeNull || nullable === true;
  const fields = Object.entries(properties ?? {}).map(
    ([name, field]) => [name, strict(field as OpenApiSchema, !required.includes(name))] as const,
  );
  return {
    ...Object.fromEntries(Object.entries(others).filter(([keyword]) => !keyword.startsWith("x-kubernetes-"))),
    type: type && allowsNull ? [type, "null"] : type,
    enum: choices && allowsNull ? [...choices, null] : choices,
    format: type === "string" ? format : undefined,
    [exclusiveMinimum ? "exclusiveMinimum" : "minimum"]: minimum,
    [exclusiveMaximum ? "exclusiveMaximum" : "maximum"]: maximum,
    ...(required.length > 0 && { required }),
    ...(properties && {
      properties: Object.fromEntries(fields),
      additionalProperties: schema["x-kubernetes-preserve-unknown-fields"] === true,
    }),
    ...(isRecord(additionalProperties) && { additionalProperties: strict(additionalProperties, true) }),
    ...(isRecord(items) && { items: strict(items, false) }),
  };
}

function schemaOf(definition: KindDefinition, apiVersion: string): object {
  const { kind } = definition;
  const { properties, required = [], ...rest } = openApiSchema(definition);
  const whole: OpenApiSchema = {
    ...rest,
    required: ["apiVersion", "kind", "metadata", ...required],
    properties: {
      ...properties,
      apiVersion: { type: "string", enum: [apiVersion] },
      kind: { type: "string", enum: [kind] },
      metadata: METADATA,
    },
  };
  return { $schema: "http://json-schema.org/draft-07/schema#", title: kind, ...strict(whole, false) };
}

/** A JSON Schema for each version of each kind, by the path that kubeconform's templates can spell. */
export function jsonSchemaFiles({ definitions }: Kinds): [path: string, text: string][] {
  return definitions.flatMap((definition) =>
    apiVersionsOf(definition).map((apiVersion): [string, string] => {
      const { group, version } = splitApiVersion(apiVersion);
      const path = `schemas/${group}/${definition.kind.toLowerCase()}_${version}.json`;
      return [path, `${JSON.stringify(schemaOf(definition, apiVersion), null, 2)}\n`];
    }),
  );
}
