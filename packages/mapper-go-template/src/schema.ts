import { entryNameSchema, uniqueList, withRule, z } from "@svcbind/mapper-sdk";

const MOST_MAPPINGS = 256;

const mapping = withRule(
  z.object({
    name: entryNameSchema,
    value: z.string().optional().describe("The template that gives the entry's value."),
    template: z.string().optional().describe("Accepted in place of value."),
  }),
  {
    cel: "has(self.value) != has(self.template)",
    holds: ({ value, template }) => (value === undefined) !== (template === undefined),
    message: "set exactly one of value and template",
  },
);

export const templateSpec = z.object({
  mappings: uniqueList(mapping, "name", MOST_MAPPINGS).describe(
    "The entries to add or override. Each template sees the service's entries, and no other mapping.",
  ),
});
