import { ApiError, formatSelector, groupResource, NotReady } from "@svcbind/kube";
import type {
  Client,
  Discovery,
  KubeObject,
  LabelSelector,
  ObjectRef,
  Reader,
  Resource,
  TypeRef,
} from "@svcbind/kube";

/** One look at the cluster with the caller's own rights, which may allow `get` and no watch. Each read is made once. */
export class LiveReader implements Reader {
  readonly #answers = new Map<string, Promise<unknown>>();

  constructor(
    private readonly client: Client,
    private readonly discovery: Discovery,
    /** Is told of each read before it is made, so that it can watch for changes. */
    private readonly follower?: Pick<Reader, "get" | "list">,
  ) {}

  async resource(type: TypeRef, namespace: string | undefined): Promise<Resource> {
    const resource = await this.#once([type.apiVersion, type.kind], `discover ${type.apiVersion}`, () =>
      this.discovery.resolve(type),
    );
    if (namespace === undefined || resource.namespaced) return resource;
    throw new NotReady("WrongScope", {
      cause: `the kind ${type.kind} is cluster-scoped`,
      fix: "name an object in this namespace",
    });
  }

  async get(ref: ObjectRef): Promise<KubeObject | undefined> {
    await this.follower?.get(ref);
    const resource = await this.resource(ref, ref.namespace);
    const key = [ref.apiVersion, ref.kind, ref.namespace, ref.name];
    return this.#once(key, `get ${groupResource(resource)}`, () => this.client.find(resource, ref));
  }

  /** With no namespace, lists all of them. */
  async list(type: TypeRef, namespace: string | undefined, selector: LabelSelector): Promise<KubeObject[]> {
    await this.follower?.list(type, namespace, selector);
    const resource = await this.resource(type, namespace);
    const options = { namespace, labelSelector: formatSelector(selector) };
    return this.#once([type.apiVersion, type.kind, options], `list ${groupResource(resource)}`, () =>
      this.client.list(resource, options),
    );
  }

  #once<T>(question: unknown[], action: string, ask: () => Promise<T>): Promise<T> {
    const key = JSON.stringify(question);
    const answer =
      (this.#answers.get(key) as Promise<T> | undefined) ??
      ask().catch((error: unknown) => {
        if (!(error instanceof ApiError) || error.status === 401) throw error;
        if (error.status === 403) throw new NotReady("Forbidden", `you may not ${action}`);
        throw new NotReady(
          "ApiUnavailable",
          `the cluster answers HTTP ${error.status} when asked to ${action}`,
        );
      });
    this.#answers.set(key, answer);
    return answer;
  }
}
