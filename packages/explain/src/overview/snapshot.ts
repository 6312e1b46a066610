import {
  ApiError,
  Discovery,
  groupKind,
  groupResource,
  isSecret,
  MemoryReader,
  NotReady,
} from "@svcbind/kube";
import type { Client, KubeObject, LabelSelector, ObjectRef, Reader, Resource, TypeRef } from "@svcbind/kube";

/** Only a Secret's keys are ever needed, and of other objects their metadata, status and references. */
function reduced(object: KubeObject): KubeObject {
  const { managedFields: _, ...metadata } = object.metadata;
  if (!isSecret(object)) return { ...object, metadata };
  const data = Object.fromEntries(Object.keys(object.data ?? {}).map((key) => [key, ""]));
  return {
    apiVersion: object.apiVersion,
    kind: object.kind,
    metadata: { ...metadata, annotations: {} },
    data,
  };
}

/** Lists each kind once, in one namespace or in all, however many objects are asked for. */
export class Snapshot implements Reader {
  readonly #discovery: Discovery;
  readonly #resources = new Map<string, Promise<Resource>>();
  readonly #kinds = new Map<string, Promise<Map<string | undefined, MemoryReader>>>();

  /** With no `scope`, all namespaces. */
  constructor(
    private readonly client: Client,
    private readonly scope: string | undefined,
  ) {
    this.#discovery = new Discovery(client);
  }

  resource({ apiVersion, kind }: TypeRef): Promise<Resource> {
    const key = `${apiVersion} ${kind}`;
    const resource = this.#resources.get(key) ?? this.#discovery.resolve({ apiVersion, kind });
    this.#resources.set(key, resource);
    return resource;
  }

  async get(ref: ObjectRef): Promise<KubeObject | undefined> {
    if (this.scope !== undefined && ref.namespace !== this.scope)
      throw new NotReady("Forbidden", "it is in another namespace");
    return (await this.#byNamespace(ref)).get(ref.namespace)?.get(ref);
  }

  /** With no namespace, all that the snapshot covers. */
  async list(type: TypeRef, namespace: string | undefined, selector: LabelSelector): Promise<KubeObject[]> {
    const all = await this.#byNamespace(type);
    const readers = namespace === undefined ? [...all.values()] : [all.get(namespace) ?? []].flat();
    return (await Promise.all(readers.map((reader) => reader.list(type, namespace, selector)))).flat();
  }

  #byNamespace(type: TypeRef): Promise<Map<string | undefined, MemoryReader>> {
    const listed = this.#kinds.get(groupKind(type)) ?? this.#listAll(type);
    this.#kinds.set(groupKind(type), listed);
    return listed;
  }

  async #listAll(type: TypeRef): Promise<Map<string | undefined, MemoryReader>> {
    const resource = await this.resource(type);
    const readers = new Map<string | undefined, MemoryReader>();
    try {
      for await (const { items } of this.client.pages(resource, { namespace: this.scope })) {
        for (const item of items) {
          const reader = readers.get(item.metadata.namespace) ?? new MemoryReader();
          reader.put(reduced(item));
          readers.set(item.metadata.namespace, reader);
        }
      }
    } catch (error) {
      if (!(error instanceof ApiError) || error.status === 401) throw error;
      const action = `list ${groupResource(resource)}`;
      if (error.status === 403) throw new NotReady("Forbidden", `you may not ${action}`);
      throw new NotReady(
        "ApiUnavailable",
        `the cluster answers HTTP ${error.status} when asked to ${action}`,
      );
    }
    return readers;
  }
}
