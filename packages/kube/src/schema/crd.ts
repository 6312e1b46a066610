import * as z from "zod";
import type { Resource } from "../api/resource.js";
import { splitApiVersion, type KubeObject } from "../objects.js";

export interface PrinterColumn {
  name: string;
  type: "string" | "integer" | "date" | "boolean";
  jsonPath: string;
  /** 1 shows it only with `-o wide`. */
  priority?: number;
}

/** A kind that a controller owns. `apiVersion` is the stored version. */
export interface KindDefinition extends Resource {
  description: string;
  /** Further versions, served with the same schema. */
  otherVersions?: readonly string[];
  /** Default: the kind in lower case. */
  singular?: string;
  shortNames?: readonly string[];
  labels?: Record<string, string>;
  spec: z.ZodType;
  status?: z.ZodType;
  columns: readonly PrinterColumn[];
}

export type OpenApiSchema = z.core.JSONSchema.BaseSchema;

export const READY_COLUMNS: readonly PrinterColumn[] = [
  { name: "Ready", type: "string", jsonPath: '.status.conditions[?(@.type=="Ready")].status' },
  { name: "Reason", type: "string", jsonPath: '.status.conditions[?(@.type=="Ready")].reason' },
];

export const MESSAGE_COLUMN: PrinterColumn = {
  name: "Message",
  type: "string",
  jsonPath: '.status.conditions[?(@.type=="Ready")].message',
  priority: 1,
};

const AGE_COLUMN: PrinterColumn = { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" };

/** Rewrites zod's output, in place, as the structural schema that a CRD needs. */
function makeStructural(schema: OpenApiSchema, path: string, isInList: boolean): void {
  if (schema.anyOf || schema.oneOf || schema.allOf || schema.$ref || Array.isArray(schema.items)) {
    throw new Error(
      `${path}: a CRD cannot hold a union, tuple or recursive schema; use optional fields and withRule`,
    );
  }
  for (const keyword of ["propertyNames", "examples", "deprecated", "readOnly", "id"]) delete schema[keyword];
  // A default inside a list item shows as permanent drift in Argo CD. Parsing applies it instead.
  if (isInList) delete schema.default;
  if (schema.type === undefined) schema["x-kubernetes-preserve-unknown-fields"] = true;
  if (schema.type === "integer") {
    if (schema.minimum === Number.MIN_SAFE_INTEGER) delete schema.minimum;
    if (schema.maximum === Number.MAX_SAFE_INTEGER) delete schema.maximum;
    schema.format ??= "int64";
  }
  if (schema.properties) {
    if (schema.additionalProperties) schema["x-kubernetes-preserve-unknown-fields"] = true;
    delete schema.additionalProperties;
  }
  for (const [name, field] of Object.entries(schema.properties ?? {})) {
    if (typeof field === "object") makeStructural(field, `${path}.${name}`, isInList);
  }
  if (typeof schema.additionalProperties === "object")
    makeStructural(schema.additionalProperties, `${path}.*`, isInList);
  if (typeof schema.items === "object") makeStructural(schema.items, `${path}[]`, true);
}

function structuralSchema(schema: z.ZodType, path: string, description: string): OpenApiSchema {
  const converted: OpenApiSchema = {
    description,
    ...z.toJSONSchema(schema, { target: "openapi-3.0", io: "input" }),
  };
  makeStructural(converted, path, false);
  return converted;
}

/** The schema of a whole object of this kind, as its CRD holds it. */
export function openApiSchema({ kind, description, spec, status }: KindDefinition): OpenApiSchema {
  return {
    description,
    type: "object",
    required: ["spec"],
    properties: {
      apiVersion: { type: "string", description: "The group and version of this object's schema." },
      kind: { type: "string", description: `Always ${kind}.` },
      metadata: { type: "object" },
      spec: structuralSchema(spec, `${kind}.spec`, "What is asked for."),
      ...(status && {
        status: structuralSchema(status, `${kind}.status`, "What the controller last found."),
      }),
    },
  };
}

export function crdOf(definition: KindDefinition): KubeObject {
  const {
    kind,
    plural,
    singular = kind.toLowerCase(),
    shortNames = [],
    labels,
    otherVersions = [],
    categories = [],
  } = definition;
  const { group, version: stored } = splitApiVersion(definition.apiVersion);
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}`, ...(labels && { labels }) },
    spec: {
      group,
      scope: definition.namespaced ? "Namespaced" : "Cluster",
      names: {
        kind,
        listKind: `${kind}List`,
        plural,
        singular,
        ...(shortNames.length > 0 && { shortNames }),
        ...(categories.length > 0 && { categories }),
      },
      versions: [stored, ...otherVersions].map((name) => ({
        name,
        served: true,
        storage: name === stored,
        ...(definition.status && { subresources: { status: {} } }),
        additionalPrinterColumns: [...definition.columns, AGE_COLUMN],
        schema: { openAPIV3Schema: openApiSchema(definition) },
      })),
    },
  };
}
