import { ApiError, formatSelector, groupResource, isSecret, NotReady } from "@svcbind/kube";
import type { Client, Discovery, KubeObject, LabelSelector, ObjectRef } from "@svcbind/kube";
import type { Reader, Resource, TypeRef } from "@svcbind/kube";
import { Listing } from "./listing.js";

export interface LiveReaderOptions {
  /** Is told of each read before it is made, so that it can watch for changes. */
  follower?: Pick<Reader, "get" | "list"> | undefined;
  /** For a caller that will ask about most objects: where to list a kind at the first question about it. */
  listsFirst?: "namespace" | "cluster";
}

/** After this many questions about a kind in a namespace, one list is cheaper. */
const QUESTIONS_BEFORE_LISTING = 8;
/** A role can allow single names. After this many refusals and no answer, it is taken to allow none. */
const MOST_REFUSALS = 20;
/** Helm's releases are most of the bytes in a cluster's Secrets. */
const NO_HELM_RELEASES = "type!=helm.sh/release.v1";

function refusal(error: unknown, action: string): unknown {
  if (!(error instanceof ApiError) || error.status === 401) return error;
  return error.status === 403
    ? new NotReady("Forbidden", `you may not ${action}`)
    : new NotReady("ApiUnavailable", `the cluster answers HTTP ${error.status} when asked to ${action}`);
}

const ifAllowed = <T>(answer: Promise<T>): Promise<T | undefined> =>
  answer.catch((error: unknown) => (error instanceof NotReady ? undefined : Promise.reject(error)));

/**
 * One look at the cluster with the caller's own rights, which may allow `get` or `list` alone, and no watch.
 * Each read is made once, and a kind that is asked about often is listed.
 */
export class LiveReader implements Reader {
  readonly #answers = new Map<string, Promise<unknown>>();
  readonly #listings = new Map<string, Promise<Listing>>();
  readonly #questions = new Map<string, number>();
  readonly #refusals = new Map<Resource, number>();

  constructor(
    private readonly client: Client,
    private readonly discovery: Discovery,
    private readonly options: LiveReaderOptions = {},
  ) {}

  async resource({ apiVersion, kind }: TypeRef, namespace: string | undefined): Promise<Resource> {
    const resource = await this.#once(`${apiVersion} ${kind}`, `discover ${apiVersion}`, () =>
      this.discovery.resolve({ apiVersion, kind }),
    );
    if (namespace === undefined || resource.namespaced) return resource;
    throw new NotReady("WrongScope", {
      cause: `the kind ${kind} is cluster-scoped`,
      fix: "name an object in this namespace",
    });
  }

  async get(ref: ObjectRef): Promise<KubeObject | undefined> {
    const { apiVersion, kind, namespace, name } = ref;
    await this.options.follower?.get(ref);
    const resource = await this.resource(ref, namespace);
    const isUnlisted =
      kind === "CustomResourceDefinition" || (isSecret(ref) && name.startsWith("sh.helm.release."));
    const listing = isUnlisted ? undefined : await this.#listingIfDue(resource, namespace, name);
    if (listing) return listing.get(namespace, name);
    return this.#once(`${apiVersion} ${kind} ${namespace}/${name}`, `get ${groupResource(resource)}`, () =>
      this.#find(resource, ref),
    );
  }

  /** With no namespace, lists all of them. */
  async list(type: TypeRef, namespace: string | undefined, selector: LabelSelector): Promise<KubeObject[]> {
    await this.options.follower?.list(type, namespace, selector);
    const resource = await this.resource(type, namespace);
    const labelSelector = formatSelector(selector);
    const isUnlisted = isSecret(type) && selector.matchLabels?.owner === "helm";
    // A selector across namespaces finds a few among very many.
    const isNarrow = isUnlisted || (labelSelector && resource.namespaced && namespace === undefined);
    let listing = isNarrow ? undefined : await this.#listingIfDue(resource, namespace, labelSelector);
    if (!labelSelector || (this.options.listsFirst && !isNarrow))
      listing ??= await this.#listing(resource, namespace);
    if (listing) return listing.select(namespace, selector);
    const key = `${type.apiVersion} ${type.kind} ${namespace}?${labelSelector}`;
    return this.#once(key, `list ${groupResource(resource)}`, () =>
      this.client.list(resource, { namespace, labelSelector }),
    );
  }

  async #find(resource: Resource, ref: ObjectRef): Promise<KubeObject | undefined> {
    const refusals = this.#refusals.get(resource) ?? 0;
    if (refusals >= MOST_REFUSALS) throw new ApiError(403, "Forbidden", "");
    try {
      const object = await this.client.find(resource, ref);
      this.#refusals.set(resource, -Infinity);
      return object;
    } catch (error) {
      if (this.options.listsFirst) this.#refusals.set(resource, refusals + 1);
      throw error;
    }
  }

  /** A list that answers for this namespace, if there is one or it is time for one, and the caller may have it. */
  async #listingIfDue(
    resource: Resource,
    namespace: string | undefined,
    question: string,
  ): Promise<Listing | undefined> {
    const { listsFirst } = this.options;
    const kind = `${resource.apiVersion} ${resource.kind}`;
    if (listsFirst === "cluster" || this.#listings.has(`${kind} undefined`)) {
      const whole = await ifAllowed(this.#listing(resource, undefined));
      if (whole) return whole;
    }
    const key = `${kind} ${namespace}`;
    const isNew = !this.#answers.has(`${key}/${question}`) && !this.#answers.has(`${key}?${question}`);
    const questions = (this.#questions.get(key) ?? 0) + Number(isNew);
    this.#questions.set(key, questions);
    const isDue = listsFirst || questions > QUESTIONS_BEFORE_LISTING || this.#listings.has(key);
    return isDue ? ifAllowed(this.#listing(resource, namespace)) : undefined;
  }

  #listing(resource: Resource, namespace: string | undefined): Promise<Listing> {
    const key = `${resource.apiVersion} ${resource.kind} ${namespace}`;
    const fieldSelector = isSecret(resource) ? NO_HELM_RELEASES : undefined;
    const listing =
      this.#listings.get(key) ??
      this.client.list(resource, { namespace, fieldSelector }).then(
        (objects) => new Listing(objects),
        (error: unknown) => Promise.reject(refusal(error, `list ${groupResource(resource)}`)),
      );
    this.#listings.set(key, listing);
    return listing;
  }

  #once<T>(key: string, action: string, ask: () => Promise<T>): Promise<T> {
    const answer =
      (this.#answers.get(key) as Promise<T> | undefined) ??
      ask().catch((error: unknown) => Promise.reject(refusal(error, action)));
    this.#answers.set(key, answer);
    return answer;
  }
}
