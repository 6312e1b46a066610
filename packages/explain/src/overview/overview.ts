import { BINDING_KINDS, findWorkloads, resolveBinding, serviceBindingKind, targetOf } from "@svcbind/core";
import { isMapperKind, staleLinkOf } from "@svcbind/conventions";
import { compareText, conditionOf, describeRef, isObserved, NotReady, refOf } from "@svcbind/kube";
import { SECRET, StartupError, textAt } from "@svcbind/kube";
import type { Client, KubeObject, ObjectRef, Reader } from "@svcbind/kube";
import { bindingNameOf, identityOf, serviceOf, upstreamRefs } from "@svcbind/mapper-sdk/internal";
import { checkEntries } from "../entry-checks.js";
import { listIfServed, NOT_RUNNING } from "../inspection.js";
import { Snapshot } from "./snapshot.js";

/** The link that keeps a binding from being Ready, or its credentials from being current. */
export interface BrokenLink extends ObjectRef {
  reason: string;
  message: string;
}

/** One binding. `svcbind status -o json` prints this, so its fields are public. */
export interface BindingHealth {
  namespace: string;
  name: string;
  service: ObjectRef | undefined;
  workloads: ObjectRef[];
  /** `Stale` is Ready with a broken link upstream. `Paused` is Ready with a paused one. */
  health: "Ready" | "Paused" | "Stale" | "Revoked" | "Broken";
  /** When the binding Secret's data last changed, if its service says. */
  lastRotation: string | undefined;
  brokenLink: BrokenLink | undefined;
}

export interface Overview {
  /** Whether nothing is broken. A pause is deliberate, and does not count. */
  healthy: boolean;
  bindings: BindingHealth[];
  /** What the caller could not see, and so was not checked. */
  unseen: string[];
}

type Trouble = Pick<BindingHealth, "health" | "brokenLink">;

const trouble = (health: Trouble["health"], ref: ObjectRef, reason: string, message: string): Trouble => {
  const { apiVersion, kind, namespace, name } = ref;
  return { health, brokenLink: { apiVersion, kind, namespace, name, reason, message } };
};

const unwritten = (health: Trouble["health"], object: KubeObject): Trouble =>
  trouble(health, refOf(object), NOT_RUNNING, "its status is absent, or for an earlier spec");

class Survey {
  readonly unseen = new Set<string>();

  constructor(private readonly reader: Reader) {}

