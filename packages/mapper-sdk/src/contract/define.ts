import { MAPPER_CATEGORY, UP_TO_DATE } from "@svcbind/conventions";
import { guessPlural, MESSAGE_COLUMN, READY_COLUMNS } from "@svcbind/kube";
import type { KindDefinition, PrinterColumn } from "@svcbind/kube";
import type * as z from "zod";
import { LIMITS } from "./limits.js";
import type { Forwarder, GeneratorMapper, ImportMapper, SecretMapper, ServiceMapper } from "./mapper.js";
import type {
  ForwarderOptions,
  GeneratorOptions,
  ImportOptions,
  MapperIdentity,
  MapperOptions,
  OutputOptions,
} from "./options.js";
import {
  forwarderStatusSchema,
  importStatusSchema,
  inheritSchema,
  mapperStatusSchema,
  serviceSchema,
} from "./schemas.js";

function define(
  identity: MapperIdentity,
  spec: z.ZodType,
  status: z.ZodType,
): Omit<Forwarder, "role" | "choose"> {
  const {
    apiVersion,
    kind,
    name = kind.toLowerCase(),
    plural = guessPlural(kind),
    shortNames = [],
  } = identity;
  if (!/^[a-z0-9-]+(\.[a-z0-9-]+)+\/[a-z][a-z0-9]*$/.test(apiVersion)) {
    throw new TypeError(`${kind}: apiVersion must be a domain and a version, such as mapping.example.com/v1`);
  }
  const { otherKinds = [], deadlineSeconds = LIMITS.defaultDeadlineSeconds } = identity;
  if (!(deadlineSeconds >= 1 && deadlineSeconds <= LIMITS.deadlineSeconds)) {
    throw new TypeError(`${kind}: deadlineSeconds must be from 1 to ${LIMITS.deadlineSeconds}`);
  }
  const definition: KindDefinition = {
    apiVersion,
    kind,
    plural,
    shortNames,
    namespaced: true,
    categories: [MAPPER_CATEGORY],
    labels: { "servicebinding.io/provisioned-service": "true" },
    description: identity.description ?? `${kind} maps a service to a binding Secret.`,
    spec,
    status,
    columns: [
      ...READY_COLUMNS,
      { name: "Secret", type: "string", jsonPath: ".status.binding.name" },
      ...(identity.columns ?? []),
      {
        name: "Up To Date",
        type: "string",
        jsonPath: `.status.conditions[?(@.type=="${UP_TO_DATE}")].status`,
        priority: 1,
      },
      MESSAGE_COLUMN,
    ],
  };
  const alsoReads = identity.alsoReads ?? [];
  return { name, definition, alsoReads, otherKinds, deadlineSeconds };
}

const SERVICE_COLUMNS: PrinterColumn[] = [
  { name: "Service Kind", type: "string", jsonPath: ".spec.service.kind" },
  { name: "Service", type: "string", jsonPath: ".spec.service.name" },
];

function withOwnFields(
  common: z.ZodObject,
  { kind, status }: { kind: string; status?: z.ZodObject },
): z.ZodObject {
  if (!status) return common;
  const taken = Object.keys(status.shape).find((field) => field in mapperStatusSchema.shape);
  if (taken) throw new TypeError(`${kind}: every mapper already has status.${taken}`);
  return common.extend(status.shape);
}

function writing<Status extends z.ZodObject>(
  options: OutputOptions<Status>,
): Pick<SecretMapper, "references" | "durableMemo"> {
  return { references: options.references ?? [], durableMemo: options.durableMemo ?? false };
}

const generatorStatusSchema = mapperStatusSchema.omit({ inheritedFrom: true });

/** Defines a mapper that writes a binding Secret. The SDK owns its watches, its Secret and its status. */
export function defineMapper<Schema extends z.ZodObject, Status extends z.ZodObject = z.ZodObject>(
  options: MapperOptions<Schema, Status>,
): ServiceMapper {
  const own: z.ZodObject = options.spec;
  const taken = ["service", "inherit"].find((field) => field in own.shape);
  if (taken) throw new TypeError(`${options.kind}: every mapper already has spec.${taken}`);
  const spec = own
    .safeExtend({ service: serviceSchema, inherit: inheritSchema(options.inheritByDefault ?? true) })
    .meta({ ...own.meta() });
  const columns = [...SERVICE_COLUMNS, ...(options.columns ?? [])];
  return {
    role: "service",
    ...define({ ...options, columns }, spec, withOwnFields(mapperStatusSchema, options)),
    ...writing(options),
    bindingOptional: options.bindingOptional ?? false,
    runsSteps: options.runsSteps ?? false,
    map: (context) => options.map(context as Parameters<typeof options.map>[0]),
  };
}

/** Defines a mapper that needs no service. It makes its entries itself, or fetches them. */
export function defineGenerator<Schema extends z.ZodObject, Status extends z.ZodObject = z.ZodObject>(
  options: GeneratorOptions<Schema, Status>,
): GeneratorMapper {
  return {
    role: "generator",
    ...define(options, options.spec, withOwnFields(generatorStatusSchema, options)),
    ...writing(options),
    stateful: options.stateful ?? false,
    keepsSecret: options.keepsSecret as GeneratorMapper["keepsSecret"],
    guardedEdits: options.guardedEdits,
    map: (context) => options.map(context as Parameters<typeof options.map>[0]),
  };
}

/** Defines a mapper whose entries are borrowed from another namespace, and can be withdrawn. */
export function defineImport<Schema extends z.ZodObject, Status extends z.ZodObject = z.ZodObject>(
  options: ImportOptions<Schema, Status>,
): ImportMapper {
  return {
    role: "import",
    ...define(options, options.spec, withOwnFields(importStatusSchema, options)),
    ...writing(options),
    serviceOf: options.serviceOf,
    grant: options.grant as ImportMapper["grant"],
    map: (context) => options.map(context as Parameters<typeof options.map>[0]),
  };
}

/** Defines a mapper that writes no Secret, and forwards the binding of a service that it chooses. */
export function defineForwarder<Schema extends z.ZodObject, Status extends z.ZodObject>(
  options: ForwarderOptions<Schema, Status>,
): Forwarder {
  return {
    role: "forwarder",
    ...define(options, options.spec, withOwnFields(forwarderStatusSchema, options)),
    choose: (context) => options.choose(context as Parameters<typeof options.choose>[0]),
  };
}
