import * as z from "zod";

export const conditionSchema = z.object({
  type: z.string().max(316).describe("What the condition is about, such as Ready."),
  status: z.enum(["True", "False", "Unknown"]).describe("Whether the condition holds."),
  reason: z
    .string()
    .min(1)
    .max(1024)
    .regex(/^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$/)
    .describe("The cause, as one word that programs can rely on."),
  message: z.string().max(32768).describe("The cause and the fix, for people."),
  observedGeneration: z.int().min(0).optional().describe("The metadata.generation that this describes."),
  lastTransitionTime: z.string().meta({ format: "date-time", description: "When the status last changed." }),
});

export const labelSelectorSchema = z
  .object({
    matchLabels: z.record(z.string(), z.string()).optional().describe("Labels that must have these values."),
    matchExpressions: z
      .array(
        z.object({
          key: z.string().describe("The label's key."),
          operator: z.string().describe("In, NotIn, Exists or DoesNotExist."),
          values: z.array(z.string()).optional().describe("The values for In and NotIn."),
        }),
      )
      .optional()
      .describe("Requirements that must all hold."),
  })
  .meta({ "x-kubernetes-map-type": "atomic" });
