import { isMapperKind, PAUSED_ANNOTATION } from "@svcbind/conventions";
import { findWorkloads, resolveBinding, targetOf } from "@svcbind/core";
import { compareText, isSecret, refOf, SECRET, textAt, type KubeObject, type ObjectRef } from "@svcbind/kube";
import { bindingNameOf, serviceOf, writerOf } from "@svcbind/mapper-sdk/internal";
import { bindingFault, ENTRIES_UNCHECKED } from "../checks/binding.js";
import { mapperFault } from "../checks/drift.js";
import { isBindingKind, keyOf, type Inspection } from "../inspection.js";
import { podsMounting, readPods, tallyOf } from "../pods/tally.js";
import { secretReaders } from "../readers.js";
import { breaks, type ChainLink } from "../report.js";
import { countPods } from "./bindings.js";
import { borrowersOf, consumersByInput, previewedReads } from "./consumers.js";

/** A consumer is given credentials no earlier than it, and every link before it, was made. */
function heldSince(
  upstream: string | undefined,
  ...objects: (KubeObject | null | undefined)[]
): { since?: string } {
  const since = [upstream, ...objects.map((object) => object?.metadata.creationTimestamp)]
    .filter((time) => time !== undefined)
    .sort(compareText)
    .at(-1);
  return since ? { since } : {};
}

/** Follows a service or a Secret downstream, to the workloads. Each user is drawn once. */
export class UserWalk {
  readonly #seen = new Set<string>();

  constructor(private readonly inspection: Inspection) {}

  /** `since` is when the object itself was given the credentials. */
  async usersOf(object: KubeObject, since = object.metadata.creationTimestamp): Promise<ChainLink[]> {
    const { inspection } = this;
    const { namespace = "" } = object.metadata;
    const isSource = this.#seen.size === 0;
    this.#seen.add(keyOf(refOf(object)));
    const isMapper = await isMapperKind(object, namespace, inspection.reader);
    const ofMappersOnly = (isMapper || writerOf(object) !== undefined) && object.metadata.uid !== undefined;
    const isGrant = !isMapper && inspection.ownerOf(object) !== undefined;
    const consumers = await consumersByInput(namespace, ofMappersOnly || isGrant, inspection);

    const own = [
      refOf(object),
      ...[writerOf(object) ?? []].flat().map((writer) => ({ ...writer, namespace })),
    ];
    const direct = own.flatMap((ref) => consumers.get(keyOf(ref)) ?? []);
    const secrets = await this.#secretsOf(object, isSource && !isMapper && !isGrant ? direct : []);
    const ofSecrets = secrets.flatMap((ref) => consumers.get(keyOf(ref)) ?? []);

    const links: ChainLink[] = [];
    for (const user of [...direct, ...ofSecrets, ...(await borrowersOf(object, inspection))]) {
      if (this.#seen.has(keyOf(refOf(user)))) continue;
      this.#seen.add(keyOf(refOf(user)));
      links.push(
        await (isBindingKind(user) ? this.#bindingLink(user, since) : this.#mapperLink(user, since)),
      );
    }
    for (const secret of secrets) links.push(...(await this.#readerLinks(secret, object, since)));
    return links;
  }

  /** Whoever reads these uses the object too. An operator's Secrets are those that its mappers read. */
  async #secretsOf(object: KubeObject, mappers: readonly KubeObject[]): Promise<ObjectRef[]> {
    const { inspection } = this;
    const { namespace } = object.metadata;
    // A forwarder's Secret is not its own.
    const name = inspection.mapperFor(object)?.role === "forwarder" ? undefined : bindingNameOf(object);
    const names = new Set(name ? [name] : []);
    for (const mapper of isSecret(object) ? [] : mappers) {
      const service = serviceOf(mapper, inspection.mapperFor(mapper));
      if (!service || keyOf(service) !== keyOf(refOf(object))) continue;
      for (const read of await previewedReads(mapper, inspection))
        if (isSecret(read) && read.namespace === namespace) names.add(read.name);
    }
    return [...names].map((each) => ({ ...SECRET, namespace, name: each }));
  }

  async #mapperLink(mapper: KubeObject, upstreamSince: string | undefined): Promise<ChainLink> {
    const { inspection } = this;
    const self = inspection.linkTo(refOf(mapper), "mapper");
    // An import may have waited long for its grant, or have come from another export.
    const granted = textAt(mapper, "status", "grant", "since");
    if (!mapper.metadata.uid) return { ...self, state: "Unknown", ...heldSince(granted) };
    breaks(self, await mapperFault(mapper, inspection));
    if (mapper.metadata.annotations?.[PAUSED_ANNOTATION] === "true") self.isPaused = true;
    const name = bindingNameOf(mapper);
    if (name) self.secret = name;
    const held = heldSince(granted ?? upstreamSince, mapper);
    return { ...self, ...held, links: await this.usersOf(mapper, held.since) };
  }

  async #bindingLink(binding: KubeObject, upstreamSince: string | undefined): Promise<ChainLink> {
    const { inspection } = this;
    const { namespace } = binding.metadata;
    const self = { ...inspection.linkTo(refOf(binding), "binding"), ...heldSince(upstreamSince, binding) };
    const secret = bindingNameOf(binding);
    if (secret) self.secret = secret;
    const workloads = await inspection.attempt("the workloads", () =>
      findWorkloads(binding, inspection.reader),
    );
    breaks(
      self,
      await bindingFault(await resolveBinding(binding, inspection.reader), workloads ?? [], inspection),
    );
    const { name, ...type } = targetOf(binding);
    if (!workloads) inspection.noteBlindSpot("pods", namespace);
    if (!workloads && name)
      self.links.push({ ...inspection.linkTo({ ...type, namespace, name }, "workload"), state: "Unknown" });
    const counted = new Set<string>();
    const add = async (workload: KubeObject): Promise<void> => {
      const each = { ...inspection.linkTo(refOf(workload), "workload"), ...heldSince(self.since, workload) };
      for (const { pod } of await countPods(each, workload, binding, inspection))
        counted.add(pod.metadata.name);
      self.links.push(each);
    };
    for (const workload of workloads ?? []) await add(workload);
    // A Pod can outlive its workload, or be taken out of it by a change of labels.
    for (const pod of secret ? await podsMounting(binding, secret, inspection) : [])
      if (!counted.has(pod.metadata.name)) await add(pod);
    return self;
  }

  async #readerLinks(ref: ObjectRef, source: KubeObject, since: string | undefined): Promise<ChainLink[]> {
    const { inspection } = this;
    const readers = (await secretReaders(ref.namespace ?? "", inspection)).get(ref.name)?.values() ?? [];
    const links: ChainLink[] = [];
    for (const { ref: reader, workload, pods } of readers) {
      // An operator's own Pods are the service, and not its users.
      const owners = [reader, ...(workload?.metadata.ownerReferences ?? [])];
      if (owners.some((owner) => keyOf({ ...owner, namespace: ref.namespace }) === keyOf(refOf(source))))
        continue;
      const secret = (await inspection.find(ENTRIES_UNCHECKED, ref)) ?? undefined;
      const service = bindingNameOf(source) === ref.name ? source : undefined;
      const tally = tallyOf(await readPods(pods, { name: ref.name, secret, service }, inspection));
      links.push({
        ...inspection.linkTo(reader, "workload"),
        secret: ref.name,
        ...heldSince(since, workload, secret),
        ...(tally && { pods: tally }),
      });
    }
    return links;
  }
}
