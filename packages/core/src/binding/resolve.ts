import { isMapperKind, staleLinkOf, type StaleLink } from "@svcbind/conventions";
import {
  describeRef,
  fieldAt,
  isSecret,
  NotReady,
  shortenName,
  textAt,
  type KubeObject,
  type Reader,
} from "@svcbind/kube";
import { WORKLOAD_RESOURCE_ANNOTATION } from "../api/names.js";
import { CORE_LIMITS } from "../limits.js";
import { asProblem, isProblem, type Problem } from "../problem.js";
import type { Request } from "../projection/fitting.js";
import { hasRotatedSinceAdoption } from "./adopted-revision.js";
import { checkSpec, type CheckedSpec } from "./spec.js";
import { bindingKey } from "./target.js";

export interface Service {
  secret: string;
  revision?: string;
  /** When the revision last changed, if the service says. */
  revisionTime?: string;
  /** The first link of the chain that is broken or paused, if the service is a mapper. */
  staleLink?: StaleLink;
  /** The entries that `env-from` gives, if the service is a mapper that names them. */
  entries?: string[];
  /** Where the files must be mounted, if the service is a mapper whose entries hold their paths. */
  directory?: string;
}

/** All that can be said of a binding without looking at its workloads. */
export interface ResolvedBinding {
  key: string;
  binding: KubeObject;
  /** Undefined if the binding does not name one. */
  service: Service | Problem | undefined;
  /** What to project, or why nothing new can be. */
  request: Request | Problem;
  restartsOnChange: boolean;
}

const SECRET_NAME = /^(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;
const MAX_REVISION_LENGTH = 128;

function namesAt(service: KubeObject, field: string): string[] | undefined {
  const names = fieldAt(service, "status", field);
  const isUsable = Array.isArray(names) && names.length <= CORE_LIMITS.variables;
  return isUsable ? names.filter((name) => typeof name === "string") : undefined;
}

/** What only a mapper is trusted to say, since an operator's fields and conditions may mean something else. */
function mapperFacts(service: KubeObject): Pick<Service, "staleLink" | "entries" | "directory"> {
  const staleLink = staleLinkOf(service);
  const entries = namesAt(service, "variables") ?? namesAt(service, "entries");
  const directory = textAt(service, "status", "directory");
  return { ...(staleLink && { staleLink }), ...(entries && { entries }), ...(directory && { directory }) };
}

/** The binding Secret of a binding's service. A directly named Secret is never asked for. Throws NotReady. */
export async function resolveService(binding: KubeObject, reader: Reader): Promise<Service | undefined> {
  const [apiVersion, kind, name] = ["apiVersion", "kind", "name"].map((field) =>
    textAt(binding, "spec", "service", field),
  );
  if (!apiVersion || !kind || !name) return undefined;
  const what = describeRef({ kind, name });
  if (isSecret({ apiVersion, kind })) {
    if (SECRET_NAME.test(name)) return { secret: name };
    throw new NotReady("ServiceNotFound", {
      cause: `${what} cannot exist, since that is not a valid name`,
      fix: "correct spec.service",
    });
  }

  const { namespace = "" } = binding.metadata;
  const service = await reader.get({ apiVersion, kind, namespace, name });
  if (!service)
    throw new NotReady("ServiceNotFound", {
      cause: `${what} does not exist`,
      fix: "create it, or correct spec.service",
    });
  const secret = textAt(service, "status", "binding", "name");
  if (!secret || !SECRET_NAME.test(secret)) {
    throw new NotReady("ServiceMissingBinding", {
      cause: `${what} names no Secret in status.binding.name`,
      fix: "wait for its controller, or bind it through a mapper such as JSONPath",
    });
  }
  const published = fieldAt(service, "status", "revision");
  const revision = typeof published === "number" ? String(published) : textAt(published);
  const revisionTime = textAt(service, "status", "revisionTime");
  return {
    secret,
    ...(revision && { revision: shortenName(revision, MAX_REVISION_LENGTH) }),
    ...(revisionTime && { revisionTime }),
    ...((await isMapperKind(service, namespace, reader)) && mapperFacts(service)),
  };
}

/** The admission policy checked the author's right on the stated plural, so that must be the real one. */
async function checkWorkloadKind(
  binding: KubeObject,
  { workload }: CheckedSpec,
  reader: Reader,
): Promise<void> {
  const { apiVersion, kind } = workload;
  const { plural } = await reader.resource({ apiVersion, kind }, binding.metadata.namespace);
  const stated = binding.metadata.annotations?.[WORKLOAD_RESOURCE_ANNOTATION];
  if (stated === undefined || stated === plural) return;
  const cause = `the annotation ${WORKLOAD_RESOURCE_ANNOTATION} says ${JSON.stringify(stated)}, but the resource of ${kind} is "${plural}"`;
  throw new NotReady("ResourceMismatch", { cause, fix: "correct it" });
}

function requestFor(binding: KubeObject, spec: CheckedSpec, service: Service): Request {
  const { secret, revision, entries, directory } = service;
  const { type, provider, mode, env = [], envFrom, files } = spec;
  const { uid, finalizers } = binding.metadata;
  return {
    projection: {
      binding: bindingKey(binding),
      secret,
      directory: spec.name,
      ...(type && { type }),
      ...(provider && { provider }),
      ...(mode !== undefined && { mode }),
      ...(spec.restartsOnChange && revision && { revision }),
      ...(env.length > 0 && { env }),
      ...(envFrom !== undefined && { envFrom }),
      ...(files.length > 0 && { files }),
    },
    containers: spec.workload.containers,
    identity: { uid, finalizers },
    entries: envFrom === undefined ? undefined : entries,
    mountPath: directory,
    needsRevision: spec.restart === true || hasRotatedSinceAdoption(binding, service),
  };
}

const checkedSpecs = new WeakMap<KubeObject, CheckedSpec>();

/** Both loops, and each workload of a selector, ask about the same version of a binding. */
function checkedSpecOf(binding: KubeObject): CheckedSpec {
  // An object from a file has no version, and its holder may still change it.
  if (!binding.metadata.resourceVersion) return checkSpec(binding);
  const spec = checkedSpecs.get(binding) ?? checkSpec(binding);
  checkedSpecs.set(binding, spec);
  return spec;
}

/** Whether the binding's service, and so most likely its Secret, is not there. */
export function hasLostService({ service }: ResolvedBinding): boolean {
  const reasons = ["ServiceNotFound", "ServiceMissingBinding", "KindNotFound"];
  return service !== undefined && isProblem(service) && reasons.includes(service.reason);
}

/** Throws only what is passing, and should be retried. */
export async function resolveBinding(binding: KubeObject, reader: Reader): Promise<ResolvedBinding> {
  const service = await resolveService(binding, reader).catch(asProblem);
  const known = { key: bindingKey(binding), binding, service };
  try {
    const spec = checkedSpecOf(binding);
    if (!service) throw new NotReady("InvalidSpec", "spec.service needs apiVersion, kind and name");
    const { restartsOnChange } = spec;
    if (isProblem(service)) return { ...known, request: service, restartsOnChange };
    await checkWorkloadKind(binding, spec, reader);
    return { ...known, request: requestFor(binding, spec, service), restartsOnChange };
  } catch (error) {
    return { ...known, request: asProblem(error), restartsOnChange: false };
  }
}
