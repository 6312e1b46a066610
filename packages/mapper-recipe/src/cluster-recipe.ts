import { entryNameSchema, uniqueList, withRule, z } from "@svcbind/mapper-sdk";
import { MAPPING_API_VERSION, type KindDefinition } from "@svcbind/mapper-sdk/internal";

export const MAX_STEPS = 16;
export const MAX_PARAMETERS = 32;
export const MAX_PARAMETER_LENGTH = 4096;
/** Kinds beside Secrets. The admission policy has one check for each. */
export const MAX_KINDS_READ = 20;
const MAX_OMITTED = 64;
const MAX_PRESETS = 32;

const description = z.string().max(1024).optional();
const group = z.string().max(253);

const parameter = z.object({
  name: z
    .string()
    .max(63)
    .regex(/^[a-zA-Z][a-zA-Z0-9]*$/, "a parameter's name is a letter, then letters and digits")
    .describe("A JSONPath step reads it as .parameters.NAME."),
  description: description.describe("What it means, and what happens without it."),
  default: z
    .string()
    .max(MAX_PARAMETER_LENGTH)
    .optional()
    .describe("The value for a Recipe that gives none."),
  required: z.boolean().optional().describe("Whether every Recipe must give a value."),
});

const step = z.object({
  kind: z.string().min(1).max(63).describe("The mapper's kind, such as JSONPath or GoV1Template."),
  apiVersion: z
    .string()
    .min(1)
    .max(317)
    .optional()
    .describe("Needed only where two mappers have the same kind."),
  spec: z.looseObject({}).optional().describe("That mapper's spec, without service."),
});

const entryNames = z.array(entryNameSchema).max(MAX_OMITTED).optional();

export const recipeSchema = z.object({
  description: description.describe("One line for svcbind recipes."),
  service: z
    .object({
      group: group.default("").describe("The API group, with no version. It is empty for the core group."),
      kind: z.string().min(1).max(63).describe("The kind, in its exact letter case."),
      resource: z
        .string()
        .min(1)
        .max(63)
        .optional()
        .describe("The kind's plural, if it is an irregular one."),
    })
    .describe("The kind of service that the recipe binds."),
  onlyByName: z
    .boolean()
    .optional()
    .describe("Whether it serves only the Recipes that name it in spec.recipe."),
  parameters: uniqueList(parameter, "name", MAX_PARAMETERS).optional().describe("What a Recipe may set."),
  steps: z.array(step).min(1).max(MAX_STEPS).describe("The mappers to run, each fed by the one before."),
  model: z
    .boolean()
    .optional()
    .describe(
      "Whether the steps state only facts, from which the type's model makes URLs and all other entries.",
    ),
  testedWith: z
    .string()
    .max(63)
    .optional()
    .describe("The operator's version that the recipe was run against."),
  omit: entryNames.describe("Entries that only pass between steps, and are left out of the output."),
  omitIfEmpty: entryNames.describe("Entries that are left out of the output if they are empty."),
  reads: z
    .array(
      z.object({
        apiGroup: group.describe("The API group."),
        resource: z.string().min(1).max(63).describe("The plural."),
      }),
    )
    .max(MAX_KINDS_READ)
    .optional()
    .describe(
      "The kinds that a vendor's mapper reads of its own accord. Authors of Recipes need the right to get them.",
    ),
});

const templates = z.record(z.string(), z.string().max(MAX_PARAMETER_LENGTH)).optional();

export const frameworkSchema = z.string().min(1).max(63);

export const presetSchema = z.object({
  description: recipeSchema.shape.description,
  for: frameworkSchema.describe(
    "The framework that the presets are for. It stands in place of service and steps.",
  ),
  presets: z
    .array(
      z.object({
        types: z
          .array(z.string().max(63))
          .min(1)
          .max(MAX_PRESETS)
          .describe("The types of service that it serves."),
        variables: templates.describe("Go templates for the variables, by name. An empty result gives none."),
        files: templates.describe("Likewise for entries that are only files."),
      }),
    )
    .min(1)
    .max(MAX_PRESETS)
    .describe("What the framework reads. These add to the built-in presets, and override them."),
});

const eitherSchema = withRule(recipeSchema.extend(presetSchema.shape).partial(), {
  cel: "has(self.presets) == has(self.__for__) && has(self.presets) != has(self.service) && has(self.service) == has(self.steps)",
  holds: (spec) =>
    spec.presets ? !!spec.for && !spec.service && !spec.steps : !spec.for && !!spec.service && !!spec.steps,
  message: "set either service and steps, or for and presets",
});

export type PresetSpec = z.output<typeof presetSchema>;
export type RecipeSpec = z.output<typeof recipeSchema>;
export type RecipeStep = RecipeSpec["steps"][number];

export const clusterRecipeKind: KindDefinition = {
  apiVersion: MAPPING_API_VERSION,
  kind: "ClusterRecipe",
  plural: "clusterrecipes",
  namespaced: false,
  description:
    "ClusterRecipe says, once for all namespaces, how to make a binding from one kind of service, or for one framework.",
  spec: eitherSchema,
  columns: [
    { name: "Service Group", type: "string", jsonPath: ".spec.service.group" },
    { name: "Service Kind", type: "string", jsonPath: ".spec.service.kind" },
    { name: "For", type: "string", jsonPath: ".spec.for" },
    { name: "Description", type: "string", jsonPath: ".spec.description", priority: 1 },
  ],
};
