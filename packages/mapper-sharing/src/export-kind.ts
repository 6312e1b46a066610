import { bindingStatusSchema } from "@svcbind/conventions";
import { MESSAGE_COLUMN, READY_COLUMNS, type KindDefinition } from "@svcbind/kube";
import { entryNameSchema, typeFields, z } from "@svcbind/mapper-sdk";
import { labelSelectorSchema, LIMITS, MAPPING_API_VERSION } from "@svcbind/mapper-sdk/internal";
import { validSelectorSchema } from "./valid-selector.js";

export const MAX_NAMESPACES = 2048;
export const MAX_LISTED_IMPORTERS = 100;

export const namespaceSchema = z
  .string()
  .max(63)
  .regex(/^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/, "must be one namespace's exact name, with no wildcard");

const specWith = <Selector extends z.ZodType>(selector: Selector) =>
  z.object({
    service: z
      .object({ ...typeFields, name: z.string().min(1).max(253).describe("The name, in this namespace.") })
      .describe("What is shared: a v1 Secret, a mapper, or any Provisioned Service."),
    to: z
      .object({
        namespaces: z
          .array(namespaceSchema)
          .max(MAX_NAMESPACES)
          .optional()
          .describe("Namespaces, by their exact names."),
        selector: selector
          .optional()
          .describe("Namespaces, by their labels. An empty selector matches none."),
      })
      .optional()
      .describe("Who may import it. A namespace needs to be listed or to match, not both."),
    entries: z
      .array(entryNameSchema)
      .max(LIMITS.outputEntries)
      .optional()
      .describe("The only entries to share. Default: all of them."),
  });

/** What a stored export is read by. The CRD may have admitted it before it checked selectors. */
export const exportSpecSchema = specWith(labelSelectorSchema);

export type ExportSpec = z.output<typeof exportSpecSchema>;

const importer = z.object({
  namespace: z.string().describe("The BindingImport's namespace."),
  name: z.string().describe("The BindingImport's name."),
  since: z.string().meta({ format: "date-time" }).optional().describe("Since when it has held the entries."),
});

export type Importer = z.output<typeof importer>;

export const exportKind: KindDefinition = {
  apiVersion: MAPPING_API_VERSION,
  kind: "BindingExport",
  plural: "bindingexports",
  namespaced: true,
  description: "BindingExport lets other namespaces import a service of this one.",
  spec: specWith(validSelectorSchema),
  status: bindingStatusSchema.omit({ binding: true }).extend({
    importers: z
      .array(importer)
      .optional()
      .describe(`The first ${MAX_LISTED_IMPORTERS} imports that hold its entries.`),
    importerCount: z.int().optional().describe("How many imports hold its entries."),
  }),
  columns: [
    ...READY_COLUMNS,
    { name: "Service Kind", type: "string", jsonPath: ".spec.service.kind" },
    { name: "Service", type: "string", jsonPath: ".spec.service.name" },
    { name: "Importers", type: "integer", jsonPath: ".status.importerCount" },
    MESSAGE_COLUMN,
  ],
};
