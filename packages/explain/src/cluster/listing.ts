import { matchesSelector, type KubeObject, type LabelSelector } from "@svcbind/kube";

/** Appends to the list under a key. */
export function addTo<Key, Value>(groups: Map<Key, Value[]>, key: Key, value: Value): void {
  const group = groups.get(key);
  if (group) group.push(value);
  else groups.set(key, [value]);
}

/** The objects of one kind, indexed so that ten thousand questions do not each look at all of them. */
export class Listing {
  readonly #byName = new Map<string, KubeObject>();
  readonly #byNamespace = new Map<string | undefined, KubeObject[]>();
  #byLabel: Map<string, KubeObject[]> | undefined;

  constructor(private readonly objects: KubeObject[]) {
    for (const object of objects) {
      const { namespace, name } = object.metadata;
      this.#byName.set(`${namespace}/${name}`, object);
      addTo(this.#byNamespace, namespace, object);
    }
  }

  get(namespace: string | undefined, name: string): KubeObject | undefined {
    return this.#byName.get(`${namespace}/${name}`);
  }

  select(namespace: string | undefined, selector: LabelSelector): KubeObject[] {
    let fewest = namespace === undefined ? this.objects : (this.#byNamespace.get(namespace) ?? []);
    if (namespace !== undefined)
      for (const [key, value] of Object.entries(selector.matchLabels ?? {})) {
        const labelled = (this.#byLabel ??= this.#indexLabels()).get(`${namespace} ${key}=${value}`) ?? [];
        if (labelled.length < fewest.length) fewest = labelled;
      }
    return fewest.filter(({ metadata }) => matchesSelector(selector, metadata.labels));
  }

  #indexLabels(): Map<string, KubeObject[]> {
    const index = new Map<string, KubeObject[]>();
    for (const object of this.objects)
      for (const [key, value] of Object.entries(object.metadata.labels ?? {}))
        addTo(index, `${object.metadata.namespace} ${key}=${value}`, object);
    return index;
  }
}
