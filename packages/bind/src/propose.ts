import { serviceBindingKind, targetOf } from "@svcbind/core";
import { isMapperKind } from "@svcbind/conventions";
import { groupKind, isSecret, NotReady, splitApiVersion } from "@svcbind/kube";
import type { KubeObject, ObjectRef, Reader, Resource } from "@svcbind/kube";
import { findRecipes } from "@svcbind/mapper-recipe";
import { bindingNameOf, identityOf, namedRef, serviceOf, type NamedRef } from "@svcbind/mapper-sdk/internal";
import { exportKind } from "@svcbind/mapper-sharing";
import { listIfReadable, mustFind } from "./lookups.js";
import { bindingFor, exportFor, importFor, recipeFor, serviceField, type BindRequest } from "./resources.js";

export interface Proposal {
  /** What to create, from the service to the binding, which is last. */
  resources: KubeObject[];
  workload: KubeObject;
  /** What the owner of a service in another namespace must apply, unless a grant is there already. */
  forOwner: KubeObject[];
}

/** How the binding's own namespace comes by the service. */
interface Route {
  service: NamedRef;
  resources: KubeObject[];
  forOwner: KubeObject[];
}

const isSame = (a: ObjectRef | undefined, b: ObjectRef): boolean =>
  a !== undefined && identityOf(a) === identityOf(b);

/** `service` is undefined if the caller may not read it. */
async function needsRecipe(
  request: BindRequest,
  service: KubeObject | undefined,
  reader: Reader,
): Promise<boolean> {
  const { service: ref, recipe, parameters } = request;
  if (recipe !== undefined || Object.keys(parameters).length > 0) return true;
  if (isSecret(ref) || (await isMapperKind(ref, ref.namespace, reader))) return false;
  if (service) return bindingNameOf(service) === undefined;
  return findRecipes({ group: splitApiVersion(ref.apiVersion).group, kind: ref.kind }).length > 0;
}

async function localRoute(request: BindRequest, type: Resource, reader: Reader): Promise<Route> {
  const service = await mustFind(reader, request.service);
  if (!(await needsRecipe(request, service, reader)))
    return { service: namedRef(service), resources: [], forOwner: [] };
  const recipe = recipeFor(request, type);
  return { service: namedRef(recipe), resources: [recipe], forOwner: [] };
}

async function foreignRoute(request: BindRequest, type: Resource, reader: Reader): Promise<Route> {
  const { service: ref } = request;
  const service = await mustFind(reader, ref).catch((error: unknown) =>
    error instanceof NotReady ? undefined : Promise.reject(error),
  );
  const route = (exportName: string, forOwner: KubeObject[]): Route => {
    const bindingImport = importFor(request, exportName);
    return { service: namedRef(bindingImport), resources: [bindingImport], forOwner };
  };
  if (groupKind(ref) === groupKind(exportKind)) return route(ref.name, []);

  const recipe = (await needsRecipe(request, service, reader)) ? recipeFor(request, type) : undefined;
  const shared = recipe ? namedRef(recipe) : ref;
  const existing = (await listIfReadable(reader, exportKind, ref.namespace)).find((each) =>
    isSame(serviceOf(each), shared),
  );
  // Printing a new export in place of one that exists would take the grant from its other namespaces.
  if (existing) return route(existing.metadata.name, []);
  const bindingExport = exportFor(request, shared.name, recipe ? shared : serviceField(type, ref.name));
  return route(shared.name, [...(recipe ? [recipe] : []), bindingExport]);
}

/** Works out the resources, and writes nothing. Throws StartupError or NotReady. */
export async function propose(request: BindRequest, reader: Reader): Promise<Proposal> {
  const { namespace } = request;
  const type = await reader.resource(request.service, namespace);
  const isLocal = request.service.namespace === namespace;
  const { service, resources, forOwner } = await (isLocal ? localRoute : foreignRoute)(request, type, reader);
  const workload = await mustFind(reader, { ...request.workload, namespace });
  const binding = bindingFor(request, service, await reader.resource(workload, namespace));

  // Somebody may have bound these two by hand, under another name.
  const twin = (await listIfReadable(reader, serviceBindingKind, namespace)).find((each) => {
    const { name = "", ...target } = targetOf(each);
    return (
      request.name === undefined &&
      isSame(serviceOf(each), service) &&
      isSame({ ...target, name }, request.workload)
    );
  });
  if (twin) {
    binding.metadata.name = twin.metadata.name;
    delete (binding.spec as { name?: string }).name;
  }
  return { resources: [...resources, binding], workload, forOwner };
}
