import { conditionOf, hasStatus } from "@svcbind/kube";
import { outputName } from "@svcbind/mapper-sdk/internal";
import { Random } from "../fuzz/random.js";
import { secret, type Manifest } from "../support/manifests.js";
import { idOf, type Change } from "./journal.js";
import { isPassing, type Stage } from "./stage.js";
import { ACCOUNTS, PINNED, USUAL_ACCOUNT } from "./world/accounts.js";
import { CLUSTER_RECIPE, FURTHER_MAPPERS, GENERATED, MAPPERS, SECRET_WRITERS } from "./world/mappers.js";
import { CERTIFICATE, DATABASES, password, SECRETS, SETTINGS } from "./world/operator.js";
import { pod, POD_BINDING } from "./world/pods.js";
import { SHARING, TENANTS } from "./world/sharing.js";
import type { Body, Slot } from "./world/slot.js";
import { BINDINGS, MAPPING, WORKLOADS } from "./world/workloads.js";

/** Each write of a user gives this annotation a new value, so any other write is a controller's. */
const STAMP = "example.com/write";
/** On the Secrets that users make. */
const STRANGER_LABEL = "example.com/stranger";

export const isStrangers = ({ kind, metadata }: Manifest) =>
  kind === "Secret" && metadata.labels?.[STRANGER_LABEL];

const FIRST_SLOTS = [...SECRETS, SETTINGS, ...DATABASES, ...MAPPERS, ...WORKLOADS, MAPPING, ...BINDINGS];
const SLOTS = [
  ...FIRST_SLOTS,
  CERTIFICATE,
  CLUSTER_RECIPE,
  ...FURTHER_MAPPERS,
  ...ACCOUNTS,
  ...SHARING,
  POD_BINDING,
];
const MERGE = "application/merge-patch+json";

// Repairs of an object slow down, to five minutes, until its rival has been quiet for one. Rest would wait for that.
const MOST_UNDOINGS = 4;
const QUIET_MS = 100_000;

/** The tenants, who change their objects at random. A change that a fault defeats is given up. */
export class Users {
  changes = 0;
  /** The UIDs of the objects that users have asked to delete. */
  readonly #deleted = new Set<string>();
  /** The objects that random changes leave alone for now. */
  readonly #reserved = new Set<string>();
  readonly #sound = new Set<string>();
  readonly #undoings = new Map<string, { count: number; at: number }>();
  readonly #backups = new Map<string, Manifest>();
  readonly #turns = new Map<string, number>();
  #stamps = 0;
  #rounds = 0;

  constructor(
    private readonly stage: Stage,
    private readonly seed: number,
  ) {}

