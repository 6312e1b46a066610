import { BINDING_KINDS } from "@svcbind/core";
import { conditionOf, describeRef, groupKind, isObserved, NotReady } from "@svcbind/kube";
import type { Diagnosis, KubeObject, LabelSelector, ObjectRef, Reader, TypeRef } from "@svcbind/kube";
import type { Mapper } from "@svcbind/mapper-sdk";
import { didYouMean } from "@svcbind/conventions";
import { annotationMistakes } from "./annotation-mistakes.js";
import { faultOf } from "./faults.js";
import { breaks, link, type Fault, type ChainLink } from "./report.js";

/** The reason of findings that a running controller clears within moments. */
export const NOT_RUNNING = "ControllerNotRunning";

export function isBindingKind(type: TypeRef): boolean {
  return BINDING_KINDS.some((kind) => groupKind(kind) === groupKind(type));
}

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

/** What one look at a namespace needs: reads that note what was refused, and the checks that all links share. */
export class Inspection {
  readonly unseen = new Set<string>();
  readonly warnings = new Set<string>();
  /** The controllers that the chain depends on. */
  readonly controllers = new Set<string>();

  constructor(
    readonly reader: Reader,
    readonly namespace: string,
    readonly mappers: readonly Mapper[],
  ) {}

  mapperFor(type: TypeRef): Mapper | undefined {
    return this.mappers.find(({ definition }) => groupKind(definition) === groupKind(type));
  }

  /** The mapper to whose controller a kind belongs, as its own or as a further one. */
  ownerOf(type: TypeRef): Mapper | undefined {
    return this.mappers.find(({ definition, otherKinds = [] }) =>
      [definition, ...otherKinds].some((each) => groupKind(each) === groupKind(type)),
    );
  }

  linkTo(ref: ObjectRef, role: ChainLink["role"]): ChainLink {
    return link(ref, role, ref.namespace === this.namespace ? undefined : ref.namespace);
  }

  warn({ kind, metadata }: KubeObject, text: string): void {
    this.warnings.add(`${kind}/${metadata.name}: ${text}`);
  }

  /** Undefined if it could not be read, which is noted together with what is therefore `unchecked`. */
  async attempt<T>(unchecked: string, read: () => Promise<T>): Promise<T | undefined> {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof NotReady)) throw error;
      if (error.reason !== "KindNotFound") this.unseen.add(`${unchecked}: ${error.message}`);
      return undefined;
    }
  }

  /** A kind that is not installed has no objects. Undefined if the caller may not list it. */
  list(
    unchecked: string,
    type: TypeRef,
    selector: LabelSelector = {},
    namespace = this.namespace,
  ): Promise<KubeObject[] | undefined> {
    return this.attempt(unchecked, () => listIfServed(this.reader, type, namespace, selector));
  }

  /** The link's object. If there is none, the link says why. */
  async load(link: ChainLink): Promise<KubeObject | undefined> {
    const { apiVersion, kind, name, namespace = this.namespace } = link;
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

  /** What the status of a mapper or binding says is wrong, or that nobody has written it. */
  statusFault(object: KubeObject, diagnosis?: Diagnosis): Fault | undefined {
    const controller = this.#controllerOf(object);
    if (controller) this.controllers.add(controller);
    const ready = conditionOf(object);
    if (object.metadata.deletionTimestamp) {
      const cause = `it is being deleted, and waits for: ${object.metadata.finalizers?.join(", ")}`;
      return { reason: "Terminating", cause, fix: "let the deletion finish, then create it again" };
    }
    if (!ready) return this.notRunning(object, "no controller has written its status");
    if (!isObserved(object)) return this.notRunning(object, "its status is for an earlier spec");
    return ready.status === "True" ? undefined : faultOf({ ...ready, diagnosis });
  }

  notRunning(type: TypeRef, cause: string): Fault {
    const name = this.#controllerOf(type);
    const start = name
      ? `start the ${name} controller (svcbind run ${name}, or the chart's ${this.#chartValue(name)})`
      : `start the controller of ${type.kind}`;
    return {
      reason: NOT_RUNNING,
      cause,
      fix: `${start}; if it runs, see its log, and that it watches this namespace`,
    };
  }

  #controllerOf(type: TypeRef): string | undefined {
    return isBindingKind(type) ? "core" : this.ownerOf(type)?.name;
  }

  #chartValue(controller: string): string {
    return controller === "core" ? "core.enabled=true" : `mappers.${controller}.enabled=true`;
  }

  #missingKind(type: TypeRef, error: NotReady): Fault {
    const controller = this.#controllerOf(type);
    const definition = [
      ...BINDING_KINDS,
      ...this.mappers.flatMap((mapper) => [mapper.definition, ...(mapper.otherKinds ?? [])]),
    ].find(({ apiVersion, kind }) => apiVersion === type.apiVersion && kind === type.kind);
    if (!controller || !definition) return faultOf(error);
    const fix = `install it with its controller: the chart's ${this.#chartValue(controller)}, or kubectl apply -f crds/${controller}`;
    return { reason: "KindNotFound", cause: `the CRD of ${type.kind} is not installed`, fix };
  }

  async #absence(link: ChainLink): Promise<Fault> {
    // The suggestion is a courtesy, so a refusal to list is not worth a note.
    const { namespace = this.namespace } = link;
    const siblings = await this.reader.list(link, namespace, {}).catch(() => []);
    const suggestion = didYouMean(
      link.name,
      siblings.map(({ metadata }) => metadata.name),
    );
    const cause = `${describeRef(link)} does not exist in namespace "${namespace}"`;
    return { reason: "NotFound", cause, fix: `create it, or correct the name${suggestion}` };
  }
}
