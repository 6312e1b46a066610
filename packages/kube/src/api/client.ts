import { ApiError, hasStatus } from "../errors.js";
import type { KubeObject } from "../objects.js";
import type { Connection } from "./connection.js";
import type { Answer, Exchange } from "./exchange.js";
import { exchangeOf, untilAccepted, type RequestOptions } from "./requests.js";
import { resourcePath, type Resource } from "./resource.js";
import { decode, onText, readText, statusError, type Meter } from "./responses.js";

export interface Location {
  namespace?: string | undefined;
  name: string;
}

export interface ListOptions {
  /** Without one, all namespaces. */
  namespace?: string | undefined;
  labelSelector?: string | undefined;
  fieldSelector?: string | undefined;
  metadataOnly?: boolean;
  meter?: Meter;
  signal?: AbortSignal | undefined;
}

export interface WatchOptions extends Omit<ListOptions, "meter"> {
  resourceVersion: string;
  /** How long the server keeps the watch open. */
  seconds: number;
  /** The same, where pings show that the connection is alive. */
  secondsIfPinged?: number;
}

interface List {
  items: KubeObject[] | null;
  metadata: { resourceVersion: string; continue?: string };
}

export interface Page {
  items: KubeObject[];
  resourceVersion: string;
}

export interface WatchEvent {
  type: "ADDED" | "MODIFIED" | "DELETED" | "BOOKMARK";
  object: KubeObject;
}

export type PatchOperation = { op: string; path: string; value?: unknown };

const PAGE_SIZE = 250;
// One object may be 1.5 MiB, so a full page could be more than a controller's whole memory.
const MAX_PAGE_CHARACTERS = 4 * 2 ** 20;
const METADATA_LIST = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";
const METADATA = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";
const WATCH_OVERRUN_SECONDS = 5;

/** The Kubernetes API as raw JSON. A failure is an ApiError or a ConnectionError. */
export class Client {
  constructor(
    readonly connection: Connection,
    /** Runs right before each write is sent, and throws to forbid it. */
    private readonly beforeWrite: () => void = () => {},
  ) {}

  async request<T = unknown>(method: string, path: string, options: RequestOptions = {}): Promise<T> {
    const exchange = exchangeOf(this.connection.agent, method, path, options);
    const send = (): Promise<Answer> => {
      if (method !== "GET") this.beforeWrite();
      return this.connection.send(exchange);
    };
    return decode(await readText(await untilAccepted(send, options.signal), options.meter)) as T;
  }

  async get(resource: Resource, { namespace, name }: Location): Promise<KubeObject> {
    return this.request("GET", resourcePath(resource, namespace, name));
  }

  /** Like `get`, but undefined when there is no such object. */
  async find(resource: Resource, location: Location): Promise<KubeObject | undefined> {
    try {
      return await this.get(resource, location);
    } catch (error) {
      if (hasStatus(error, 404)) return undefined;
      throw error;
    }
  }

  /** One consistent list, a page at a time. Throws 410 if the server forgets it midway. */
  async *pages(resource: Resource, options: ListOptions = {}): AsyncGenerator<Page> {
    const type = { apiVersion: resource.apiVersion, kind: resource.kind };
    let token: string | undefined;
    let limit = PAGE_SIZE;
    for (;;) {
      const list = await this.#page(resource, options, limit, token);
      if (!list) {
        limit = Math.ceil(limit / 8);
        continue;
      }
      // Items of built-in kinds come without their type.
      const items = (list.items ?? []).map((item) => Object.assign(item, type));
      yield { items, resourceVersion: list.metadata.resourceVersion };
      token = list.metadata.continue;
      if (!token) return;
      limit = Math.min(limit * 2, PAGE_SIZE);
    }
  }

  async list(resource: Resource, options: ListOptions = {}): Promise<KubeObject[]> {
    const items: KubeObject[] = [];
    for await (const page of this.pages(resource, options)) items.push(...page.items);
    return items;
  }

