import { isDeepStrictEqual } from "node:util";
import { conditionOf, fieldAt, isSecret, NotReady, SECRET, type KubeObject } from "@svcbind/kube";
import {
  asNamedRef,
  bindingNameOf,
  identityOf,
  isMapperKind,
  ownEntries,
  previewMapper,
  upstreamRefs,
  writerOf,
} from "@svcbind/mapper-sdk";
import type { Entries, NamedRef } from "@svcbind/mapper-sdk";
import type { Inspection } from "./inspection.js";
import { breaks, link, type Finding, type Link } from "./report.js";

/** A link, and the entries that it offers if they could be read. Values stay here, and never reach the link. */
export interface Offer {
  link: Link;
  entries?: Entries | undefined;
}

/** `given` is "none" where the service is known to have no binding, and undefined where it could not be read. */
type Given = Entries | "none" | undefined;

function compareEntries(own: Entries, given: Given): NonNullable<Link["entries"]> {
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

/** A status can be current and wrong all the same, if the inputs changed after the controller stopped. */
async function findDrift(object: KubeObject, inspection: Inspection): Promise<Finding | undefined> {
  const mapper = inspection.mapperFor(object);
  if (!mapper) return undefined;
  const { reader, namespace } = inspection;
  const { status, secret } = await previewMapper(mapper, object, reader, new Date());
  const due = conditionOf({ ...object, status });
  const actual = conditionOf(object);
  // The caller's rights are not the controller's, and some failures arise only in writing.
  const unknowable = ["Forbidden", "ApiUnavailable", "OutputRejected", "OutputContested"];
  if (!due || [due, actual].some((ready) => unknowable.includes(ready?.reason ?? ""))) return undefined;

  if (due.reason !== actual?.reason) {
    return inspection.notRunning(
      object,
      `its status says ${actual?.reason}, but its inputs now give ${due.reason}`,
    );
  }
  const written = secret && (await reader.get({ ...SECRET, namespace, name: secret.metadata.name }));
  const isCurrent =
    isDeepStrictEqual(written?.data ?? {}, secret?.data ?? {}) &&
    bindingNameOf(object) === bindingNameOf({ ...object, status });
  return isCurrent ? undefined : inspection.notRunning(object, "its output has not followed its inputs");
}

/** Follows one chain upstream. A link that was reached before is not drawn again, so cycles end. */
export class ServiceWalk {
  readonly #seen = new Set<string>();

  constructor(private readonly inspection: Inspection) {}

  /** `needsSecret` says whether the consumer fails when the service's binding Secret is absent. */
  async visit(ref: NamedRef, needsSecret: boolean): Promise<Offer | undefined> {
    if (this.#seen.has(identityOf(ref))) return undefined;
    this.#seen.add(identityOf(ref));

    const { inspection } = this;
    const isMapper = await isMapperKind(ref, inspection.namespace, inspection.reader).catch(
      (error: unknown) => (error instanceof NotReady ? false : Promise.reject(error)),
    );
    const self = link(ref, isMapper ? "mapper" : "service");
    const object = await inspection.load(self);
    if (!object) return { link: self };

    let given: Given;
    if (isMapper) {
      const reported = inspection.statusFinding(object);
      const isUnwritten = reported && reported.reason !== conditionOf(object)?.reason;
      const finding = isUnwritten ? reported : ((await findDrift(object, inspection)) ?? reported);
      if (finding) breaks(self, finding);
      given = await this.#visitInputs(object, self);
    } else {
      const writer = writerOf(object);
      if (writer) await this.#attach(self, writer, false);
    }

    const entries = await this.#entriesOf(object, self, needsSecret || isMapper);
    // The last good output of a broken mapper was made from other entries than today's.
    if (entries) self.entries = compareEntries(entries, self.state === "Ready" ? given : undefined);
    return { link: self, entries };
  }

  async #visitInputs(mapper: KubeObject, self: Link): Promise<Given> {
    const service =
      asNamedRef(fieldAt(mapper, "spec", "service")) ?? asNamedRef(fieldAt(mapper, "status", "service"));
    const given =
      service && (await this.#attach(self, service, conditionOf(mapper)?.reason === "SecretNotFound"));
    for (const other of upstreamRefs(mapper)) await this.#attach(self, other, false);
    return given;
  }

  async #attach(parent: Link, ref: NamedRef, needsSecret: boolean): Promise<Given> {
    const offer = await this.visit(ref, needsSecret);
    if (offer) parent.links.push(offer.link);
    return offer?.link.state === "Ready" && !offer.link.secret ? "none" : offer?.entries;
  }

  async #entriesOf(service: KubeObject, self: Link, needsSecret: boolean): Promise<Entries | undefined> {
    const name = bindingNameOf(service);
    if (name === undefined) return undefined;
    self.secret = name;
    if (isSecret(service)) return ownEntries(service);

    const { inspection } = this;
    const found = await inspection.attempt("entries, and whether their Secrets exist", async () => ({
      secret: await inspection.reader.get({ ...SECRET, namespace: inspection.namespace, name }),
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
