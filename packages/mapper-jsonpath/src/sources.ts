import { NotReady } from "@svcbind/mapper-sdk";
import { describeRef, splitApiVersion, visiblePart } from "@svcbind/mapper-sdk/internal";
import type { Inputs, InputType, KubeObject, LabelSelector } from "@svcbind/mapper-sdk";
import { Absence, SkippedSource } from "./absence.js";
import type { Advice } from "./advice.js";
import type { Paths } from "./paths.js";
import type { Source } from "./spec.js";

/** What the API server accepts as the name of any kind of object. */
const OBJECT_NAME = /^(?!\.\.?$)[^/%]{1,253}$/;

type Found = KubeObject | Absence;

/** The sources of one run. Each is read once, when it is first needed, with the variables known by then. */
export class Sources {
  readonly #finders = new Map<string, () => Promise<Found>>();
  readonly #found = new Map<string, Found>();

  constructor(
    sources: readonly Source[],
    paths: Paths,
    private readonly service: KubeObject,
    private readonly read: Inputs,
    private readonly advice: Advice,
    private readonly markPublic: (text: string) => void,
  ) {
    for (const source of sources) this.#finders.set(source.id, this.#compile(source, paths));
  }

  /** Refuses an id that no source has. */
  check(owner: string, id: string | undefined, known = "spec.sources has"): void {
    if (id === undefined || this.#finders.has(id)) return;
    throw new NotReady("InvalidSpec", {
      cause: `${owner}: there is no source ${JSON.stringify(id)}`,
      fix: `${known}: ${[...this.#finders.keys()].join(", ") || "none"}`,
    });
  }

  /** With no id, the service. Only an optional or skipped source gives an Absence: any other throws it. */
  async get(id: string | undefined): Promise<Found> {
    if (id === undefined) return this.service;
    const found = this.#found.get(id) ?? (await this.#finders.get(id)!());
    this.#found.set(id, found);
    return found;
  }

  /** A source that is not optional must exist, even if nothing reads it. */
  async readAll(): Promise<void> {
    for (const id of this.#finders.keys()) await this.get(id);
  }

  #compile(source: Source, paths: Paths): () => Promise<Found> {
    const owner = `source ${JSON.stringify(source.id)}`;
    this.check(owner, source.source, "the sources before it are");
    const applies = paths.guard(owner, source);
    const nameIn = paths.template(owner, "name", source.name ?? "");
    const namespaceIn = paths.template(owner, "namespace", source.namespace ?? "");
    const adviceIn = paths.template(owner, "advice", source.advice ?? "");
    const type = typeOf(source, this.service);

    const find = async (): Promise<Found> => {
      if (source.selector) return list(type, source.selector, this.read);
      const parent = await this.get(source.source);
      if (parent instanceof Absence) return parent;
      const name = nameIn(parent);
      if (name instanceof Absence) return name;
      const namespace = namespaceIn(parent);
      const isHere =
        namespace instanceof Absence || ["", this.service.metadata.namespace].includes(namespace);
      return isHere ? findNamed(type, name, this.read, this.advice) : elsewhere(type.kind, name, namespace);
    };
    return async () => {
      const found = applies(this.service) ? await find().catch(absentKind) : new SkippedSource(source.id);
      const isExcused = source.optional || found instanceof SkippedSource;
      if (!(found instanceof Absence) || isExcused) return found;
      const advice = adviceIn(this.service);
      if (advice instanceof Absence || advice === "") throw found.toError(owner);
      this.markPublic(advice);
      throw new Absence(found.reason, found.cause, advice).toError(owner);
    };
  }
}

/** `GROUP/*` stands for the service's version, since an operator's kinds move to a new version together. */
function typeOf({ apiVersion, kind, resource }: Source, service: KubeObject): InputType {
  const { group, version } = splitApiVersion(apiVersion);
  const followed = `${group}/${splitApiVersion(service.apiVersion).version}`;
  return { apiVersion: group !== "" && version === "*" ? followed : apiVersion, kind, resource };
}

async function findNamed(type: InputType, name: string, read: Inputs, advice: Advice): Promise<Found> {
  if (!OBJECT_NAME.test(name)) {
    const problem =
      name === "" ? "is empty" : 'is not one that an object can have (too long, or with "/" or "%")';
    return new Absence("SourceNotFound", `the name ${problem}`, advice.objectName);
  }
  const cause = `${describeRef({ kind: type.kind, name })} does not exist`;
  return (await read.find({ ...type, name })) ?? new Absence("SourceNotFound", cause, advice.object);
}

/** An object of the same name in this namespace is another object, and must never be read in its place. */
function elsewhere(kind: string, name: string, namespace: string): Absence {
  const cause = `${describeRef({ kind, name })} is in another namespace, ${JSON.stringify(namespace)}, and a mapper reads only its own`;
  const command = `svcbind bind ${kind.toLowerCase()}/${name} WORKLOAD -n ${namespace}`;
  return new Absence(
    "SourceElsewhere",
    cause,
    `bind it there (${command}), or share it from there with a BindingExport`,
  );
}

async function list(type: InputType, selector: LabelSelector, read: Inputs): Promise<KubeObject> {
  const objects = [...(await read.list(type, selector))];
  const items = objects.sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1)).map(visiblePart);
  return { apiVersion: "v1", kind: "List", metadata: { name: type.kind }, items };
}

/** With no such kind there is no such object. Any other refusal says nothing about whether it exists. */
function absentKind(error: unknown): Absence {
  if (!(error instanceof NotReady && error.reason === "KindNotFound")) throw error;
  return new Absence(error.reason, error.diagnosis.cause, error.diagnosis.fix);
}