  /** An earlier release has only the first of them. */
  get #slots() {
    return SLOTS.every((slot) => this.stage.serves(slot)) ? SLOTS : FIRST_SLOTS;
  }

  /** Whether a user made this write. Any other is a controller's, or the garbage collector's. */
  made({ before, after }: Change) {
    if (!after) return this.#deleted.has(before!.metadata.uid);
    const stamp = after.metadata.annotations?.[STAMP];
    return stamp !== undefined && stamp !== before?.metadata.annotations?.[STAMP];
  }

  /** Tries until the faults let it through. */
  async write(slot: Slot, tenant: string, body: Body, { isSound = true } = {}) {
    const id = idOf(this.#build(slot, tenant, {}));
    this.#sound.delete(id);
    await this.stage.persist(() => this.#put("write", this.#build(slot, tenant, body)));
    if (isSound) this.#sound.add(id);
  }

  remove(slot: Slot, tenant: string) {
    return this.stage.persist(() => this.#delete(this.#build(slot, tenant, {})));
  }

  /** No random change is made to these objects during the work. */
  async keepOff(objects: [Slot, tenant: string][], work: () => Promise<void>) {
    const ids = objects.map(([slot, tenant]) => idOf(this.#build(slot, tenant, {})));
    for (const id of ids) this.#reserved.add(id);
    await work();
    for (const id of ids) this.#reserved.delete(id);
  }

  /** A Pod cannot follow an edit of its binding, so none is left for a rest. */
  async removePods() {
    await this.stage.journal.catchUp();
    for (const object of this.stage.journal.objects())
      if (object.kind === "Pod") await this.stage.persist(() => this.#delete(object));
  }

  async moveIn() {
    for (const name of TENANTS)
      await this.stage.apply({ apiVersion: "v1", kind: "Namespace", metadata: { name } });
    await this.mend();
  }

  /** The same seed gives a tenant the same sequence of changes. */
  async change(tenant: string) {
    const index = (this.#turns.get(tenant) ?? 0) + 1;
    this.#turns.set(tenant, index);
    this.changes++;
    const random = new Random(this.seed, index * TENANTS.length + TENANTS.indexOf(tenant));
    const roll = random.below(20);
    const change: Promise<unknown> =
      roll < 2
        ? this.#meddle(tenant, random)
        : roll < 3
          ? this.#replacePod(tenant, random)
          : this.#rewrite(tenant, random);
    await change.catch((error) => isPassing(error) || Promise.reject(error));
  }

  /** Makes every input sound, and leaves alone those that are. */
  async mend() {
    const { stage } = this;
    const random = new Random(this.seed, --this.#rounds);
    await stage.journal.catchUp();
    for (const tenant of TENANTS) {
      for (const slot of SECRET_WRITERS) {
        const output = stage.journal.find(outputOf(slot, tenant));
        if (output && isStrangers(output)) await stage.persist(() => this.#delete(output));
      }
      for (const slot of this.#slots) {
        const object = this.#build(slot, tenant, slot.sound(random, tenant));
        const live = stage.journal.find(object);
        if (!live || !this.#sound.has(idOf(object)) || hasEmptyRoot(live))
          await this.write(slot, tenant, object);
      }
    }
  }

  /** Call at rest. Sound inputs do not mend a Password that is in dispute, or a Recipe that has chosen another account. */
  async startAfresh() {
    const { stage } = this;
    for (const tenant of TENANTS) {
      for (const slot of [GENERATED, PINNED]) {
        const [live, output] = [this.#build(slot, tenant, {}), outputOf(slot, tenant)].map((each) =>
          stage.journal.find(each),
        );
        const isUsual = slot !== PINNED || output?.data.username === btoa(USUAL_ACCOUNT);
        if (!live || (conditionOf(live)?.status === "True" && isUsual)) continue;
        await this.remove(slot, tenant);
        await stage.persist(() => this.#delete(outputOf(slot, tenant)));
      }
    }
    await this.mend();
  }

  /** Rotates every password and host, and gives each binding a new spec. */
  async renew() {
    const random = new Random(this.seed, --this.#rounds);
    for (const tenant of TENANTS) {
      for (const slot of [...SECRETS, ...DATABASES, ...BINDINGS])
        await this.write(slot, tenant, slot.sound(random, tenant));
    }
  }

  async #rewrite(tenant: string, random: Random) {
    const slot = random.pick(
      this.#slots
        .filter(({ kind }) => this.stage.options.only?.includes(kind) ?? true)
        .flatMap((each) => Array<Slot>(each.weight ?? 1).fill(each)),
    );
    if (slot.isClusterScoped && tenant !== TENANTS[0]) return;
    const body = slot.sound(random, tenant);
    const flawed = random.oneIn(slot.brokenOneIn ?? 5) ? slot.broken?.(body, random) : undefined;
    const object = this.#build(slot, tenant, flawed ?? body);
    const id = idOf(object);
    const action = random.below(20);
    if (this.#reserved.has(id)) return;

    if (action < 3) await this.#delete(object);
    if (action === 0 || (action === 1 && MAPPERS.includes(slot))) return;
    if (WORKLOADS.includes(slot)) return this.#redeploy(object, random);
    this.#sound.delete(id);
    await this.#put(flawed ? "break" : "write", object);
    if (!flawed) this.#sound.add(id);
  }

  async #replacePod(tenant: string, random: Random) {
    if (!this.#slots.includes(POD_BINDING)) return;
    const object = pod(tenant, `pod-${random.below(3)}`, this.#stamp());
    await this.#delete(object);
    // The policy refuses it while its binding or the webhook is not there.
    await this.stage
      .send("POST", object)
      .catch((error) => hasStatus(error, 403, 422) || Promise.reject(error));
  }

  async #redeploy(workload: Manifest, random: Random) {
    const { stage } = this;
    const id = idOf(workload);
    const [live, backup] = [stage.journal.find(workload), this.#backups.get(id)];
    const way = random.pick(["apply", "apply", "replace", "restore", "relabel", "relabel"]);
    if (live && random.oneIn(3)) this.#backups.set(id, live);
    if (!live || (way !== "relabel" && !this.#mayUndo(id))) {
      return live ? undefined : this.#put("create", workload);
    }

    stage.report.note("user", `${way} ${id}`);
    if (way === "apply") await stage.apply(workload).catch(ignoreHalfRemovedContainer);
    else if (way === "relabel") await stage.send("PATCH", workload, { metadata: workload.metadata }, MERGE);
    else if (way === "replace" || !backup) await this.#put(way, workload);
    else {
      // It comes back with the projections that it had then.
      const { labels, annotations } = backup.metadata;
      const metadata = { ...workload.metadata, labels, annotations: { ...annotations, ...this.#stamp() } };
      await this.#put(way, { ...workload, metadata, spec: backup.spec });
    }
  }

  /** Deletes or edits a mapper's output, or puts a stranger's Secret in its place. */
  async #meddle(tenant: string, random: Random) {
    const { stage } = this;
    const slot = random.pick(SECRET_WRITERS.filter((each) => stage.serves(each)));
    const output = outputOf(slot, tenant);
    const { data } = secret("", { password: password(random) });
    const way = random.pick(["delete", "edit", "squat", "squat as another's"]);
    const live = stage.journal.find(output);
    if (live && isStrangers(live)) return this.#delete(live);
    if (!this.#mayUndo(idOf(output))) return;

    stage.report.note("user", `${way} ${idOf(output)}`);
    const metadata = { ...output.metadata, annotations: this.#stamp() };
    if (way === "edit") return stage.send("PATCH", output, { metadata, data }, MERGE);
    await this.#delete(output);
    if (way === "delete") return;
    if (way === "squat as another's") {
      const owner = { apiVersion: "v1", kind: "Namespace", name: tenant };
      const { uid } = (await stage.client.request<Manifest>("GET", `/api/v1/namespaces/${tenant}`)).metadata;
      const mark = { "svcbind.service.binding/mapper": `${slot.kind}.mapping.service.binding/${slot.name}` };
      Object.assign(metadata.annotations, mark);
      Object.assign(metadata, { ownerReferences: [{ ...owner, uid, controller: true }] });
    }
    await stage.send("POST", {
      ...output,
      metadata: { ...metadata, labels: { [STRANGER_LABEL]: "true" } },
      data,
    });
  }

  #mayUndo(id: string) {
    const last = this.#undoings.get(id);
    const count = last && performance.now() - last.at < QUIET_MS ? last.count : 0;
    if (count < MOST_UNDOINGS) this.#undoings.set(id, { count: count + 1, at: performance.now() });
    return count < MOST_UNDOINGS;
  }

  #stamp() {
    return { [STAMP]: String(++this.#stamps) };
  }

  #build(slot: Slot, tenant: string, body: Body): Manifest {
    const { apiVersion, kind, name } = slot;
    const { labels, annotations } = (body.metadata ?? {}) as Manifest["metadata"];
    const metadata = {
      name,
      ...(!slot.isClusterScoped && { namespace: tenant }),
      labels: kind === "Secret" ? { [STRANGER_LABEL]: "true" } : labels,
      annotations: { ...annotations, ...this.#stamp() },
    };
    return { ...body, apiVersion, kind, metadata };
  }

  /** Creates the object, or replaces it whole. */
  async #put(why: string, object: Manifest) {
    const { stage } = this;
    stage.report.note("user", `${why} ${idOf(object)}`);
    const resourceVersion = stage.journal.find(object)?.metadata.resourceVersion;
    if (!resourceVersion) await stage.send("POST", object);
    else await stage.send("PUT", { ...object, metadata: { ...object.metadata, resourceVersion } });
  }

  async #delete(object: Manifest) {
    const { stage } = this;
    stage.report.note("user", `delete ${idOf(object)}`);
    const live = stage.journal.find(object);
    if (!live) return;
    this.#deleted.add(live.metadata.uid);
    await stage.send("DELETE", object, { preconditions: { uid: live.metadata.uid } });
    await stage.journal.catchUp();
  }
}

/** An apply cannot drop a container in which another manager has fields: an earlier replace, or a core that is down. */
function ignoreHalfRemovedContainer(error: unknown) {
  if (!hasStatus(error, 422) || !error.message.includes("image: Required value")) throw error;
}

/** For the same reason, an apply that drops a variable can leave its name behind. */
const hasEmptyRoot = (object: Manifest) => JSON.stringify(object).includes('{"name":"SERVICE_BINDING_ROOT"}');

function outputOf(slot: Slot, namespace: string): Manifest {
  return { apiVersion: "v1", kind: "Secret", metadata: { namespace, name: outputName(slot) } };
}
