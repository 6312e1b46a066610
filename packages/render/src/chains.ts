import { isDeepStrictEqual } from "node:util";
import { refOf } from "@svcbind/kube";
import type {
  KubeObject,
  LabelSelector,
  MemoryReader,
  ObjectRef,
  Reader,
  Resource,
  TypeRef,
} from "@svcbind/kube";
import type { Mapper } from "@svcbind/mapper-sdk";
import { LIMITS, previewMapper, REVISION_ANNOTATION, type Preview } from "@svcbind/mapper-sdk/internal";
import { idOf, outputRefOf } from "./identity.js";
import type { Placeholders } from "./placeholders.js";

export interface ChainMember {
  mapper: Mapper;
  object: KubeObject;
  /** What its controller would have written. One that is being deleted has none. */
  preview?: Preview;
}

/** Stands for the random token that the controller would give new data, on which a workload may restart. */
const NEW_REVISION = "new";

function withRevision({ status, secret, warnings = [] }: Preview, before: KubeObject | undefined): Preview {
  if (!secret || (before && status.revision && isDeepStrictEqual(before.data ?? {}, secret.data ?? {})))
    return { status, secret, warnings };
  const { [REVISION_ANNOTATION]: _, ...annotations } = secret.metadata.annotations ?? {};
  return {
    warnings,
    status: { ...status, revision: NEW_REVISION },
    secret: { ...secret, metadata: { ...secret.metadata, annotations } },
  };
}

/**
 * Runs each mapper just before anything reads it or its output. Any other order would let a mapper see an
 * input that is not final, and keep what it made of that as its last good Secret.
 */
class Round implements Reader {
  hasChanged = false;
  readonly #started = new Set<ChainMember>();

  constructor(
    /** By the id of each mapper, and of its output. */
    private readonly links: ReadonlyMap<string, ChainMember>,
    private readonly store: MemoryReader,
    private readonly mappers: readonly Mapper[],
    private readonly now: Date,
    private readonly placeholders: Placeholders | undefined,
  ) {}

  resource(type: TypeRef, namespace: string | undefined): Promise<Resource> {
    return this.store.resource(type, namespace);
  }

  async get(ref: ObjectRef): Promise<KubeObject | undefined> {
    await this.run(this.links.get(idOf(ref)));
    return this.store.get(ref);
  }

  async list(type: TypeRef, namespace: string | undefined, selector: LabelSelector): Promise<KubeObject[]> {
    for (const match of await this.store.list(type, namespace, selector))
      await this.run(this.links.get(idOf(match)));
    return this.store.list(type, namespace, selector);
  }

  async run(link: ChainMember | undefined): Promise<void> {
    if (!link || link.object.metadata.deletionTimestamp) return;
    if (this.#started.has(link)) return;
    this.#started.add(link);

    const { mapper, object } = link;
    const run = (reader: Reader): Promise<Preview> =>
      previewMapper(mapper, object, reader, this.now, { mappers: this.mappers });
    const decided = await (this.placeholders?.preview(mapper, object, this, run) ?? run(this));
    const preview = withRevision(decided, decided.secret && (await this.store.get(refOf(decided.secret))));
    this.hasChanged ||= !isDeepStrictEqual(preview, link.preview);
    link.preview = preview;
    link.object = { ...link.object, status: preview.status };
    this.store.put(link.object);
    if (preview.secret) this.store.put(preview.secret);
  }
}

/** Brings the links, and the store, to the state in which their controllers would come to rest. */
export async function resolveChains(
  links: readonly ChainMember[],
  store: MemoryReader,
  mappers: readonly Mapper[],
  now: Date,
  placeholders: Placeholders | undefined,
): Promise<void> {
  const byId = new Map<string, ChainMember>();
  for (const link of links) {
    byId.set(idOf(link.object), link);
    if (link.mapper.role !== "forwarder") byId.set(idOf(outputRefOf(link.object)), link);
  }
  // One round decides all but cycles, whose members learn of them from one another's status.
  for (let rounds = 0; rounds <= LIMITS.chainDepth; rounds++) {
    const round = new Round(byId, store, mappers, now, placeholders);
    for (const link of links) await round.run(link);
    if (!round.hasChanged) return;
  }
}
