import { BINDING_KINDS, findWorkloads, targetOf } from "@svcbind/core";
import { conditionOf, groupKind, isSecret, NotReady, refOf, SECRET } from "@svcbind/kube";
import type { KubeObject, ObjectRef, TypeRef } from "@svcbind/kube";
import { bindingNameOf, identityOf, serviceOf, upstreamRefs } from "@svcbind/mapper-sdk/internal";
import { previewOf } from "./drift.js";
import { faultOf } from "./faults.js";
import { isBindingKind, listIfServed, type Inspection } from "./inspection.js";
import { breaks, type ChainLink } from "./report.js";

const keyOf = (ref: ObjectRef): string => `${ref.namespace}/${identityOf(ref)}`;

/** A mapper, a grant or a binding, and the keys of all that it reads. */
interface Consumer {
  object: KubeObject;
  reads: Set<string>;
}

/** Follows a service or a Secret downstream, to the workloads. Each user is drawn once. */
export class UserWalk {
  readonly #byNamespace = new Map<string, Promise<Consumer[]>>();
  readonly #seen = new Set<string>();

  constructor(
    private readonly inspection: Inspection,
    private readonly mapperKinds: readonly TypeRef[],
  ) {}

  async usersOf(object: KubeObject): Promise<ChainLink[]> {
    const { namespace = "" } = object.metadata;
    this.#seen.add(keyOf(refOf(object)));
    // Whoever reads a service's binding Secret directly uses the service too. A forwarder's is not its own.
    const secret =
      this.inspection.mapperFor(object)?.role === "forwarder" ? undefined : bindingNameOf(object);
    const keys = [refOf(object), ...(secret ? [{ ...SECRET, namespace, name: secret }] : [])].map(keyOf);
    const consumers = this.#byNamespace.get(namespace) ?? this.#listConsumers(namespace);
    this.#byNamespace.set(namespace, consumers);
    const near = (await consumers).filter(({ reads }) => keys.some((key) => reads.has(key)));

    const links: ChainLink[] = [];
    for (const user of [...near.map((each) => each.object), ...(await this.#borrowersOf(object))]) {
      if (!this.#seen.has(keyOf(refOf(user)))) links.push(await this.#linkFor(user));
    }
    return links;
  }

  async #linkFor(user: KubeObject): Promise<ChainLink> {
    const { inspection } = this;
    const self = inspection.linkTo(refOf(user), isBindingKind(user) ? "binding" : "mapper");
    const ready = conditionOf(user);
    if (ready?.status === "False") breaks(self, faultOf(ready));
    if (!user.metadata.uid) self.state = "Unknown";
    if (self.role === "mapper") return { ...self, links: await this.usersOf(user) };

    this.#seen.add(keyOf(refOf(user)));
    const { name, apiVersion, kind } = targetOf(user);
    const selected = name
      ? undefined
      : await inspection.attempt("the workloads", () => findWorkloads(user, inspection.reader));
    const workloads = name
      ? [{ apiVersion, kind, name, namespace: user.metadata.namespace }]
      : (selected ?? []).map(refOf);
    return { ...self, links: workloads.map((ref) => inspection.linkTo(ref, "workload")) };
  }

  async #listConsumers(namespace: string): Promise<Consumer[]> {
    const { inspection } = this;
    const otherKinds = inspection.mappers.flatMap(({ otherKinds = [] }) =>
      otherKinds.filter((kind) => kind.namespaced),
    );
    const consumers: Consumer[] = [];
    for (const kind of [...otherKinds, ...this.mapperKinds, ...BINDING_KINDS]) {
      const objects = await inspection.list(`users in namespace "${namespace}"`, kind, {}, namespace);
      // A caller who may list none of them needs to hear that only once.
      if (!objects && namespace !== inspection.namespace) break;
      for (const object of objects ?? [])
        consumers.push({ object, reads: new Set((await this.#readsOf(object)).map(keyOf)) });
    }
    return consumers;
  }

  async #readsOf(object: KubeObject): Promise<ObjectRef[]> {
    const { inspection } = this;
    const { namespace } = object.metadata;
    const mapper = inspection.mapperFor(object);
    const service = serviceOf(object, mapper);
    const stated = [
      ...(service ? [service] : []),
      ...upstreamRefs(object).map((ref) => ({ namespace, ...ref })),
    ];
    if (mapper && mapper.role !== "forwarder") {
      const preview = mapper.role === "import" ? undefined : await previewOf(object, inspection);
      if (preview?.problem?.reason === "Forbidden")
        inspection.unseen.add(`all that mappers read: ${preview.problem.cause}`);
      return [...stated, ...(preview?.reads ?? [])];
    }

    // The others use their service's binding Secret. That of a mapper is found from the mapper.
    if (
      !service ||
      isSecret(service) ||
      this.mapperKinds.some((kind) => groupKind(kind) === groupKind(service))
    )
      return stated;
    const provisioned = await inspection.attempt("services", () => inspection.reader.get(service));
    const name = provisioned && bindingNameOf(provisioned);
    return name ? [...stated, { ...SECRET, namespace, name }] : stated;
  }

  /** The mappers in other namespaces that hold entries of a grant. One that the caller may not read is only named. */
  async #borrowersOf(grant: KubeObject): Promise<KubeObject[]> {
    const { inspection } = this;
    const owner = inspection.ownerOf(grant);
    const usersOf = owner?.otherKinds?.find((kind) => groupKind(kind) === groupKind(grant))?.usersOf;
    if (!owner || !usersOf) return [];
    try {
      return (await listIfServed(inspection.reader, owner.definition, undefined)).filter((each) => {
        const service = serviceOf(each, owner);
        return service && keyOf(service) === keyOf(refOf(grant)) && bindingNameOf(each) !== undefined;
      });
    } catch (error) {
      if (!(error instanceof NotReady)) throw error;
    }
    const borrowers: KubeObject[] = [];
    for (const ref of usersOf(grant)) {
      const { apiVersion, kind, namespace = "", name } = ref;
      const found = await inspection.attempt(`users in namespace "${namespace}"`, () =>
        inspection.reader.get(ref),
      );
      borrowers.push(found ?? { apiVersion, kind, metadata: { namespace, name } });
    }
    return borrowers;
  }
}