  async healthOf(binding: KubeObject): Promise<BindingHealth> {
    const { namespace = "", name } = binding.metadata;
    const ref = serviceOf(binding);
    const found = ref && (await this.#attempt(async () => ({ service: await this.reader.get(ref) })));
    const service = found?.service;
    const { apiVersion, kind, name: named } = targetOf(binding);
    const selected = named ? undefined : await this.#attempt(() => findWorkloads(binding, this.reader));
    const absence =
      ref && found && !service
        ? trouble("Broken", ref, "NotFound", `${describeRef(ref)} does not exist`)
        : undefined;
    return {
      namespace,
      name,
      service: ref,
      workloads: named ? [{ apiVersion, kind, namespace, name: named }] : (selected ?? []).map(refOf),
      lastRotation: textAt(service, "status", "revisionTime"),
      ...(absence ?? (await this.#troubleOf(binding, service))),
    };
  }

  async #troubleOf(binding: KubeObject, service: KubeObject | undefined): Promise<Trouble> {
    const ready = conditionOf(binding);
    if (!ready || !isObserved(binding)) return unwritten("Broken", binding);
    const upstream = service && (await this.#upstreamTrouble(service));
    if (ready.status !== "True") {
      const isServices = conditionOf(binding, "ServiceAvailable")?.status === "False";
      return isServices && upstream
        ? { ...upstream, health: "Broken" }
        : trouble("Broken", refOf(binding), ready.reason, ready.message);
    }
    if (upstream?.health === "Revoked") return upstream;
    const ofSecret = service && (await this.#secretTrouble(binding, service));
    const upToDate = conditionOf(binding, "UpToDate");
    // The caller may not see the chain, and the core has.
    const reported =
      !service && upToDate?.status === "False"
        ? trouble(healthFor(upToDate.reason), refOf(binding), upToDate.reason, upToDate.message)
        : undefined;
    return ofSecret ?? upstream ?? reported ?? { health: "Ready", brokenLink: undefined };
  }

  async #upstreamTrouble(service: KubeObject): Promise<Trouble | undefined> {
    const { namespace = "" } = service.metadata;
    if (!(await this.#attempt(() => isMapperKind(service, namespace, this.reader)))) return undefined;
    const stalled = await this.#firstUnobserved(service, new Set());
    if (stalled) return unwritten("Stale", stalled);
    const stale = staleLinkOf(service);
    if (!stale) return undefined;
    const ref = { namespace, ...stale };
    const object = await this.reader
      .get(ref)
      .catch((error: unknown) => (error instanceof NotReady ? undefined : Promise.reject(error)));
    const message =
      (object && conditionOf(object)?.message) ?? conditionOf(service, "UpToDate")?.message ?? "";
    return trouble(healthFor(stale.state), ref, stale.reason, message);
  }

  /** A mapper whose controller has stopped cannot say so itself. */
  async #firstUnobserved(mapper: KubeObject, seen: Set<string>): Promise<KubeObject | undefined> {
    if (!isObserved(mapper)) return mapper;
    for (const ref of upstreamRefs(mapper)) {
      if (ref.namespace || seen.has(identityOf(ref))) continue;
      seen.add(identityOf(ref));
      const next = await this.#attempt(() =>
        this.reader.get({ ...ref, namespace: mapper.metadata.namespace }),
      );
      const found = next && (await this.#firstUnobserved(next, seen));
      if (found) return found;
    }
    return undefined;
  }

  /** What the core cannot know, since it never reads a Secret. */
  async #secretTrouble(binding: KubeObject, service: KubeObject): Promise<Trouble | undefined> {
    const ref = { ...SECRET, namespace: binding.metadata.namespace, name: bindingNameOf(service) ?? "" };
    const found = await this.#attempt(async () => ({ secret: await this.reader.get(ref) }));
    if (!found) return undefined;
    if (!found.secret) return trouble("Broken", ref, "NotFound", `${describeRef(ref)} does not exist`);
    const [finding] = checkEntries(
      await resolveBinding(binding, this.reader),
      Object.keys(found.secret.data ?? {}),
    );
    return finding && trouble("Broken", refOf(binding), finding.reason, `${finding.cause}; ${finding.fix}`);
  }

  async #attempt<T>(read: () => Promise<T>): Promise<T | undefined> {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof NotReady)) throw error;
      if (error.reason !== "KindNotFound") this.unseen.add(error.message);
      return undefined;
    }
  }
}

function healthFor(state: string): Trouble["health"] {
  return state === "Paused" || state === "Revoked" ? state : "Stale";
}

/** The health of every binding in a namespace, or with none, in the cluster. Throws StartupError. */
export async function overview(client: Client, namespace: string | undefined): Promise<Overview> {
  const snapshot = new Snapshot(client, namespace);
  const survey = new Survey(snapshot);
  const bindings: BindingHealth[] = [];
  for (const kind of BINDING_KINDS) {
    const isRequired = kind === serviceBindingKind;
    const listing = isRequired ? snapshot.list(kind, undefined, {}) : listIfServed(snapshot, kind, undefined);
    const listed = await listing.catch((error: unknown) => {
      if (!(error instanceof NotReady)) throw error;
      if (isRequired) throw new StartupError(error.message);
      survey.unseen.add(error.message);
      return [];
    });
    for (const binding of listed)
      if (!binding.metadata.deletionTimestamp) bindings.push(await survey.healthOf(binding));
  }
  bindings.sort((a, b) => compareText(a.namespace, b.namespace) || compareText(a.name, b.name));
  const healthy = bindings.every(({ health }) => health === "Ready" || health === "Paused");
  return { healthy, bindings, unseen: [...survey.unseen] };
}
