import type { Resource } from "./api/resource.js";
import { guessPlural } from "./names.js";
import { compareText, groupKind, isRecord, isSecret, refOf } from "./objects.js";
import type { KubeObject, ObjectRef, TypeRef } from "./objects.js";
import type { Reader } from "./reader.js";
import { checkSelector, matchesSelector, type LabelSelector } from "./selectors.js";

const keyOf = (ref: ObjectRef): string => JSON.stringify([groupKind(ref), ref.namespace, ref.name]);

/** Folds `stringData` into `data`, as the API server does. */
function asStored(object: KubeObject): KubeObject {
  if (!isSecret(object) || !isRecord(object.stringData)) return object;
  const { stringData, ...rest } = object;
  const encoded = Object.entries(stringData as Record<string, string>).map(
    ([name, text]) => [name, Buffer.from(text).toString("base64")] as const,
  );
  return { ...rest, data: { ...(object.data as object | undefined), ...Object.fromEntries(encoded) } };
}

/** A Reader over given objects, for work with no cluster. Every kind exists, in every version. */
export class MemoryReader implements Reader {
  readonly #objects = new Map<string, KubeObject>();
  readonly #resources: Map<string, Resource>;

  /** The plural of a kind that is not among `resources` is guessed. */
  constructor(objects: Iterable<KubeObject> = [], resources: readonly Resource[] = []) {
    this.#resources = new Map(resources.map((resource) => [groupKind(resource), resource]));
    for (const object of objects) this.put(object);
  }

  put(object: KubeObject): void {
    this.#objects.set(keyOf(refOf(object)), asStored(object));
  }

  async resource({ apiVersion, kind }: TypeRef, namespace: string | undefined): Promise<Resource> {
    const guess = { plural: guessPlural(kind), namespaced: namespace !== undefined, isGuess: true };
    return { ...(this.#resources.get(groupKind({ apiVersion, kind })) ?? guess), apiVersion, kind };
  }

  async get(ref: ObjectRef): Promise<KubeObject | undefined> {
    return this.#objects.get(keyOf(ref));
  }

  async list(type: TypeRef, namespace: string | undefined, selector: LabelSelector): Promise<KubeObject[]> {
    checkSelector(selector);
    return [...this.#objects.values()]
      .filter(
        (object) =>
          groupKind(object) === groupKind(type) &&
          (namespace ?? object.metadata.namespace) === object.metadata.namespace,
      )
      .filter(({ metadata }) => matchesSelector(selector, metadata.labels))
      .sort((a, b) => compareText(a.metadata.name, b.metadata.name));
  }
}
