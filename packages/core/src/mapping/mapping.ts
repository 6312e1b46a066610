import { compileQuery, JsonPathError, parseFixedPath, type Query } from "@svcbind/jsonpath";
import { NotReady } from "@svcbind/kube";
import * as z from "zod";
import type { MappingTemplate } from "../api/workload-mapping.js";
import { CORE_LIMITS, enforceLimit } from "../limits.js";

const fields = z.array(z.string()).min(1).max(CORE_LIMITS.pathDepth);

/** Bound workloads store this, so its form is part of the record's format. */
export const mappingSchema = z.object({
  /** Absent where the workload has a bare PodSpec. */
  annotations: fields.optional(),
  containers: z.array(
    z.object({
      path: z.string(),
      name: fields.optional(),
      env: fields,
      volumeMounts: fields,
    }),
  ),
  volumes: fields,
});

/** Where one version of a kind keeps the parts of a pod template. Fixed paths are lists of fields. */
export type Mapping = z.output<typeof mappingSchema>;

const MAX_CACHED_QUERIES = 500;
const queries = new Map<string, Query>();

export function containerQuery(path: string): Query {
  let query = queries.get(path);
  if (!query) {
    if (queries.size >= MAX_CACHED_QUERIES) queries.clear();
    queries.set(path, (query = compileQuery(path)));
  }
  return query;
}

/** Runs `work`, and reports a refused path as `InvalidMapping`. */
export function checkingPath<T>(where: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof JsonPathError) throw new NotReady("InvalidMapping", `${where}: ${error.message}`);
    throw error;
  }
}

/** The mapping for a PodSpec at these fields. */
export function podSpecMapping(podSpec: readonly string[], annotations: string[] | undefined): Mapping {
  const prefix = podSpec.map((field) => `.${field.replaceAll(/[^\w-]/gu, "\\$&")}`).join("");
  return {
    ...(annotations && { annotations }),
    containers: ["containers", "initContainers"].map((list) => ({
      path: `${prefix}.${list}[*]`,
      name: ["name"],
      env: ["env"],
      volumeMounts: ["volumeMounts"],
    })),
    volumes: [...podSpec, "volumes"],
  };
}

/** The mapping for a pod template at these fields. */
export function templateMapping(...template: string[]): Mapping {
  return podSpecMapping([...template, "spec"], [...template, "metadata", "annotations"]);
}

export const PODSPECABLE = templateMapping("spec", "template");

/** Fills in the specification's defaults. Throws NotReady (`InvalidMapping`), naming the field after `where`. */
export function mappingFromTemplate(template: MappingTemplate, where: string): Mapping {
  const fixed = (field: string, text: string): string[] => {
    const path = checkingPath(`${where}.${field}`, () => parseFixedPath(text));
    enforceLimit(path.length, CORE_LIMITS.pathDepth, `${where}.${field} has`, "fields");
    return path;
  };
  const containers = (template.containers ?? []).map(({ path, name, env, volumeMounts }, index) => {
    const field = `containers[${index}]`;
    checkingPath(`${where}.${field}.path`, () => containerQuery(path));
    return {
      path,
      ...(name ? { name: fixed(`${field}.name`, name) } : {}),
      env: fixed(`${field}.env`, env || ".env"),
      volumeMounts: fixed(`${field}.volumeMounts`, volumeMounts || ".volumeMounts"),
    };
  });
  return {
    annotations: template.annotations ? fixed("annotations", template.annotations) : PODSPECABLE.annotations,
    containers: containers.length > 0 ? containers : PODSPECABLE.containers,
    volumes: template.volumes ? fixed("volumes", template.volumes) : PODSPECABLE.volumes,
  };
}
