import { limits } from "@svcbind/jsonpath";
import { entryNameSchema, typeFields, uniqueList, withRule, z } from "@svcbind/mapper-sdk";
import { labelSelectorSchema } from "@svcbind/mapper-sdk/internal";

// The admission policy has one check for each index, so it must grow with this.
const MAX_SOURCES = 16;
const MAX_MAPPINGS = 256;
const MAX_VARIABLES = 128;
const MAX_OPTIONS = 16;

const id = z.string().min(1).max(63);
const template = z.string().min(1).max(limits.length);
const text = z.string().min(1).max(253);
const variableName = id.regex(
  /^[a-zA-Z][a-zA-Z0-9]*$/,
  "a variable's name is a letter, then letters and digits",
);

/** Adds the rule that exactly one of the fields is set. */
function oneOf<Schema extends z.ZodObject>(schema: Schema, ...fields: string[]): Schema {
  return withRule(schema, {
    cel: `${fields.map((field) => `(has(self.${field}) ? 1 : 0)`).join(" + ")} == 1`,
    holds: (value) => fields.filter((field) => value[field] !== undefined).length === 1,
    message: `set exactly one of ${fields.slice(0, -1).join(", ")} and ${fields.at(-1)}`,
  });
}

const guard = z.object({
  when: template
    .optional()
    .describe(
      "A condition on the service, such as .spec.tls || .spec.port == 443. If it fails, this is skipped.",
    ),
  unless: template.optional().describe("A condition on the service. If it holds, this is skipped."),
});

const source = oneOf(
  z
    .object({
      id: id.describe("What mappings call this source."),
      ...typeFields,
      apiVersion: typeFields.apiVersion
        .default("v1")
        .describe("The API version, such as v1 or postgresql.cnpg.io/v1."),
      kind: typeFields.kind.default("Secret").describe("The kind, in its exact letter case."),
      name: template
        .optional()
        .describe(
          "The object's name, as a JSONPath template over the service, such as {.status.secretName} or {.metadata.name}-app.",
        ),
      source: id
        .optional()
        .describe("The id of an earlier source, which name reads in place of the service."),
      namespace: template
        .optional()
        .describe(
          "The namespace that a reference states, as a template like name. If it is another, the object is refused, and no namesake is read.",
        ),
      advice: template
        .optional()
        .describe("What a message advises if the object cannot be had, as a template over the service."),
      inherit: z
        .boolean()
        .optional()
        .describe("Whether all entries of this object pass to the output. Mappings override them."),
      selector: labelSelectorSchema
        .optional()
        .describe("In place of name: reads all objects with these labels, as a list in .items."),
      optional: z
        .boolean()
        .optional()
        .describe("Whether the object may be absent, or its name may not resolve."),
      ...guard.shape,
    })
    .meta({
      // The policy on JSONPath resources must see the kind, so only a recipe's step may leave it out.
      required: ["id", "apiVersion", "kind"],
    }),
  "name",
  "selector",
);

const edit = oneOf(
  z.object({
    convert: z
      .enum(["lower", "upper", "trim", "dnsName", "objectName", "dottedName", "serviceName"])
      .optional()
      .describe(
        "Changes the letter case, removes white space at both ends, or makes the text fit as a name.",
      ),
    replace: text.optional().describe("Text to replace, wherever it stands."),
    with: z.string().max(253).optional().describe("What takes the place of replace. Default: nothing."),
    withPath: template.optional().describe("In place of with: a JSONPath over the service."),
    before: text.optional().describe("Keeps what stands before this text. Without it there is no value."),
    after: text.optional().describe("Keeps what stands after this text. Without it there is no value."),
    afterLast: text.optional().describe("Like after, for the last place where the text stands."),
    lookup: z
      .record(z.string(), z.string().max(253))
      .optional()
      .describe("A table of what each text becomes. For any other text there is no value."),
    tlsModeFor: template
      .optional()
      .describe(
        "The path of a host. A PEM certificate becomes require if it covers that host, and else verify-ca.",
      ),
  }),
  "convert",
  "replace",
  "before",
  "after",
  "afterLast",
  "lookup",
  "tlsModeFor",
);
const transform = z.array(edit).max(MAX_OPTIONS).optional();

