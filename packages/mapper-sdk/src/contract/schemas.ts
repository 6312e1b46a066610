import { bindingStatusSchema, STALE_STATES } from "@svcbind/conventions";
import { fieldAt, isRecord, type KubeObject } from "@svcbind/kube";
import * as z from "zod";

/** The fields that name a kind, for a reference of your own. */
export const typeFields = {
  apiVersion: z.string().min(1).max(317).describe("The API version, such as v1 or postgresql.cnpg.io/v1."),
  kind: z.string().min(1).max(63).describe("The kind, in its exact letter case."),
  resource: z
    .string()
    .min(1)
    .max(63)
    .optional()
    .describe("The kind's plural. Needed only where the admission policy would guess it wrongly."),
};

export const serviceSchema = z
  .object({ ...typeFields, name: z.string().min(1).max(253).describe("The name, in this namespace.") })
  .describe("The service to map: a Provisioned Service, another mapper, or a v1 Secret.");

export const inheritSchema = (byDefault: boolean): z.ZodDefault<z.ZodBoolean> =>
  z
    .boolean()
    .default(byDefault)
    .describe(
      "Whether the output starts from the service's entries. If false, it holds only what is mapped here.",
    );

/** What Kubernetes accepts as a key of a Secret. */
export const entryNameSchema = z
  .string()
  .max(253)
  .regex(
    /^(\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*)$/,
    "an entry's name holds only letters, digits, -, _ and ., and is not . or begun with ..",
  )
  .describe("The entry's name, which becomes a file's name in the binding.");

/** A list in which no two items share the value of `key`. Items need a bounded length for that field. */
export function uniqueList<Key extends string, Item extends z.ZodType<Record<Key, string>>>(
  item: Item,
  key: Key,
  maxItems: number,
): z.ZodArray<Item> {
  return z
    .array(item)
    .max(maxItems)
    .refine(
      (items) => new Set(items.map((each) => each[key])).size === items.length,
      `each ${key} must be unique`,
    )
    .meta({ "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": [key] });
}

const linkSchema = z.object({
  apiVersion: z.string().describe("The mapper's API version."),
  kind: z.string().describe("The mapper's kind."),
  name: z.string().describe("The mapper's name."),
  namespace: z.string().optional().describe("The mapper's namespace, if it is another one."),
});

export const mapperStatusSchema = bindingStatusSchema.extend({
  entries: z.array(z.string()).optional().describe("The names of the binding Secret's entries, sorted."),
  directory: z
    .string()
    .optional()
    .describe("Where the binding must be mounted, since its entries name files there."),
  revision: z
    .string()
    .optional()
    .describe("A random token that changes when the binding Secret's data does."),
  revisionTime: z
    .string()
    .meta({ format: "date-time" })
    .optional()
    .describe("When the binding Secret's data last changed."),
  rotationTime: z
    .string()
    .meta({ format: "date-time" })
    .optional()
    .describe("When its credentials last changed. A new authority or address does not count."),
  inheritedFrom: z.string().optional().describe("The service whose entries the output last started from."),
  inputs: z
    .array(z.string())
    .optional()
    .describe("The first Secrets of this namespace that it read, by name."),
  upstream: z
    .array(linkSchema)
    .optional()
    .describe("The mappers that this one reads, or whose output it reads."),
  staleLink: linkSchema
    .extend({
      state: z
        .enum(STALE_STATES)
        .describe("Whether it is broken, paused, or was emptied because a grant ended."),
      reason: z.string().describe("The reason of its Ready condition, or Paused."),
    })
    .optional()
    .describe("The first link of the chain, up to this one, that is broken or paused."),
});

export const importStatusSchema = mapperStatusSchema.omit({ inheritedFrom: true }).extend({
  grantRecord: z
    .string()
    .optional()
    .describe("The controller's record of what has been withdrawn, should the Secret be lost."),
});

export const forwarderStatusSchema = mapperStatusSchema.omit({ inheritedFrom: true }).extend({
  variables: z
    .array(z.string())
    .optional()
    .describe("The entries that the chosen mapper means to be variables."),
});

/** The fields of a mapper's status that are its own. */
export function ownStatusOf({ status }: KubeObject): Record<string, unknown> {
  const fields = Object.entries(isRecord(status) ? status : {});
  return Object.fromEntries(fields.filter(([field]) => !(field in mapperStatusSchema.shape)));
}

/** A list of entries' names in a mapper's status. */
export function entryNamesOf(
  mapper: KubeObject,
  field: "entries" | "variables" = "entries",
): string[] | undefined {
  return mapperStatusSchema.shape.entries.safeParse(fieldAt(mapper, "status", field)).data;
}
