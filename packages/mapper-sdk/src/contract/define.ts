import { UP_TO_DATE } from "@svcbind/conventions";
import { guessPlural, MESSAGE_COLUMN, READY_COLUMNS } from "@svcbind/kube";
import type { KindDefinition, PrinterColumn } from "@svcbind/kube";
import type * as z from "zod";
import type { Entries } from "./entries.js";
import { LIMITS } from "./limits.js";
import type { DefinedMapper, Forwarder, ForwarderOptions, GeneratorOptions, MapContext } from "./mapper.js";
import type { Mapped, MapperIdentity, ServiceMapperOptions, SecretMapper } from "./mapper.js";
import { MAPPER_CATEGORY } from "../runtime/output/provenance.js";
import type { GrantInput } from "./context.js";
import { forwarderStatusSchema, inheritSchema, mapperStatusSchema, serviceSchema } from "./schemas.js";

function define(identity: MapperIdentity, spec: z.ZodType, status: z.ZodType): DefinedMapper {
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
  const { otherKinds = [], deadlineSeconds = LIMITS.defaultDeadlineSeconds, serviceOf } = identity;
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
  return { name, definition, alsoReads, otherKinds, deadlineSeconds, ...(serviceOf && { serviceOf }) };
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

function writingFields<Schema extends z.ZodObject, Status extends z.ZodObject>(
  options: ServiceMapperOptions<Schema, Status> | GeneratorOptions<Schema, Status>,
): Pick<SecretMapper, "role" | "references" | "stateful" | "durableMemo" | "keepsSecret" | "map"> {
  const { references = [], stateful = false, durableMemo = false, keepsSecret } = options;
  return {
    role: "map",
    references,
    stateful,
    durableMemo,
    ...(keepsSecret && { keepsSecret: (spec) => keepsSecret(spec as z.output<Schema>) }),
    map: (input) => {
      const result = options.map(input as MapContext<z.output<Schema>, z.output<Status>>);
      return result instanceof Promise ? result.then(asMapped) : asMapped(result);
    },
  };
}

const asMapped = (result: Mapped | Entries): Mapped =>
  Symbol.iterator in result ? new Map(result as Entries) : result;

/** Defines a mapper that writes a binding Secret. The SDK owns its watches, its Secret and its status. */
export function defineMapper<Schema extends z.ZodObject, Status extends z.ZodObject = z.ZodObject>(
  options: ServiceMapperOptions<Schema, Status>,
): SecretMapper {
  const own: z.ZodObject = options.spec;
  const taken = ["service", "inherit"].find((field) => field in own.shape);
  if (taken) throw new TypeError(`${options.kind}: every mapper already has spec.${taken}`);
  const spec = own
    .safeExtend({ service: serviceSchema, inherit: inheritSchema(options.inheritByDefault ?? true) })
    .meta({ ...own.meta() });
  return {
    ...define(
      { ...options, columns: [...SERVICE_COLUMNS, ...(options.columns ?? [])] },
      spec,
      withOwnFields(mapperStatusSchema, options),
    ),
    ...writingFields(options),
    bindingOptional: options.bindingOptional ?? false,
    runsSteps: options.runsSteps ?? false,
  };
}

/** Defines a mapper that needs no service. It makes its entries itself, or fetches them. */
export function defineGenerator<Schema extends z.ZodObject, Status extends z.ZodObject = z.ZodObject>(
  options: GeneratorOptions<Schema, Status>,
): SecretMapper {
  const { grant } = options;
  return {
    ...define(
      options,
      options.spec,
      withOwnFields(mapperStatusSchema.omit({ inheritedFrom: true }), options),
    ),
    ...writingFields(options),
    bindingOptional: false,
    isGenerator: true,
    ...(grant && { grant: (input) => grant(input as GrantInput<z.output<Schema>>) }),
  };
}

/** Defines a mapper that writes no Secret, and forwards the binding of a service that it chooses. */
export function defineForwarder<Schema extends z.ZodObject, Status extends z.ZodObject>(
  options: ForwarderOptions<Schema, Status>,
): Forwarder {
  const status = withOwnFields(forwarderStatusSchema, options);
  return {
    ...define(options, options.spec, status),
    role: "forward",
    choose: (input) => options.choose(input as Parameters<typeof options.choose>[0]),
  };
}
