import { POD_RESOURCES, type Declaration } from "@svcbind/conventions/install";
import { Document, isMap, isScalar, type Node } from "yaml";
import * as z from "zod";
import type { Controllers } from "./controllers.js";

const anyObject = z.record(z.string(), z.unknown());
const textMap = z.record(z.string(), z.string());
const namespace = z.string().regex(/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/);

const flag = (value: boolean, description: string): z.ZodType =>
  z.boolean().default(value).describe(description);
const text = (value: string, description: string): z.ZodType =>
  z.string().default(value).describe(description);

const podDefaults = {
  replicas: z.int().min(0).default(1).describe("One replica leads, and the others stand by."),
  logLevel: z.enum(["debug", "info", "warn", "error"]).default("info"),
  resources: anyObject.default(POD_RESOURCES),
  extraArgs: z
    .array(z.string())
    .default([])
    .describe("Further flags of `svcbind run`, such as --workers=32."),
  env: z.array(anyObject).default([]),
  podLabels: textMap.default({}),
  podAnnotations: textMap.default({}),
  priorityClassName: z.string().default(""),
  nodeSelector: textMap.default({}),
  tolerations: z.array(anyObject).default([]),
  affinity: anyObject.default({}),
};

const podOverrides = Object.fromEntries(
  Object.entries(podDefaults).map(([name, field]) => [name, field.unwrap().optional()]),
);

function controller({ description, enabled = false, values }: Omit<Declaration, "installation">): z.ZodType {
  return z
    .strictObject({ enabled: z.boolean().default(enabled), ...podOverrides, ...values })
    .describe(description);
}

function byName(declarations: ReadonlyMap<string, Declaration>): z.ZodRawShape {
  return Object.fromEntries([...declarations].map(([name, declaration]) => [name, controller(declaration)]));
}

function valuesSchema({ standalone, mappers }: Controllers): z.ZodType {
  return z.strictObject({
    image: z.strictObject({
      repository: text("svcbind", "Where you pushed the image that the Dockerfile builds."),
      tag: text("", "Default: the chart's appVersion."),
      digest: text("", "Such as sha256:…, in place of the tag."),
      pullPolicy: z.enum(["Always", "IfNotPresent", "Never"]).default("IfNotPresent"),
    }),
    imagePullSecrets: z.array(z.strictObject({ name: z.string() })).default([]),
    ...byName(standalone),
    mappers: z
      .strictObject(byName(mappers))
      .describe("A mapper that writes Secrets may read all Secrets in the namespaces that it serves."),
    sharedPod: controller({
      description: "Run the enabled mappers in one Pod, under one account with all their rights.",
    }),
    namespaces: z
      .array(namespace)
      .default([])
      .describe("Serve only these namespaces, with rights in these alone. Empty: all."),
    policies: z.strictObject({
      enabled: flag(true, "Without them, whoever may create a mapper can read any Secret in its namespace."),
    }),
    crds: z.strictObject({
      install: flag(true, "Turn off if another release, or something else, manages the CRDs."),
    }),
    metrics: z.strictObject({
      enabled: flag(true, "Serve Prometheus metrics on port 8080."),
      podMonitor: z.strictObject({
        enabled: flag(false, "Needs the Prometheus Operator."),
        labels: textMap.default({}),
      }),
      alerts: z.strictObject({
        enabled: flag(
          false,
          "Add a PrometheusRule with alerts on broken chains. Needs the Prometheus Operator.",
        ),
        labels: textMap.default({}),
        docsUrl: text("docs", "Where your people read the folder docs/. Each alert links to its fix there."),
      }),
    }),
    defaults: z
      .strictObject(podDefaults)
      .describe("For every Pod. Any of these under core, webhook, sharedPod or a mapper replaces it there."),
    fullnameOverride: text(
      "",
      "What every name starts with. Default: the release's name, with svcbind in it.",
    ),
    // Helm gives this to every subchart.
    global: anyObject.optional(),
  });
}

type Schema = z.core.JSONSchema.BaseSchema;

const fieldsOf = (schema: Schema): Record<string, Schema> =>
  (schema.properties ?? {}) as Record<string, Schema>;

function defaultsOf(schema: Schema): unknown {
  if (!schema.properties) return schema.default;
  const fields = Object.entries(fieldsOf(schema)).map(([name, field]) => [name, defaultsOf(field)]);
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
}

function addComments(node: Node | null, schema: Schema | undefined, isTop = false): void {
  if (!isMap(node) || !schema) return;
  for (const [index, { key, value }] of node.items.entries()) {
    if (!isScalar(key)) continue;
    const field = fieldsOf(schema)[String(key.value)];
    key.commentBefore = field?.description && ` ${field.description}`;
    key.spaceBefore = isTop && index > 0;
    addComments(value as Node, field);
  }
}

/** The chart's values.yaml and values.schema.json. */
export function chartValues(controllers: Controllers): { yaml: string; schema: string } {
  const schema = z.toJSONSchema(valuesSchema(controllers), { target: "draft-7", io: "input" });
  const document = new Document(defaultsOf(schema), { aliasDuplicateObjects: false });
  addComments(document.contents, schema, true);
  return { yaml: document.toString(), schema: `${JSON.stringify(schema, null, 2)}\n` };
}
