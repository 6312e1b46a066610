import { NotReady } from "@svcbind/mapper-sdk";
import { describeRef, splitApiVersion, visiblePart } from "@svcbind/mapper-sdk/internal";
import type { Inputs, InputType, KubeObject, LabelSelector } from "@svcbind/mapper-sdk";
import { Absence, SkippedSource } from "./absence.js";
import type { Paths } from "./paths.js";
import type { Source } from "./spec.js";

/** What the API server accepts as the name of any kind of object. */
const OBJECT_NAME = /^(?!\.\.?$)[^/%]{1,253}$/;

type Found = KubeObject | Absence;

/** The sources of one pass. Each is read once, when it is first needed, with the variables known by then. */
export class Sources {
  readonly #finders = new Map<string, () => Promise<Found>>();
  readonly #found = new Map<string, Found>();

  constructor(
    sources: readonly Source[],
    paths: Paths,
    private readonly service: KubeObject,
    private readonly read: Inputs,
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
    const type = typeOf(source, this.service);

    const find = async (): Promise<Found> => {
      if (source.selector) return list(type, source.selector, this.read);
      const parent = await this.get(source.source);
      const name = parent instanceof Absence ? parent : nameIn(parent);
      return name instanceof Absence ? name : findNamed(type, name, this.read);
    };
    return async () => {
      const found = applies(this.service) ? await find().catch(absentKind) : new SkippedSource(source.id);
      const isExcused = source.optional || found instanceof SkippedSource;
      if (found instanceof Absence && !isExcused) throw found.toError(owner);
      return found;
    };
  }
}

/** `GROUP/*` stands for the service's version, since an operator's kinds move to a new version together. */
function typeOf({ apiVersion, kind, resource }: Source, service: KubeObject): InputType {
  const { group, version } = splitApiVersion(apiVersion);
  const followed = `${group}/${splitApiVersion(service.apiVersion).version}`;
  return { apiVersion: group !== "" && version === "*" ? followed : apiVersion, kind, resource };
}

async function findNamed(type: InputType, name: string, read: Inputs): Promise<Found> {
  if (!OBJECT_NAME.test(name)) {
    const problem =
      name === "" ? "is empty" : 'is not one that an object can have (too long, or with "/" or "%")';
    return new Absence(
      "SourceNotFound",
      `the name ${problem}`,
      "wait for it to be set, or correct its template",
    );
  }
  const cause = `${describeRef({ kind: type.kind, name })} does not exist`;
  const fix = "create it, correct the name, or set optional";
  return (await read.find({ ...type, name })) ?? new Absence("SourceNotFound", cause, fix);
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
