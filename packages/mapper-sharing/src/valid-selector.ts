import { withRule, z } from "@svcbind/mapper-sdk";

const NAME = "[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?";
const KEY = new RegExp(`^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?[/])?${NAME}$`);
const MOST_TERMS = 64;
const MOST_VALUES = 1024;

const NOT_A_KEY = "is not a label key";
const value = z
  .string()
  .max(63)
  .regex(new RegExp(`^(${NAME})?$`), "is not a label value");

const matchLabels = withRule(z.record(z.string(), value).meta({ maxProperties: MOST_TERMS }), {
  cel: `self.all(key, key.matches('${KEY.source}'))`,
  holds: (labels) => Object.keys(labels).every((key) => KEY.test(key)),
  message: `has a key that ${NOT_A_KEY}`,
});

const requirement = withRule(
  z.object({
    key: z.string().max(317).regex(KEY, NOT_A_KEY).describe("The label's key."),
    operator: z.enum(["In", "NotIn", "Exists", "DoesNotExist"]).describe("How the label is tested."),
    values: z.array(value).max(MOST_VALUES).optional().describe("The values for In and NotIn."),
  }),
  {
    cel: "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)",
    holds: ({ operator, values = [] }) => ["In", "NotIn"].includes(operator) === values.length > 0,
    message: "In and NotIn need values, and the other operators take none",
  },
);

/** A label selector that the API server checks as it would one of its own. */
export const validSelectorSchema = z
  .object({
    matchLabels: matchLabels.optional().describe("Labels that must have these values."),
    matchExpressions: z
      .array(requirement)
      .max(MOST_TERMS)
      .optional()
      .describe("Requirements that must all hold."),
  })
  .meta({ "x-kubernetes-map-type": "atomic" });
