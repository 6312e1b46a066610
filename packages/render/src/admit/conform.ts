import { isRecord, type OpenApiSchema } from "@svcbind/kube";
import type { FieldPath } from "../diagnostics.js";
import { nearest, suggestion } from "@svcbind/conventions";

/** Takes one reason why the API server would refuse an object. `lineOf` finds the line, if `path` cannot. */
export type Refuse = (path: FieldPath, message: string, lineOf?: FieldPath) => void;

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  integer: "a whole number",
  number: "a number",
  boolean: "true or false",
  object: "a map",
  array: "a list",
  null: "empty",
};

function typeOf(value: unknown): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return typeof value === "bigint" ? "number" : typeof value;
}

/** Why a value is not of a type, without the value. */
export function mismatch(value: unknown, wanted: string): string | undefined {
  const found = typeOf(value);
  const isWhole = typeof value === "bigint" || Number.isInteger(value);
  if (found === wanted || (wanted === "integer" && isWhole)) return undefined;
  const fix = wanted === "string" && found !== "null" ? "; put it in quotes" : "";
  return `must be ${TYPE_NAMES[wanted]}, but YAML reads it as ${TYPE_NAMES[found]}${fix}`;
}

const asSchema = (value: unknown): OpenApiSchema | undefined => (isRecord(value) ? value : undefined);

function unknownField(name: string, properties: Record<string, unknown>): string {
  const names = Object.keys(properties);
  const parents = names.filter((each) => Object.hasOwn(asSchema(properties[each])?.properties ?? {}, name));
  const isMisplaced = parents.length > 0 && !nearest(name, names);
  return `unknown field${isMisplaced ? `; indent it under ${parents.join(" or ")}` : suggestion(name, names)}`;
}

function conformFields(value: object, schema: OpenApiSchema, path: FieldPath, refuse: Refuse): object {
  const { properties = {}, required = [] } = schema;
  const fields = new Map<string, unknown>();
  const meant = new Set<string | undefined>();
  for (const [name, field] of Object.entries(value)) {
    const own = asSchema(Object.hasOwn(properties, name) ? properties[name] : schema.additionalProperties);
    if (own) {
      if (field !== null || own.nullable) fields.set(name, conform(field, own, [...path, name], refuse));
    } else if (!schema.properties || schema["x-kubernetes-preserve-unknown-fields"]) {
      fields.set(name, field);
    } else if (/^[\w.-]{1,63}$/.test(name)) {
      refuse([...path, name], unknownField(name, properties));
      meant.add(nearest(name, Object.keys(properties)));
    } else {
      // Such as `{password:hunter2}`, where the value became part of the key.
      refuse(path, "has a key that is no field's name; is the space after a colon missing?", [...path, name]);
    }
  }
  for (const [name, own] of Object.entries(properties)) {
    const fallback = asSchema(own)?.default;
    if (fields.has(name)) continue;
    if (fallback !== undefined) fields.set(name, fallback);
    else if (required.includes(name) && !meant.has(name)) refuse([...path, name], "is required");
  }
  return Object.fromEntries(fields);
}

/** Checks types and field names against a structural schema, drops nulls and adds defaults, as the API server does. */
export function conform(value: unknown, schema: OpenApiSchema, path: FieldPath, refuse: Refuse): unknown {
  if (value === null && schema.nullable) return value;
  const flaw = typeof schema.type === "string" && mismatch(value, schema.type);
  if (flaw) refuse(path, flaw);
  else if (isRecord(value)) return conformFields(value, schema, path, refuse);
  else if (Array.isArray(value)) {
    return value.map((item, index) => conform(item, asSchema(schema.items) ?? {}, [...path, index], refuse));
  }
  return value;
}
