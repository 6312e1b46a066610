import {
  conditionOf,
  describeRef,
  hasStatus,
  resourcePath,
  type Client,
  type Condition,
  type Discovery,
  type PatchOperation,
  type TypeRef,
} from "@svcbind/kube";
import { expect, vi } from "vitest";
import { parseManifests, ref, type Manifest, type Target } from "./manifests.js";

/** Retries until `check` stops throwing. The limit only ends a test that would hang. */
export function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  return vi.waitFor(check, { timeout: Number(process.env.WAIT_MS ?? 60_000), interval: 50 });
}

/** Reads and writes in one namespace. Cluster-scoped kinds work too, and an object's own namespace wins. */
export class Namespace {
  constructor(
    readonly name: string,
    readonly client: Client,
    private readonly discovery: Discovery,
  ) {}

  async create(object: Manifest): Promise<Manifest> {
    const { resource, location } = await this.#locate(object);
    return this.client.create(resource, { ...object, metadata: { ...object.metadata, ...location } });
  }

  /** Server-side apply, forced and strict about unknown fields, of an object, several, or YAML text. */
  apply(object: Manifest): Promise<Manifest>;
  apply(objects: string | readonly Manifest[]): Promise<Manifest[]>;
  async apply(given: Manifest | string | readonly Manifest[]) {
    if (typeof given === "string") return this.apply(parseManifests(given));
    if (!("kind" in given)) {
      const applied = [];
      for (const object of given) applied.push(await this.apply(object));
      return applied;
    }
    const { resource, location } = await this.#locate(given);
    return this.client.request<Manifest>("PATCH", resourcePath(resource, location.namespace, location.name), {
      query: { force: "true", fieldValidation: "Strict" },
      body: given,
      contentType: "application/apply-patch+yaml",
    });
  }

  async get(target: Target): Promise<Manifest> {
    const { resource, location } = await this.#locate(target);
    return this.client.get(resource, location);
  }

  async find(target: Target): Promise<Manifest | undefined> {
    const { resource, location } = await this.#locate(target);
    return this.client.find(resource, location);
  }

  async list(type: TypeRef, labelSelector?: string): Promise<Manifest[]> {
    return this.client.list(await this.discovery.resolve(type), { namespace: this.name, labelSelector });
  }

  /** An object is a merge patch, in which null removes a field. An array is a JSON patch. */
  async patch(target: Target, patch: Record<string, unknown> | PatchOperation[]): Promise<Manifest> {
    const { resource, location } = await this.#locate(target);
    return this.client.patch(resource, location, patch);
  }

  /** Merges into the status, whether or not the kind has a status subresource. */
  async setStatus(target: Target, status: object | null): Promise<Manifest> {
    const { resource, location } = await this.#locate(target);
    try {
      return await this.client.patch(resource, location, { status }, "status");
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
      return this.client.patch(resource, location, { status });
    }
  }

  async delete(target: Target) {
    const { resource, location } = await this.#locate(target);
    await this.client.delete(resource, location);
  }

  /** A Secret, given itself, its name, or anything that names it in `status.binding`. */
  async secretOf(target: Target | string): Promise<Manifest> {
    if (typeof target === "string") return this.get({ apiVersion: "v1", kind: "Secret", name: target });
    const object = await this.get(target);
    if (object.kind === "Secret") return object;
    const name = object.status?.binding?.name;
    if (!name)
      throw new Error(`${describeRef(ref(object))} names no Secret: ${JSON.stringify(object.status)}`);
    return this.secretOf(name);
  }

  /** That Secret's entries, decoded. */
  async entries(target: Target | string, encoding: BufferEncoding = "utf8"): Promise<Record<string, string>> {
    const data = Object.entries<string>((await this.secretOf(target)).data ?? {});
    return Object.fromEntries(
      data.map(([key, value]) => [key, Buffer.from(value, "base64").toString(encoding)]),
    );
  }

  /** Waits until the entries are exactly these. */
  expectEntries(target: Target | string, entries: object) {
    return eventually(async () => expect(await this.entries(target)).toEqual(entries));
  }

  /** Waits for a condition at the object's current generation, and gives the object. */
  expectCondition(target: Target, wanted: WantedCondition): Promise<Manifest> {
    const { type = "Ready", status, reason, message = "" } = wanted;
    return eventually(async () => {
      const object = await this.get(target);
      const found = conditionOf(object, type);
      const { generation } = object.metadata;
      const seen = `${describeRef(ref(object))}, generation ${generation}, has the status ${JSON.stringify(object.status)}`;
      expect(found, seen).toMatchObject({ status, ...(reason && { reason }) });
      expect(found?.message ?? "", seen).toMatch(message);
      expect(found?.observedGeneration ?? object.status.observedGeneration, seen).toBe(generation);
      return object;
    });
  }

  expectReady(target: Target) {
    return this.expectCondition(target, { status: "True" });
  }

  expectNotReady(target: Target, reason?: string, message?: string | RegExp) {
    return this.expectCondition(target, { status: "False", reason, message });
  }

  expectGone(target: Target) {
    return eventually(async () => expect(await this.find(target)).toBeUndefined());
  }

  async #locate(target: Target) {
    const resource = await this.discovery.resolve(target);
    const own: string | undefined = "metadata" in target ? target.metadata.namespace : undefined;
    const namespace = resource.namespaced ? (own ?? this.name) : undefined;
    return { resource, location: { namespace, name: ref(target).name } };
  }
}

export interface WantedCondition {
  /** Default: Ready. */
  type?: string;
  status: Condition["status"];
  reason?: string;
  /** A part of the message, or a pattern. */
  message?: string | RegExp;
}
