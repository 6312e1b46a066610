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
      "A condition on the service, such as .spec.tls or .spec.port == 443. If it fails, this is skipped.",
    ),
  unless: template.optional().describe("A condition on the service. If it holds, this is skipped."),
});

const source = oneOf(
  z.object({
    id: id.describe("What mappings call this source."),
    ...typeFields,
    name: template
      .optional()
      .describe(
        "The object's name, as a JSONPath template over the service, such as {.status.secretName} or {.metadata.name}-app.",
      ),
    source: id.optional().describe("The id of an earlier source, which name reads in place of the service."),
    selector: labelSelectorSchema
      .optional()
      .describe("In place of name: reads all objects with these labels, as a list in .items."),
    optional: z
      .boolean()
      .optional()
      .describe("Whether the object may be absent, or its name may not resolve."),
    ...guard.shape,
  }),
  "name",
  "selector",
);

const edit = oneOf(
  z.object({
    convert: z
      .enum(["lower", "upper", "dnsName"])
      .optional()
      .describe("Changes the letter case, or makes the text fit as an object's name."),
    replace: text.optional().describe("Text to replace, wherever it stands."),
    with: z.string().max(253).optional().describe("What takes the place of replace. Default: nothing."),
    before: text.optional().describe("Keeps what stands before this text. Without it there is no value."),
    after: text.optional().describe("Keeps what stands after this text. Without it there is no value."),
  }),
  "convert",
  "replace",
  "before",
  "after",
);
const transform = z.array(edit).max(MAX_OPTIONS).optional();

const choice = z.object({
  from: template.optional().describe("The path of a list or a map, whose items are the choices."),
  by: template
    .optional()
    .describe("The path of an item's name. Default: a map's key, an object's .name, or a plain item itself."),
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
  item: variableName.optional().describe("A further variable, which gets the chosen item whole."),
});

const variable = oneOf(
  z.object({
    name: variableName.describe("Paths read it as .variables.NAME. If names repeat, the first value counts."),
    source: id.optional().describe("The id of the source to read. By default, the service is read."),
    path: template.optional().describe("A JSONPath. One without braces may give a list or an object."),
    value: z.string().optional().describe("A constant."),
    choose: choice.optional().describe("Chooses one item of a list or a map, and gives its name."),
    fail: template.optional().describe("Fails the mapper with this message, a template over the service."),
    transform: transform.describe("Edits to the text, in turn."),
    ...guard.shape,
  }),
  "path",
  "value",
  "choose",
  "fail",
);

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
    default: z
      .string()
      .max(limits.length)
      .optional()
      .describe("What stands in for a missing or empty value, as a JSONPath template over the service."),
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
export type Choice = z.output<typeof choice>;
export type Variable = z.output<typeof variable>;
export type Mapping = z.output<typeof mapping>;
