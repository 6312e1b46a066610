import {
  bindAll,
  BindingIndex,
  BOUND_LABEL,
  holdsOn,
  planWorkload,
  type MappingOptions,
} from "@svcbind/core";
import { compareText, groupKind, type KubeObject, type Reader } from "@svcbind/kube";
import { resolveChains, type ChainMember } from "./chains.js";
import { entryMistakes } from "./entry-mistakes.js";
import { FileReader } from "./file-reader.js";
import { idOf } from "./identity.js";
import type { Kinds } from "./kinds.js";
import { Placeholders, provisionedServices } from "./placeholders.js";
import { knownResources } from "./resources.js";
import { appliedOver, withoutPlaceholders, withServerFields } from "./server-fields.js";

export interface RenderOptions extends Pick<MappingOptions, "oamNamespace"> {
  /** For objects that name none. Default: `default`. */
  namespace?: string | undefined;
  kinds: Kinds;
  /** Assume what operators will make. */
  placeholders?: boolean | undefined;
  /** Called when an object is given again, and so replaces the earlier one. */
  onReplace?(this: void, earlier: KubeObject, later: KubeObject): void;
}

/** Each list is sorted by namespace, kind and name. */
export interface Rendered {
  /** With their status. Other kinds of the mappers' controllers are among them, if they have one. */
  mappers: KubeObject[];
  /** The mappers' outputs. */
  secrets: KubeObject[];
  /** With their status. */
  bindings: KubeObject[];
  /** Those that a binding names or selects, and those that were bound before. */
  workloads: KubeObject[];
  /** All that was given, with the mappers' results in place. */
  reader: Reader;
  /** What the mappers have to remark. */
  warnings: string[];
  /** With `placeholders`: the entries that bindings name in vain. */
  mistakes: string[];
}

/** The time of every new condition, so that the same input gives the same output. */
const EPOCH = new Date(0);

const sorted = (objects: readonly KubeObject[]): KubeObject[] =>
  objects.toSorted((a, b) => compareText(idOf(a), idOf(b)));

/** The controller unbinds a workload that no binding wants any more. */
async function unbind(
  workloads: KubeObject[],
  bindings: KubeObject[],
  reader: Reader,
  options: MappingOptions,
): Promise<KubeObject[]> {
  const index = new BindingIndex();
  for (const binding of bindings) index.set(binding);
  const plans = workloads.map((workload) => {
    const keep = (key: string): boolean => {
      const recorded = index.get(workload.metadata.namespace ?? "", key);
      return recorded !== undefined && holdsOn(recorded.binding, workload);
    };
    return planWorkload(workload, [], reader, { ...options, keep });
  });
  return (await Promise.all(plans)).map(({ workload }) => workload);
}

/** Where the controllers would bring a cluster that holds these objects, which must be valid. None is changed. */
export async function render(given: readonly KubeObject[], options: RenderOptions): Promise<Rendered> {
  const { namespace: fallback = "default", kinds, oamNamespace, onReplace } = options;
  const resources = knownResources(given, kinds);

  const unique = new Map<string | KubeObject, { source: KubeObject; object: KubeObject }>();
  for (const source of given) {
    const { namespace, ...metadata } = source.metadata;
    const isNamespaced = resources.get(groupKind(source))?.namespaced ?? true;
    const object = {
      ...source,
      metadata: isNamespaced ? { ...metadata, namespace: namespace || fallback } : metadata,
    };
    const key = metadata.name ? idOf(object) : object;
    const earlier = unique.get(key);
    if (earlier) onReplace?.(earlier.source, source);
    unique.set(key, { source, object: earlier ? appliedOver(earlier.object, object) : object });
  }
  const objects = sorted(
    withServerFields(
      [...unique.values()].map(({ object }) => object),
      kinds,
    ),
  );
  const reader = new FileReader(objects, resources, kinds);

  const links = objects.flatMap((object): ChainMember[] => {
    const mapper = kinds.mapperOf(object);
    return mapper ? [{ mapper, object }] : [];
  });
  const placeholders = options.placeholders ? new Placeholders(links.map(({ object }) => object)) : undefined;
  await resolveChains(links, reader, kinds.mappers, EPOCH, placeholders);
  const others: KubeObject[] = [];
  for (const object of objects) {
    const status = await kinds.otherKindOf(object)?.previewStatus?.(object, reader, EPOCH);
    if (status) others.push({ ...object, status });
  }

  const bindings = objects.filter((object) => kinds.isBinding(object));
  const mistakes: string[] = [];
  if (placeholders) {
    for (const service of await provisionedServices(bindings, reader)) reader.put(service);
    for (const binding of bindings)
      mistakes.push(...(await entryMistakes(binding, reader, (ref) => placeholders.isOpen(ref))));
  }
  const bound = await bindAll(bindings, reader, { oamNamespace, now: EPOCH });
  const planned = new Set(bound.workloads.map(idOf));
  const forsaken = objects.filter(
    (object) => object.metadata.labels?.[BOUND_LABEL] && !planned.has(idOf(object)),
  );
  const workloads = [...bound.workloads, ...(await unbind(forsaken, bindings, reader, { oamNamespace }))];

  const result = (list: KubeObject[]): KubeObject[] => sorted(list).map(withoutPlaceholders);
  return {
    mappers: result([...links.map(({ object }) => object), ...others]),
    secrets: result(links.flatMap(({ preview }) => preview?.secret ?? [])),
    bindings: result(bound.bindings),
    workloads: result(workloads),
    reader,
    mistakes,
    warnings: [
      ...(placeholders?.remarks ?? []),
      ...links.flatMap(({ object, preview }) =>
        (preview?.warnings ?? []).map(
          (text) => `${object.kind} ${object.metadata.namespace}/${object.metadata.name}: ${text}`,
        ),
      ),
    ],
  };
}
