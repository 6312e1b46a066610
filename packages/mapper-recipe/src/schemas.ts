import { withRule, z } from "@svcbind/mapper-sdk";
import { frameworkSchema, MAX_PARAMETER_LENGTH, MAX_PARAMETERS } from "./cluster-recipe.js";

export const specSchema = z.object({
  recipe: z
    .string()
    .min(1)
    .max(253)
    .optional()
    .describe(
      "The name of a ClusterRecipe or a built-in recipe. By default, the service's group and kind choose.",
    ),
  parameters: withRule(z.record(z.string(), z.string().max(MAX_PARAMETER_LENGTH)), {
    cel: `size(self) <= ${MAX_PARAMETERS}`,
    holds: (parameters) => Object.keys(parameters).length <= MAX_PARAMETERS,
    message: `a Recipe has at most ${MAX_PARAMETERS} parameters`,
  })
    .optional()
    .describe("Values for the recipe's parameters, such as user and database."),
  directory: z
    .string()
    .max(1024)
    .regex(/^(\/[^/]+)+\/?$/, "a directory is an absolute path, such as /bindings/orders")
    .optional()
    .describe(
      "Where the binding is mounted. With it, URLs name the authority's file, and so verify the server.",
    ),
  for: frameworkSchema.optional().describe("A framework, such as django, whose variables are added."),
});

export const statusSchema = z
  .object({
    recipe: z.string().describe("The recipe that made the output."),
    type: z.string().describe("The type of service, if it has a model."),
    account: z.string().describe("The account. It is absent if only a Secret names it."),
    database: z.string().describe("The database. It is absent if only a Secret names it."),
    administrator: z.boolean().describe("Whether the account is known to be an administrator's."),
    choices: z.record(z.string(), z.string()).describe("What the recipe chose, and keeps, as parameters."),
    variables: z.array(z.string()).describe("The entries that are the framework's variables, sorted."),
    tls: z.string().describe("What the URLs ask for: disable, require, verify-ca or verify-full."),
    needsDirectory: z.boolean().describe("The URLs could verify the server, if spec.directory were set."),
  })
  .partial();

export type RecipeStatus = z.output<typeof statusSchema>;