  /** Resolves when the server ends the watch, and rejects on an error event, a cut or an overrun. */
  async watch(
    resource: Resource,
    options: WatchOptions,
    receive: (event: WatchEvent) => void,
  ): Promise<void> {
    const { namespace, labelSelector, fieldSelector, signal, resourceVersion } = options;
    const lasting = (seconds: number): Exchange =>
      exchangeOf(this.connection.agent, "GET", resourcePath(resource, namespace), {
        query: {
          watch: "true",
          allowWatchBookmarks: "true",
          resourceVersion,
          timeoutSeconds: String(seconds),
          labelSelector,
          fieldSelector,
        },
        ...(options.metadataOnly && { accept: METADATA }),
        silenceMs: (seconds + WATCH_OVERRUN_SECONDS) * 1000,
        signal,
      });
    const { seconds, secondsIfPinged = seconds } = options;
    const open = (): Promise<Answer> => this.connection.stream(lasting(seconds), lasting(secondsIfPinged));
    let partial = "";
    await onText(await untilAccepted(open, signal), (chunk) => {
      const lines = chunk.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      for (const line of lines) receive(decodeEvent(line));
    });
  }

  async create(resource: Resource, object: KubeObject): Promise<KubeObject> {
    return this.request("POST", resourcePath(resource, object.metadata.namespace), { body: object });
  }

  async replace(resource: Resource, object: KubeObject): Promise<KubeObject> {
    const { namespace, name } = object.metadata;
    return this.request("PUT", resourcePath(resource, namespace, name), { body: object });
  }

  /** An array is a JSON patch, and an object a merge patch. */
  async patch(
    resource: Resource,
    { namespace, name }: Location,
    patch: PatchOperation[] | Record<string, unknown>,
    ...subresource: [] | [string]
  ): Promise<KubeObject> {
    return this.request("PATCH", resourcePath(resource, namespace, name, ...subresource), {
      body: patch,
      contentType: Array.isArray(patch) ? "application/json-patch+json" : "application/merge-patch+json",
    });
  }

  /** Given an object's metadata, deletes that very version and no other. */
  async delete(
    resource: Resource,
    target: Location & { uid?: string; resourceVersion?: string },
  ): Promise<void> {
    const { namespace, name, uid, resourceVersion } = target;
    await this.request("DELETE", resourcePath(resource, namespace, name), {
      body: { preconditions: { uid, resourceVersion }, propagationPolicy: "Background" },
    });
  }

  /** Gives undefined for a page that is too large to parse at once. A caller's own meter replaces that limit. */
  async #page(
    resource: Resource,
    options: ListOptions,
    limit: number,
    token: string | undefined,
  ): Promise<List | undefined> {
    const { namespace, labelSelector, fieldSelector, metadataOnly, signal } = options;
    let size = 0;
    const isTooLarge = (): boolean => size > MAX_PAGE_CHARACTERS && limit > 1;
    const meter: Meter = (characters) => {
      size += characters;
      if (isTooLarge()) throw new Error("the page is too large");
    };
    try {
      return await this.request("GET", resourcePath(resource, namespace), {
        query: { limit: String(limit), continue: token, labelSelector, fieldSelector },
        ...(metadataOnly && { accept: METADATA_LIST }),
        meter: options.meter ?? meter,
        signal,
      });
    } catch (error) {
      if (isTooLarge()) return undefined;
      throw error;
    }
  }
}

function decodeEvent(line: string): WatchEvent {
  let event: WatchEvent | { type: "ERROR"; object: unknown };
  try {
    event = decode(line) as typeof event;
  } catch {
    // Not a ConnectionError, after which a watch resumes and would meet the same event again.
    throw new ApiError(500, "InternalError", "the cluster sent an event that is not JSON");
  }
  if (event.type === "ERROR") throw statusError(event.object, 500);
  return event;
}
