import { describeDiagnosis, MemoryReader, NotReady, refOf, SECRET } from "@svcbind/kube";
import type { KubeObject, LabelSelector, ObjectRef, Reader, Resource, TypeRef } from "@svcbind/kube";
import {
  bindingNameOf,
  outputName,
  previewMapper,
  serviceOf,
  type Preview,
} from "@svcbind/mapper-sdk/internal";
import { ifReadable } from "../lookups.js";
import { isKind, type Surroundings } from "../request.js";

/** These will not pass by themselves, as the absence of a Secret that the operator is still making will. */
const LASTING = /^(Recipe|Invalid|Choice|Preset|ServiceUnsupported|SourceElsewhere)/;
/** Where no operator is at work, what is absent has been mistyped. */
const ABSENT = /^(Source|Entry|Value)NotFound$/;
/** These depend on the Recipe's spec alone. */
const OF_WORDING = ["RecipeNotFound", "RecipeAmbiguous", "InvalidParameter", "PresetNotFound"];

/** A Recipe's advice is about its spec, which `bind` writes from flags. */
function refusal({ reason, cause, fix }: NonNullable<Preview["problem"]>): NotReady {
  const isOfParameter =
    reason.startsWith("Choice") || reason === "InvalidParameter" || reason === "InvalidFacts";
  const flags = isOfParameter
    ? "\nParameters are set with --user, --database, --type, --port or --param NAME=VALUE."
    : "";
  return new NotReady(reason, describeDiagnosis({ cause, fix }) + flags);
}

/** The cluster as it will be once some mappers have been applied, and their controllers have acted. */
export class Rehearsal implements Reader {
  readonly #planned = new MemoryReader();
  /** Outputs that will change, to what cannot be told yet. */
  readonly #unknown = new Set<string>();

  constructor(
    private readonly around: Surroundings,
    private readonly clusterRecipes: readonly KubeObject[],
  ) {}

  resource(type: TypeRef, namespace: string | undefined): Promise<Resource> {
    return this.around.reader.resource(type, namespace);
  }

  async get(ref: ObjectRef): Promise<KubeObject | undefined> {
    if (isKind(ref, SECRET) && this.#unknown.has(`${ref.namespace}/${ref.name}`)) return undefined;
    return (await this.#planned.get(ref)) ?? this.around.reader.get(ref);
  }

  list(type: TypeRef, namespace: string | undefined, selector: LabelSelector): Promise<KubeObject[]> {
    return this.around.reader.list(type, namespace, selector);
  }

  /** What the mapper would give, with the memory of the one that has its name. */
  async preview(object: KubeObject): Promise<Preview> {
    const live = await ifReadable(this.get(refOf(object)));
    const annotations = { ...live?.metadata.annotations, ...object.metadata.annotations };
    return this.#run(
      { ...live, ...object, metadata: { ...live?.metadata, ...object.metadata, annotations } },
      this,
    );
  }

  /** What the mapper would give if it had no past. */
  previewAfresh(object: KubeObject): Promise<Preview> {
    return this.#run({ ...object, metadata: { ...object.metadata, name: "svcbind-rehearsal" } }, this);
  }

  /** Throws NotReady for a mistake. Later reads see the mapper, and its output if that can be told. */
  async add(object: KubeObject): Promise<void> {
    const { problem, status, secret } = await this.preview(object);
    const { reason = "" } = problem ?? {};
    const hasOperator = serviceOf(object)?.apiVersion !== "v1";
    // A step may be a vendor's mapper that only the controller has loaded.
    const isMistake = LASTING.test(reason) ? reason !== "InvalidRecipe" : !hasOperator && ABSENT.test(reason);
    if (problem && isMistake) throw refusal(problem);
    this.#put(object, problem ? {} : status, problem ? undefined : secret);
  }

  /** For a mapper that exists, and has yet to make its first output. */
  awaitOutput(mapper: KubeObject): void {
    this.#put(mapper, {}, undefined);
  }

  /** For a mapper that will give what `twin` does, from inputs that the caller may not be able to read. */
  async addLike(object: KubeObject, twin: KubeObject): Promise<void> {
    const ref = { ...SECRET, namespace: twin.metadata.namespace, name: bindingNameOf(twin) ?? "" };
    const secret = await ifReadable(this.get(ref));
    const metadata = { namespace: ref.namespace ?? "", name: outputName(refOf(object)) };
    const isSelf = twin.metadata.name === object.metadata.name;
    if (!isSelf)
      this.#put(object, twin.status as object, secret && { ...SECRET, metadata, data: secret.data });
  }

  /** Checks a Recipe's recipe, parameters and preset, which takes no right on its service. Throws NotReady. */
  async checkWording(recipe: KubeObject): Promise<void> {
    const { name, namespace = "", ...type } = serviceOf(recipe)!;
    const standIn = { ...type, metadata: { name, namespace }, status: { binding: { name } } };
    const world = new MemoryReader([
      ...this.clusterRecipes,
      standIn,
      { ...SECRET, metadata: { name, namespace } },
    ]);
    const { problem } = await this.#run(recipe, world);
    if (problem && OF_WORDING.includes(problem.reason)) throw refusal(problem);
  }

  #run(object: KubeObject, reader: Reader): Promise<Preview> {
    const { mappers } = this.around;
    const mapper = mappers.find(({ definition }) => isKind(object, definition))!;
    return previewMapper(mapper, object, reader, new Date(), { mappers });
  }

  #put(object: KubeObject, status: object, secret: KubeObject | undefined): void {
    const name = outputName(refOf(object));
    const settled = { observedGeneration: undefined, binding: { name }, revision: "planned" };
    this.#planned.put({ ...object, status: { ...status, ...settled } });
    if (secret) this.#planned.put(secret);
    else this.#unknown.add(`${object.metadata.namespace}/${name}`);
  }
}
