import { MemoryReader, type KubeObject } from "@svcbind/kube";
import { bindAll, planWorkload, type MappingOptions, type PlanOptions } from "../src/index.js";

export type Manifest = KubeObject & Record<string, any>;

export const SECRET = { apiVersion: "v1", kind: "Secret", name: "db-secret" };
export const APP = { apiVersion: "apps/v1", kind: "Deployment", name: "app" };
export const ROOT = { name: "SERVICE_BINDING_ROOT", value: "/bindings" };

export const fromSecret = (name: string, key: string, secret = SECRET.name) => ({
  name,
  valueFrom: { secretKeyRef: { name: secret, key } },
});

export function object(
  apiVersion: string,
  kind: string,
  name: string,
  fields: Record<string, any> = {},
): Manifest {
  return { apiVersion, kind, ...fields, metadata: { namespace: "n", name, ...fields.metadata } };
}

/** A Deployment whose one container, `app`, has these further fields. */
export function deployment(container: object = {}, podSpec: object = {}): Manifest {
  const template = { spec: { containers: [{ name: "app", ...container }], ...podSpec } };
  return object(APP.apiVersion, APP.kind, APP.name, { spec: { template } });
}

export function binding(name: string, spec: object = {}, metadata: object = {}): Manifest {
  return object("servicebinding.io/v1", "ServiceBinding", name, {
    metadata,
    spec: { service: SECRET, workload: APP, ...spec },
  });
}

/** A binding with these annotations of svcbind's, by their short names. */
export function annotated(name: string, annotations: Record<string, string>, spec: object = {}): Manifest {
  const entries = Object.entries(annotations).map(([key, value]) => [
    `svcbind.service.binding/${key}`,
    value,
  ]);
  return binding(name, spec, { annotations: Object.fromEntries(entries) });
}

/** A mapper whose Secret has its own name. */
export const mapper = (name: string, status: object = {}): Manifest =>
  object("mapping.service.binding/v1alpha2", "Recipe", name, { status: { binding: { name }, ...status } });

/** The part of a binding's spec that names that mapper. */
export const through = (name: string) => ({
  service: { apiVersion: "mapping.service.binding/v1alpha2", kind: "Recipe", name },
});

export function mapping(name: string, ...versions: object[]): Manifest {
  return {
    apiVersion: "servicebinding.io/v1",
    kind: "ClusterWorkloadResourceMapping",
    metadata: { name },
    spec: { versions },
  };
}

/** Plans a workload, with `others` as the rest of the cluster. */
export async function plan(
  workload: KubeObject,
  bindings: KubeObject[],
  others: KubeObject[] = [],
  options?: MappingOptions & PlanOptions,
) {
  const planned = await planWorkload(workload, bindings, new MemoryReader(others), options);
  const bound = planned.workload as Manifest;
  const podSpec = bound.spec?.template?.spec;
  const reasons = Object.fromEntries(
    [...planned.outcomes].map(([key, { problem }]) => [key.split("/")[1], problem?.reason ?? "Projected"]),
  );
  return { ...planned, workload: bound, podSpec, container: podSpec?.containers?.[0], reasons };
}

/** The status of one binding, with its conditions by type. */
export async function statusOf(subject: KubeObject, others: KubeObject[] = [deployment()]) {
  const { status } = (await bindAll([subject], new MemoryReader(others))).bindings[0] as Manifest;
  return {
    ...status,
    ...Object.fromEntries(status.conditions.map((condition: any) => [condition.type, condition])),
  };
}
