import {
  ENV_FROM_ANNOTATION,
  RESTART_ANNOTATION,
  serviceBindingKind,
  WORKLOAD_RESOURCE_ANNOTATION,
} from "@svcbind/core";
import { guessPlural, shortenName, type KubeObject, type Resource, type TypeRef } from "@svcbind/kube";
import recipeMapper from "@svcbind/mapper-recipe";
import type { NamedRef } from "@svcbind/mapper-sdk/internal";
import importMapper, { exportKind } from "@svcbind/mapper-sharing";

/** What the user asked for. */
export interface BindRequest {
  namespace: string;
  /** It may lie in another namespace. */
  service: NamedRef & { namespace: string };
  workload: NamedRef;
  /** The binding's directory. Default: the service's name. */
  name?: string | undefined;
  recipe?: string | undefined;
  parameters: Record<string, string>;
  type?: string | undefined;
  envFrom?: string | undefined;
  restartOnChange?: boolean | undefined;
}

function resource({ apiVersion, kind }: TypeRef, namespace: string, name: string, spec: object): KubeObject {
  return { apiVersion, kind, metadata: { name: shortenName(name, 253), namespace }, spec };
}

/** The admission policies guess a plural, unless it is stated. */
const irregularPlural = ({ kind, plural }: Resource): string | undefined =>
  guessPlural(kind) === plural ? undefined : plural;

export function serviceField(type: Resource, name: string): object {
  const plural = irregularPlural(type);
  return { apiVersion: type.apiVersion, kind: type.kind, name, ...(plural && { resource: plural }) };
}

/** Each user of a service needs a Recipe of their own, and workloads that want the same share one. */
export function recipeFor({ service, name, recipe, parameters }: BindRequest, type: Resource): KubeObject {
  const user = parameters.user
    ?.toLowerCase()
    .replaceAll(/[^a-z0-9]+/g, "-")
    .replaceAll(/^-|-$/g, "");
  const hasParameters = Object.keys(parameters).length > 0;
  const own = hasParameters || recipe ? name : undefined;
  return resource(
    recipeMapper.definition,
    service.namespace,
    own ?? [service.name, user].filter(Boolean).join("-"),
    {
      service: serviceField(type, service.name),
      ...(recipe && { recipe }),
      ...(hasParameters && { parameters }),
    },
  );
}

export function exportFor({ namespace, service }: BindRequest, name: string, shared: object): KubeObject {
  return resource(exportKind, service.namespace, name, { service: shared, to: { namespaces: [namespace] } });
}

export function importFor({ namespace, service }: BindRequest, exportName: string): KubeObject {
  return resource(importMapper.definition, namespace, `${service.namespace}-${exportName}`, {
    from: { namespace: service.namespace, name: exportName },
  });
}

export function bindingFor(request: BindRequest, service: NamedRef, workloadType: Resource): KubeObject {
  const { namespace, workload, name = request.service.name, type, envFrom, restartOnChange } = request;
  const binding = resource(serviceBindingKind, namespace, `${workload.name}-${name}`, {
    name,
    ...(type && { type }),
    service,
    workload,
  });
  const plural = irregularPlural(workloadType);
  const annotations = {
    ...(envFrom !== undefined && { [ENV_FROM_ANNOTATION]: envFrom }),
    ...(restartOnChange && { [RESTART_ANNOTATION]: "true" }),
    ...(plural && { [WORKLOAD_RESOURCE_ANNOTATION]: plural }),
  };
  return Object.keys(annotations).length > 0
    ? { ...binding, metadata: { ...binding.metadata, annotations } }
    : binding;
}
