import { didYouMean } from "@svcbind/conventions";
import { BINDING_KINDS } from "@svcbind/core";
import { describeRef, groupKind, NotReady, refOf } from "@svcbind/kube";
import type { KubeObject, LabelSelector, ObjectRef, Reader, TypeRef } from "@svcbind/kube";
import type { Mapper } from "@svcbind/mapper-sdk";
import { identityOf } from "@svcbind/mapper-sdk/internal";
import { annotationMistakes } from "./checks/annotation-mistakes.js";
import { attempt, type Checkup } from "./checks/checkup.js";
import type { AccessReview } from "./cluster/access.js";
import { faultOf } from "./faults.js";
import { nameOf } from "./phrases.js";
import type { FileProbe } from "./pods/file-probe.js";
import { breaks, link, type BlindSpot, type ChainLink, type Fault, type WorkloadAtRisk } from "./report.js";

export const keyOf = (ref: ObjectRef): string => `${ref.namespace}/${identityOf(ref)}`;

export function isBindingKind(type: TypeRef): boolean {
  return BINDING_KINDS.some((kind) => groupKind(kind) === groupKind(type));
}

export const chartValue = (controller: string): string =>
  controller === "core" ? "core.enabled=true" : `mappers.${controller}.enabled=true`;

export async function listIfServed(
  reader: Reader,
  type: TypeRef,
  namespace: string | undefined,
  selector: LabelSelector = {},
): Promise<KubeObject[]> {
  try {
    return await reader.list({ apiVersion: type.apiVersion, kind: type.kind }, namespace, selector);
  } catch (error) {
    if (error instanceof NotReady && error.reason === "KindNotFound") return [];
    throw error;
  }
}

/** What one look at the cluster is made with. */
export interface Means {
  reader: Reader;
  /** The mappers whose work can be checked. Of any other, only the status is read. */
  mappers: readonly Mapper[];
  /** The kinds of all mappers that are installed. */
  mapperKinds(this: void): Promise<TypeRef[]>;
  review: AccessReview;
  /** By Lease, the renewal that an earlier look saw. */
  renewals: Map<string, string | undefined>;
  probe?: FileProbe | undefined;
}

/** One look at the cluster: reads that note what was refused, and what the checks have to say beside faults. */
export class Inspection {
  readonly now = new Date();
  readonly reader: Reader;
  readonly unseen = new Set<string>();
  readonly warnings = new Set<string>();
  /** By namespace. */
  readonly blindSpots = new Map<string | undefined, Set<BlindSpot>>();
  readonly atRisk = new Map<string, WorkloadAtRisk>();
  readonly #memos = new Map<string, Promise<unknown>>();

  constructor(
    readonly means: Means,
    /** The namespace that needs no naming. */
    readonly home: string | undefined,
  ) {
    this.reader = means.reader;
  }

  /** Works something out once for each key. */
  once<T>(key: string, work: () => Promise<T>): Promise<T> {
    const result = (this.#memos.get(key) as Promise<T> | undefined) ?? work();
    this.#memos.set(key, result);
    return result;
  }

  mapperFor(type: TypeRef): Mapper | undefined {
    return this.means.mappers.find(
      ({ definition }) => definition.kind === type.kind && groupKind(definition) === groupKind(type),
    );
  }

  /** The mapper to whose controller a kind belongs, as its own or as a further one. */
  ownerOf(type: TypeRef): Mapper | undefined {
    return (
      this.mapperFor(type) ??
      this.means.mappers.find(({ otherKinds }) =>
        otherKinds.some((each) => groupKind(each) === groupKind(type)),
      )
    );
  }

  controllerOf(type: TypeRef): string | undefined {
    return isBindingKind(type) ? "core" : this.ownerOf(type)?.name;
  }

  linkTo(ref: ObjectRef, role: ChainLink["role"]): ChainLink {
    return link(ref, role, ref.namespace === this.home ? undefined : ref.namespace);
  }

  warn(object: KubeObject, text: string): void {
    this.warnings.add(`${nameOf(refOf(object), this.home)}: ${text}`);
  }

  /** Takes over what a check has to say about an object, and gives the faults. */
  accept(object: KubeObject, { faults, warnings, unseen }: Checkup): Fault[] {
    for (const { cause, fix } of warnings) this.warn(object, `${cause}; ${fix}`);
    for (const note of unseen) this.unseen.add(note);
    return faults;
  }

  noteBlindSpot(spot: BlindSpot, namespace: string | undefined): void {
    this.blindSpots.set(namespace, (this.blindSpots.get(namespace) ?? new Set<BlindSpot>()).add(spot));
  }

  /** Undefined if it could not be read, which is noted together with what is therefore `unchecked`. */
  attempt<T>(unchecked: string, read: () => Promise<T>): Promise<T | undefined> {
    return attempt(unchecked, read, (note) => this.unseen.add(note));
  }

  /** Undefined if it could not be read, and null if it does not exist. */
  find(unchecked: string, ref: ObjectRef): Promise<KubeObject | null | undefined> {
    return this.attempt(unchecked, async () => (await this.reader.get(ref)) ?? null);
  }

  /** A kind that is not installed has no objects. Undefined if the caller may not list it. */
  list(
    unchecked: string,
    type: TypeRef,
    namespace: string | undefined,
    selector: LabelSelector = {},
  ): Promise<KubeObject[] | undefined> {
    return this.attempt(unchecked, () => listIfServed(this.reader, type, namespace, selector));
  }

  /** The link's object. If there is none, the link says why. */
  async load(link: ChainLink): Promise<KubeObject | undefined> {
    const { apiVersion, kind, name, namespace = this.home } = link;
    try {
      const object = await this.reader.get({ apiVersion, kind, name, namespace });
      if (!object) breaks(link, await this.#absence(link));
      else for (const mistake of annotationMistakes(object)) this.warn(object, mistake);
      return object;
    } catch (error) {
      if (!(error instanceof NotReady)) throw error;
      if (error.reason === "KindNotFound") breaks(link, this.#missingKind(link, error));
      else if (error.reason === "WrongScope") breaks(link, faultOf(error));
      else {
        link.state = "Unknown";
        this.unseen.add(`${describeRef(link)}: ${error.message}`);
      }
      return undefined;
    }
  }

  #missingKind(type: TypeRef, error: NotReady): Fault {
    const controller = this.controllerOf(type);
    const definition = [
      ...BINDING_KINDS,
      ...this.means.mappers.flatMap((mapper) => [mapper.definition, ...mapper.otherKinds]),
    ].find(({ apiVersion, kind }) => apiVersion === type.apiVersion && kind === type.kind);
    if (!controller || !definition) return faultOf(error);
    const fix = `install it with its controller: the chart's ${chartValue(controller)}, or kubectl apply -f crds/${controller}`;
    return { reason: "KindNotFound", cause: `the CRD of ${type.kind} is not installed`, fix };
  }

  async #absence(link: ChainLink): Promise<Fault> {
    // The suggestion is a courtesy, so a refusal to list is not worth a note.
    const { namespace = this.home } = link;
    const siblings = await this.reader.list(link, namespace, {}).catch(() => []);
    const suggestion = didYouMean(
      link.name,
      siblings.map(({ metadata }) => metadata.name),
    );
    const cause = `${describeRef(link)} does not exist in namespace "${namespace}"`;
    return { reason: "NotFound", cause, fix: `create it, or correct the name${suggestion}` };
  }
}