const choice = z.object({
  from: template.optional().describe("The path of a list or a map, whose items are the choices."),
  inner: template
    .optional()
    .describe(
      "The path of a list or a map in each item. Its items are then the choices, each with its .parent.",
    ),
  by: template
    .optional()
    .describe(
      "The path or template of an item's name. Default: a map's key, an object's .name, or a plain item itself.",
    ),
  transform: transform.describe("Edits to each name. An item that is left with no name is no choice."),
  where: z.array(template).max(MAX_OPTIONS).optional().describe("Conditions that an item must meet."),
  prefer: z
    .array(template)
    .max(MAX_OPTIONS)
    .optional()
    .describe("Conditions that narrow several choices, in turn. One that no item meets is passed over."),
  fallbacks: z
    .array(template)
    .max(MAX_OPTIONS)
    .optional()
    .describe("Further names, as templates over the service. The first is chosen if no item is."),
  parameter: id.optional().describe("In a recipe, the parameter by which a user names the choice."),
  optional: z.boolean().optional().describe("Whether several choices give no value, rather than failing."),
  doubt: template.optional().describe("What a message gives as the cause if there are several choices."),
  item: variableName.optional().describe("A further variable, which gets the chosen item whole."),
});

const format = z.enum(["yaml", "ini", "env", "conf", "flags", "url"]);
const standIn = z
  .string()
  .max(limits.length)
  .optional()
  .describe("What stands in for a missing or empty value, as a JSONPath template over the service.");

const anyVariable = oneOf(
  z.object({
    name: variableName
      .optional()
      .describe(
        "Paths read it as $NAME or .variables.NAME. If names repeat, the first value counts. Only fail needs none.",
      ),
    source: id.optional().describe("The id of the source to read. By default, the service is read."),
    path: template.optional().describe("A JSONPath. One without braces may give a list or an object."),
    key: template
      .optional()
      .describe(
        "The key of an entry, as in a mapping. What comes from a Secret never makes a name, key or message.",
      ),
    value: z.string().optional().describe("A constant."),
    choose: choice.optional().describe("Chooses one item of a list or a map, and gives its name."),
    fail: template.optional().describe("Fails the mapper with this message, a template over the service."),
    field: template
      .optional()
      .describe("Takes the field of this name, a template over the service, from the map that was read."),
    transform: transform.describe("Edits to the text, in turn."),
    parse: format.optional().describe("Reads the text in this format, and gives its fields."),
    default: standIn,
    ...guard.shape,
  }),
  "path",
  "key",
  "value",
  "choose",
  "fail",
);

const variable = withRule(anyVariable, {
  cel: "has(self.name) || has(self.fail)",
  holds: ({ name, fail }) => name !== undefined || fail !== undefined,
  message: "set name",
});

const mapping = oneOf(
  z.object({
    name: entryNameSchema,
    source: id.optional().describe("The id of the source to read. By default, the service is read."),
    path: template
      .optional()
      .describe(
        "A JSONPath, such as .status.host or {.status.host}:{.status.port}. It never sees a Secret's data.",
      ),
    key: template
      .optional()
      .describe("The key of a Secret or ConfigMap entry, as a JSONPath template over the service."),
    value: z.string().optional().describe("A constant."),
    transform: transform.describe("Edits to the text of path or key, in turn."),
    default: standIn,
    optional: z
      .boolean()
      .optional()
      .describe("Whether a missing value leaves the entry out, rather than failing."),
    ...guard.shape,
  }),
  "path",
  "key",
  "value",
);

export const specSchema = z.object({
  variables: z
    .array(variable)
    .max(MAX_VARIABLES)
    .optional()
    .describe("Values that are worked out first, in order, for use in names, keys, paths and conditions."),
  sources: uniqueList(source, "id", MAX_SOURCES)
    .optional()
    .describe("Further objects to read, in this namespace."),
  mappings: uniqueList(mapping, "name", MAX_MAPPINGS).optional().describe("The entries to add or override."),
});

export type Guard = z.output<typeof guard>;
export type Source = z.output<typeof source>;
export type Edit = z.output<typeof edit>;
export type Format = z.output<typeof format>;
export type Choice = z.output<typeof choice>;
export type Variable = z.output<typeof variable>;
export type Mapping = z.output<typeof mapping>;
