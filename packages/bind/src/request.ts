import { formatSelector, groupKind, type LabelSelector, type Reader, type TypeRef } from "@svcbind/kube";
import type { Mapper } from "@svcbind/mapper-sdk";
import type { NamedRef } from "@svcbind/mapper-sdk/internal";

/** One workload by its name, or several by their labels. */
export type WorkloadTarget = TypeRef & { name?: string; selector?: LabelSelector };

/** What tells one `bind` from another. */
export interface Pairing {
  namespace: string;
  /** It may lie in another namespace. */
  service: NamedRef & { namespace: string };
  workload: WorkloadTarget;
  /** The binding's directory. Default: the service's name. */
  name?: string | undefined;
}

/** The recipe and the parameters that choose an account. */
export interface LoginChoice {
  recipe?: string | undefined;
  parameters: Record<string, string>;
}

/** What the user asked for. Whatever is left out stays as an earlier `bind` set it. */
export interface BindRequest extends Pairing, LoginChoice {
  type?: string | undefined;
  framework?: string | undefined;
  /** Entries, by the names of their variables. */
  env?: Record<string, string> | undefined;
  envFrom?: string | undefined;
  containers?: string[] | undefined;
  restartOnChange?: boolean | undefined;
}

/** The cluster, as the caller may see it. */
export interface Surroundings {
  reader: Reader;
  mappers: readonly Mapper[];
  /** The kinds of all mappers that are installed, vendors' too. */
  mapperKinds: readonly TypeRef[];
}

export const isLocal = ({ service, namespace }: Pairing): boolean => service.namespace === namespace;

export const choosesLogin = ({ recipe, parameters }: LoginChoice): boolean =>
  recipe !== undefined || Object.keys(parameters).length > 0;

export const isKind = (object: TypeRef | undefined, type: TypeRef): boolean =>
  object !== undefined && groupKind(object) === groupKind(type);

export const isSame = (a: NamedRef | undefined, b: NamedRef): boolean => isKind(a, b) && a?.name === b.name;

export function describeTarget({ kind, name, selector = {} }: WorkloadTarget): string {
  return name === undefined ? `each ${kind} with ${formatSelector(selector)}` : `${kind}/${name}`;
}
