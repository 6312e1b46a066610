import { PAUSED_ANNOTATION } from "@svcbind/conventions";
import { conditionOf, isSecret, NotReady, SECRET, type KubeObject, type ObjectRef } from "@svcbind/kube";
import type { Entries } from "@svcbind/mapper-sdk";
import {
  bindingNameOf,
  isMapperKind,
  ownEntries,
  serviceOf,
  upstreamRefs,
  writerOf,
} from "@svcbind/mapper-sdk/internal";
import { mapperFault } from "../checks/drift.js";
import { ENTRIES_UNCHECKED } from "../checks/binding.js";
import { keyOf, type Inspection } from "../inspection.js";
import { breaks, type ChainLink } from "../report.js";

/** A link, and the entries that it offers if they could be read. Values stay here, and never reach the link. */
export interface Offer {
  link: ChainLink;
  entries?: Entries | undefined;
  /** For a link with no Secret of its own, what it was given. */
  passesOn?: Given;
}

/** `given` is "none" where the service is known to have no binding, and undefined where it could not be read. */
type Given = Entries | "none" | undefined;

function compareEntries(own: Entries, given: Given): NonNullable<ChainLink["entries"]> {
  const all = own.names();
  if (!given) return { all };
  if (given === "none") return { all, added: all, overridden: [], dropped: [] };
  return {
    all,
    added: all.filter((name) => !given.has(name)),
    overridden: all.filter((name) => given.has(name) && !given.bytes(name).equals(own.bytes(name))),
    dropped: given.names().filter((name) => !own.has(name)),
  };
}

/** Follows one chain upstream. A link that was reached before is not drawn again, so cycles end. */
export class ServiceWalk {
  readonly #seen = new Set<string>();

  constructor(private readonly inspection: Inspection) {}

  /** `needsSecret` says whether the consumer fails when the service's binding Secret is absent. */
  async visit(given: ObjectRef, needsSecret: boolean): Promise<Offer | undefined> {
    const { inspection } = this;
    const ref = { ...given, namespace: given.namespace ?? inspection.home ?? "" };
    const key = keyOf(ref);
    if (this.#seen.has(key)) return undefined;
    this.#seen.add(key);

    const isMapper = await isMapperKind(ref, ref.namespace, inspection.reader).catch((error: unknown) =>
      error instanceof NotReady ? false : Promise.reject(error),
    );
    // A controller's further kind, such as a grant, stands in the chain as a mapper does, and has no entries of its own.
    const isOtherKind = !isMapper && inspection.ownerOf(ref) !== undefined;
    const self = inspection.linkTo(ref, isMapper || isOtherKind ? "mapper" : "service");
    const object = await inspection.load(self);
    if (!object) return { link: self };

    let inputs: Given;
    if (isMapper || isOtherKind) {
      breaks(self, await mapperFault(object, inspection));
      if (object.metadata.annotations?.[PAUSED_ANNOTATION] === "true") {
        self.isPaused = true;
        inspection.warn(object, "it is paused, so the credentials may be stale");
      }
      inputs = await this.#visitInputs(object, self);
    } else {
      const writer = writerOf(object);
      if (writer) await this.#attach(self, { ...writer, namespace: ref.namespace }, false);
    }

    const entries = await this.#entriesOf(object, self, needsSecret || isMapper);
    // The last good output of a broken mapper was made from other entries than today's.
    if (entries) self.entries = compareEntries(entries, self.state === "Ready" ? inputs : undefined);
    return { link: self, entries, passesOn: isOtherKind ? inputs : undefined };
  }

  async #visitInputs(mapper: KubeObject, self: ChainLink): Promise<Given> {
    const { namespace } = mapper.metadata;
    const service = serviceOf(mapper, this.inspection.mapperFor(mapper));
    const given =
      service && (await this.#attach(self, service, conditionOf(mapper)?.reason === "SecretNotFound"));
    for (const other of upstreamRefs(mapper)) await this.#attach(self, { namespace, ...other }, false);
    return given;
  }

  async #attach(parent: ChainLink, ref: ObjectRef, needsSecret: boolean): Promise<Given> {
    const offer = await this.visit(ref, needsSecret);
    if (offer) parent.links.push(offer.link);
    if (offer?.link.role === "mapper" && !offer.link.secret) return offer.passesOn;
    return offer?.link.state === "Ready" && !offer.link.secret ? "none" : offer?.entries;
  }

  async #entriesOf(service: KubeObject, self: ChainLink, needsSecret: boolean): Promise<Entries | undefined> {
    const name = bindingNameOf(service);
    if (name === undefined) return undefined;
    self.secret = name;
    if (isSecret(service)) return ownEntries(service);

    const { inspection } = this;
    const found = await inspection.attempt(ENTRIES_UNCHECKED, async () => ({
      secret: await inspection.reader.get({ ...SECRET, namespace: service.metadata.namespace, name }),
    }));
    if (found && !found.secret && needsSecret && self.state === "Ready") {
      const cause = `its status.binding names Secret "${name}", which does not exist`;
      breaks(self, {
        reason: "SecretNotFound",
        cause,
        fix: `see why the controller of ${self.kind} has not made it`,
      });
    }
    return found?.secret && ownEntries(found.secret);
  }
}
