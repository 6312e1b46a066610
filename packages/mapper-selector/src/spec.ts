import { typeFields, withRule, z } from "@svcbind/mapper-sdk";
import { labelSelectorSchema } from "@svcbind/mapper-sdk/internal";

const selector = withRule(
  labelSelectorSchema.meta({
    ...labelSelectorSchema.meta(),
    description: "The labels that the service has. It must not be empty.",
  }),
  {
    cel: "(has(self.matchLabels) && size(self.matchLabels) > 0) || (has(self.matchExpressions) && size(self.matchExpressions) > 0)",
    holds: ({ matchLabels = {}, matchExpressions = [] }) =>
      Object.keys(matchLabels).length + matchExpressions.length > 0,
    message: "an empty selector would match every service; set matchLabels or matchExpressions",
  },
);

export const specSchema = z.object({
  service: z.object({ ...typeFields, selector }).describe("The services to choose from, in this namespace."),
  choose: z
    .enum(["Oldest", "Newest", "Only"])
    .default("Oldest")
    .describe("Which of several matches to take. With Only, several matches are an error."),
});

export const statusSchema = z.object({
  service: z
    .object({
      apiVersion: z.string().describe("The service's API version."),
      kind: z.string().describe("The service's kind."),
      name: z.string().describe("The service's name."),
    })
    .optional()
    .describe("The chosen service. Absent when there is no choice."),
  matches: z.int().min(0).optional().describe("How many services the selector matches."),
});

export type Spec = z.output<typeof specSchema>;
