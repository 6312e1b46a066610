import { formatSelector, groupResource, hasStatus, NotReady } from "@svcbind/kube";
import type { Reader, Resource, Runtime, TypeRef } from "@svcbind/kube";

/** Reads from the API server, for the few decisions that a cache which lags must not make. */
export function liveReader({ client, discovery }: Runtime, onForbidden: () => void): Reader {
  async function ask<T>(type: TypeRef, request: (resource: Resource) => Promise<T>): Promise<T> {
    const resource = await discovery.resolve(type);
    try {
      return await request(resource);
    } catch (error) {
      if (!hasStatus(error, 403)) throw error;
      onForbidden();
      throw new NotReady("Forbidden", `the controller may not read ${groupResource(resource)}`);
    }
  }
  return {
    resource: (type) => discovery.resolve(type),
    get: (ref) => ask(ref, (resource) => client.find(resource, ref)),
    list: (type, namespace, selector) =>
      ask(type, (resource) => client.list(resource, { namespace, labelSelector: formatSelector(selector) })),
  };
}
