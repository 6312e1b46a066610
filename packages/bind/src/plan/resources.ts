import { PAUSED_ANNOTATION, PREFIX } from "@svcbind/conventions";
import {
  ENV_FROM_ANNOTATION,
  RESTART_ANNOTATION,
  serviceBindingKind,
  WORKLOAD_RESOURCE_ANNOTATION,
} from "@svcbind/core";
import { guessPlural, type KubeObject, type Resource, type TypeRef } from "@svcbind/kube";
import { MEMO_ANNOTATION, type NamedRef } from "@svcbind/mapper-sdk/internal";
import { directoryOf } from "../chains.js";
import type { BindRequest, LoginChoice } from "../request.js";

/** These are states, and belong in no manifest. */
const PASSING = new Set([MEMO_ANNOTATION, PAUSED_ANNOTATION]);

export interface RecipeFields extends Partial<LoginChoice> {
  service?: object;
  directory?: string | undefined;
  for?: string | undefined;
}

export interface BindingFields {
  name?: string;
  type?: string | undefined;
  env?: { name: string; key: string }[];
  workload?: { containers?: string[] };
}

const isEmpty = (value: unknown): boolean =>
  value === undefined || (typeof value === "object" && Object.keys(value ?? {}).length === 0);

function withoutEmpty<T>(fields: Record<string, T | undefined>): Record<string, T> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => !isEmpty(value))) as Record<
    string,
    T
  >;
}

/** The annotations by which a user has set svcbind's options. */
export function settingsOf(object: KubeObject | undefined): Record<string, string> {
  const all = Object.entries(object?.metadata.annotations ?? {});
  return Object.fromEntries(all.filter(([key]) => key.startsWith(`${PREFIX}/`) && !PASSING.has(key)));
}

export function manifest(
  { apiVersion, kind }: TypeRef,
  { namespace, name }: { namespace: string; name: string },
  spec: object,
  settings: Record<string, string | undefined> = {},
): KubeObject {
  const annotations = withoutEmpty(settings);
  const metadata = { name, namespace, ...(!isEmpty(annotations) && { annotations }) };
  return { apiVersion, kind, metadata, spec: withoutEmpty({ ...spec }) };
}

/** The admission policies guess a plural, unless it is stated. */
const irregularPlural = ({ kind, plural }: Resource): string | undefined =>
  guessPlural(kind) === plural ? undefined : plural;

export function serviceField(type: Resource, name: string): NamedRef {
  const plural = irregularPlural(type);
  return { apiVersion: type.apiVersion, kind: type.kind, name, ...(plural && { resource: plural }) };
}

/** The binding, with all that `earlier` has and the request does not change. It lacks `spec.service`. */
export function bindingFor(
  request: BindRequest,
  name: string,
  workloadType: Resource,
  earlier: KubeObject | undefined,
): KubeObject {
  const { namespace, envFrom, restartOnChange } = request;
  const before = (earlier?.spec ?? {}) as BindingFields;
  const variables = new Map([
    ...(before.env ?? []).map(({ name: variable, key }) => [variable, key] as const),
    ...Object.entries(request.env ?? {}),
  ]);
  const containers = request.containers ?? before.workload?.containers;
  const spec = {
    ...before,
    name: earlier ? directoryOf(earlier) : (request.name ?? request.service.name),
    workload: { ...(before.workload ?? request.workload), ...(containers && { containers }) },
    env: [...variables].map(([variable, key]) => ({ name: variable, key })),
  };
  const asked = withoutEmpty({
    [ENV_FROM_ANNOTATION]: envFrom,
    [RESTART_ANNOTATION]: restartOnChange?.toString(),
    [WORKLOAD_RESOURCE_ANNOTATION]: irregularPlural(workloadType),
  });
  // Only a preset's variables come of this, once the Recipe has one.
  const ofPreset = request.framework === undefined ? {} : { [ENV_FROM_ANNOTATION]: "" };
  return manifest(serviceBindingKind, { namespace, name }, spec, {
    ...ofPreset,
    ...settingsOf(earlier),
    ...asked,
  });
}

export function withSpec(object: KubeObject, fields: object): KubeObject {
  return { ...object, spec: withoutEmpty({ ...(object.spec as object), ...fields }) };
}
