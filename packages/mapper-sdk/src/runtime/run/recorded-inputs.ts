import { isMapperKind } from "@svcbind/conventions";
import { UP_TO_DATE } from "@svcbind/conventions";
import {
  conditionOf,
  describeRef,
  isObserved,
  isSecret,
  NotReady,
  refOf,
  SECRET,
  splitApiVersion,
} from "@svcbind/kube";
import type { KubeObject, LabelSelector, Reader, Resource, TypeRef, View } from "@svcbind/kube";
import { ownEntries, type Entries } from "../../contract/entries.js";
import { isEmptied, REVOKED } from "../revocation/grants.js";
import type { InputRef, Inputs, InputType } from "../../contract/inputs.js";
import { bindingNameOf, identityOf, namedRef, writerOf, type NamedRef } from "../output/provenance.js";
import { ReadRecord, UPSTREAM_PENDING } from "./read-record.js";
import type { RunInputs } from "../../contract/context.js";
import { outsideMapper } from "./stray-errors.js";

/** A vendor's mapper may use the reason for something else, but only the SDK sets it on both conditions. */
export const isRevokedMapper = (mapper: KubeObject): boolean =>
  conditionOf(mapper)?.reason === REVOKED && conditionOf(mapper, UP_TO_DATE)?.reason === REVOKED;

/** The reads of one evaluation in one namespace. */
export class RecordedInputs implements RunInputs {
  constructor(
    private readonly reader: Reader,
    private readonly record: ReadRecord,
    private readonly namespace: string = record.namespace,
  ) {}

  find(ref: InputRef): Promise<KubeObject | undefined> {
    this.record.requests.push(ref);
    return this.#find(ref);
  }

  async get(ref: InputRef): Promise<KubeObject> {
    const object = await this.find(ref);
    if (!object) throw this.notFound("SourceNotFound", ref);
    return object;
  }

  list(type: InputType, selector: LabelSelector, view?: View): Promise<KubeObject[]> {
    this.record.requests.push({ apiVersion: type.apiVersion, kind: type.kind });
    return this.#guard(async () => {
      await this.#checkPlural(type);
      const objects = await this.reader.list(type, this.namespace, selector, view);
      for (const object of objects) {
        this.record.objects.push(refOf(object));
        if (isSecret(object)) this.record.secrets.add(object);
      }
      return objects;
    });
  }

  async entries(object: KubeObject): Promise<Entries> {
    // It may come from a list, whose items are no inputs until they are used.
    await this.use(object);
    return ownEntries(object) ?? this.bindingEntries(object);
  }

  resource(type: TypeRef): Promise<Resource> {
    return this.#guard(() => this.reader.resource(type, this.namespace));
  }

  findClusterScoped({ apiVersion, kind, name }: NamedRef): Promise<KubeObject | undefined> {
    return this.#guard(async () => {
      await this.#checkDeclared({ apiVersion, kind });
      this.record.objects.push({ apiVersion, kind, name });
      return this.reader.get({ apiVersion, kind, name });
    });
  }

  listClusterScoped({ apiVersion, kind }: TypeRef, selector: LabelSelector = {}): Promise<KubeObject[]> {
    return this.#guard(async () => {
      await this.#checkDeclared({ apiVersion, kind });
      return this.reader.list({ apiVersion, kind }, undefined, selector);
    });
  }

  inNamespace(namespace: string): RunInputs {
    if (this.record.mayCrossNamespaces) return new RecordedInputs(this.reader, this.record, namespace);
    throw new NotReady("MapperFailed", "only an import may read another namespace");
  }

  /** The entries of a service's binding Secret, which must exist. */
  async bindingEntries(service: KubeObject): Promise<Entries> {
    const name = await this.bindingName(service);
    const secret = isSecret(service) ? service : await this.#find({ ...SECRET, name });
    const entries = secret && ownEntries(secret);
    if (entries) return entries;
    throw new NotReady("SecretNotFound", {
      cause: `${describeRef(namedRef(service))} names Secret ${JSON.stringify(name)} in status.binding, but it does not exist`,
      fix: "see why its controller has not made it",
    });
  }

  async bindingName(service: KubeObject): Promise<string> {
    const name = bindingNameOf(service);
    if (name !== undefined) return name;
    throw new NotReady("ServiceMissingBinding", {
      cause: `${describeRef(namedRef(service))} has no status.binding`,
      fix: (await this.isMapper(service))
        ? "see its Ready condition, and that its controller runs"
        : "wait for its operator, or read it with a JSONPath mapper if it publishes none",
    });
  }

  isMapper(type: TypeRef): Promise<boolean> {
    return this.#guard(() => isMapperKind(type, this.namespace, this.reader));
  }

  /** Makes the object an input. Throws if it is revoked, or is a mapper whose output is for an older spec. */
  async use(object: KubeObject): Promise<void> {
    const { record, namespace } = this;
    if (isSecret(object)) record.secrets.add(object);
    const isMapper = await this.isMapper(object);
    const upstream = isMapper ? namedRef(object) : writerOf(object);
    if (upstream) record.upstream.set(`${namespace}/${identityOf(upstream)}`, { ...upstream, namespace });
    if (isMapper ? isRevokedMapper(object) : isEmptied(object)) {
      record.revokedInput ??= refOf(object);
      throw new NotReady(REVOKED, `${describeRef(namedRef(object))} was emptied`);
    }
    if (isMapper && bindingNameOf(object) !== undefined && !isObserved(object)) {
      throw new NotReady(UPSTREAM_PENDING, {
        cause: `waiting for ${describeRef(namedRef(object))} to apply its latest spec`,
        fix: "if this lasts, see that its controller runs",
      });
    }
  }

  notFound(reason: string, ref: InputRef): NotReady {
    return new NotReady(reason, {
      cause: `${describeRef(ref)} does not exist in namespace ${JSON.stringify(this.namespace)}`,
      fix: "create it, or correct its name",
    });
  }

  #find(ref: InputRef): Promise<KubeObject | undefined> {
    return this.#guard(async () => {
      const target = {
        apiVersion: ref.apiVersion,
        kind: ref.kind,
        name: ref.name,
        namespace: this.namespace,
      };
      this.record.objects.push(target);
      await this.#checkPlural(ref);
      const object = await this.reader.get(target);
      if (object) await this.use(object);
      return object;
    });
  }

  async #checkDeclared(type: TypeRef): Promise<void> {
    const { group } = splitApiVersion(type.apiVersion);
    const { plural } = await this.reader.resource(type, undefined);
    const isDeclared = this.record.fixedReads.some(
      (read) => read.clusterScoped && read.apiGroup === group && read.resource === plural,
    );
    if (!isDeclared)
      throw new NotReady("MapperFailed", `the mapper reads ${plural} without declaring them in alsoReads`);
  }

  // The admission policy checks the author's rights on the stated plural, so it must be the real one.
  async #checkPlural({ resource: stated, ...type }: InputType): Promise<void> {
    if (stated === undefined) return;
    const { plural, isGuess } = await this.reader.resource(type, this.namespace);
    if (isGuess || stated === plural) return;
    throw new NotReady("ResourceMismatch", {
      cause: `${JSON.stringify(stated)} is not the plural of ${type.kind}`,
      fix: `set resource to ${JSON.stringify(plural)}`,
    });
  }

  #guard<T>(read: () => Promise<T>): Promise<T> {
    return this.record.guard(() => outsideMapper(read));
  }
}

/** A mapper's reads, for a further loop of its controller. */
export function inputsIn(namespace: string, reader: Reader): Inputs {
  return new RecordedInputs(reader, new ReadRecord(namespace, [], false));
}
