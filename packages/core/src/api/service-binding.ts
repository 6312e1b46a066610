import { bindingStatusSchema } from "@svcbind/conventions";
import {
  labelSelectorSchema,
  MESSAGE_COLUMN,
  READY_COLUMNS,
  type KindDefinition,
  type PrinterColumn,
  type TypeRef,
} from "@svcbind/kube";
import * as z from "zod";

// These are the specification's schemas. Rules that it leaves out are checked in code and reported in the status.
const workload = z
  .object({
    apiVersion: z.string().describe("The workload's group and version, such as apps/v1."),
    kind: z.string().describe("The workload's kind, such as Deployment."),
    name: z.string().optional().describe("One workload in this namespace. Set this or selector."),
    selector: labelSelectorSchema.optional().describe("Workloads by their own labels. Set this or name."),
    containers: z.array(z.string()).optional().describe("The containers to bind. Default: all of them."),
  })
  .describe("What receives the binding.");

const sharedFields = {
  name: z.string().optional().describe("The directory under $SERVICE_BINDING_ROOT. Default: metadata.name."),
  type: z.string().optional().describe("Overrides the type entry."),
  provider: z.string().optional().describe("Overrides the provider entry."),
  service: z
    .object({
      apiVersion: z.string().describe("The service's group and version."),
      kind: z.string().describe("The service's kind."),
      name: z.string().describe("The service's name, in this namespace."),
    })
    .describe("A resource with status.binding.name, or a v1 Secret."),
  env: z
    .array(
      z.object({
        name: z.string().describe("The variable's name."),
        key: z.string().describe("The entry of the binding Secret."),
      }),
    )
    .optional()
    .describe("Entries to expose as environment variables too."),
};

export const bindingSpecSchema = z.object({ ...sharedFields, workload });

export const legacySpecSchema = z.object({
  ...sharedFields,
  application: workload,
  // The API server would drop an undeclared field, and the application would start without its entries.
  mappings: z
    .array(
      z.object({
        name: z.string().describe("The entry's name."),
        value: z.string().describe("A Go template."),
      }),
    )
    .optional()
    .describe("Refused. Move these to a GoV1Template, and name that as the service."),
});

export type BindingSpec = z.output<typeof bindingSpecSchema>;

const columns = (workloadField: string): PrinterColumn[] => [
  ...READY_COLUMNS,
  { name: "Secret", type: "string", jsonPath: ".status.binding.name" },
  { name: "Service", type: "string", jsonPath: ".spec.service.name", priority: 1 },
  { name: "Workload", type: "string", jsonPath: `.spec.${workloadField}.name`, priority: 1 },
  MESSAGE_COLUMN,
];

export const serviceBindingKind: KindDefinition = {
  apiVersion: "servicebinding.io/v1",
  otherVersions: ["v1beta1", "v1alpha3"],
  kind: "ServiceBinding",
  plural: "servicebindings",
  namespaced: true,
  description: "Mounts a service's binding Secret in a workload.",
  spec: bindingSpecSchema,
  status: bindingStatusSchema,
  columns: columns("workload"),
};

export const legacyBindingKind: KindDefinition = {
  apiVersion: "service.binding/v1alpha2",
  kind: "ServiceBinding",
  // With the usual names, kubectl would pick this kind in place of the real one.
  plural: "legacyservicebindings",
  singular: "legacyservicebinding",
  namespaced: true,
  description: "A ServiceBinding as drafts of the specification wrote it. Prefer servicebinding.io/v1.",
  spec: legacySpecSchema,
  status: bindingStatusSchema,
  columns: columns("application"),
};

export const BINDING_KINDS: readonly KindDefinition[] = [serviceBindingKind, legacyBindingKind];

export function bindingKindOf({ apiVersion }: TypeRef): KindDefinition {
  return apiVersion === legacyBindingKind.apiVersion ? legacyBindingKind : serviceBindingKind;
}
