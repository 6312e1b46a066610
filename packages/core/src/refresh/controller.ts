import { hasStatus, messageOf, pause } from "@svcbind/kube";
import type { Collection, Controller, KubeObject, Reader, Resource, Runtime, WorkQueue } from "@svcbind/kube";
import { REFRESHED_ANNOTATION } from "../api/names.js";
import { serviceBindingKind } from "../api/service-binding.js";
import { BindingIndex } from "../binding/binding-index.js";
import { resolveService } from "../binding/resolve.js";
import { bindingId } from "../binding/target.js";
import { watchBindings } from "../controller/watch-bindings.js";
import { asProblem, isProblem } from "../problem.js";
import { BOUND_PODS, mountOf, mountsOf, PodIndex, podKey } from "./bound-pods.js";
import { hasMissed, NEWCOMER_MS, nextTouch, Pace } from "./schedule.js";

const PODS: Resource = { apiVersion: "v1", kind: "Pod", plural: "pods", namespaced: true };

/** A Pod that still has touches coming. */
interface Debt {
  rotatedAt: number;
  touchedAt?: number;
}

/** Makes the kubelet refresh a Pod's files at once, by changing one annotation when a bound service's revision changes. */
class Refresher {
  readonly #bindings = new BindingIndex();
  readonly #index = new PodIndex();
  /** By binding, the last revision that was seen, and the mount that it belongs to. */
  readonly #revisions = new Map<string, { mount: string; revision: string }>();
  /** By mount, when its latest rotation was seen, for as long as new Pods are touched. */
  readonly #rotations = new Map<string, number>();
  readonly #debts = new Map<string, Debt>();
  readonly #pace = new Pace();
  readonly #podQueue: WorkQueue;
  readonly #pods: Collection;
  #hasWarned = false;

  constructor(private readonly runtime: Runtime) {
    this.#podQueue = runtime.loop({
      name: "refresh-pod",
      grantHint: "",
      reconcile: (key) => this.#touch(key),
    });
    this.#pods = runtime.watch({
      type: { apiVersion: PODS.apiVersion, kind: PODS.kind },
      namespaced: true,
      subset: BOUND_PODS,
      onChange: (pod, previous) => this.#onPod(pod, previous),
    });
  }

  async start(): Promise<void> {
    await this.#pods.synced();
    const queue = this.runtime.loop({
      name: "refresh",
      grantHint: 'grant that in a ClusterRole labelled svcbind.service.binding/mapper-reads: "true"',
      reconcile: (id, reader) => this.#follow(id, reader),
    });
    await watchBindings(this.runtime, this.#bindings, (binding) => queue.add(bindingId(binding)));
  }

  #onPod(pod: KubeObject | undefined, previous: KubeObject | undefined): void {
    if (pod?.metadata.uid === previous?.metadata.uid) return;
    this.#index.update(pod, previous);
    if (previous) this.#debts.delete(podKey(previous));
    if (!pod) return;
    for (const rotatedAt of mountsOf(pod).flatMap((mount) => this.#rotations.get(mount) ?? []))
      this.#owe(podKey(pod), rotatedAt);
  }

  #owe(key: string, rotatedAt: number): void {
    if (rotatedAt < (this.#debts.get(key)?.rotatedAt ?? -Infinity)) return;
    this.#debts.set(key, { rotatedAt });
    this.#podQueue.add(key);
  }

  #pod(key: string): KubeObject | undefined {
    const [namespace, name = ""] = key.split("/");
    return this.#pods.get({ namespace, name });
  }

  async #follow(id: string, reader: Reader): Promise<void> {
    const slash = id.indexOf("/");
    const binding = this.#bindings.get(id.slice(0, slash), id.slice(slash + 1))?.binding;
    if (!binding) return void this.#revisions.delete(id);
    const service = await resolveService(binding, reader).catch(asProblem);
    if (service && isProblem(service) && service.reason === "Forbidden")
      this.runtime.log.warn({ binding: id }, service.message);
    if (!service || isProblem(service) || service.revision === undefined) return;

    const { secret, revision, revisionTime } = service;
    const mount = mountOf(id, secret);
    const last = this.#revisions.get(id);
    this.#revisions.set(id, { mount, revision });
    if (last?.mount !== mount) return this.#catchUp(mount, Date.parse(revisionTime ?? ""));
    if (last.revision === revision) return;

    const rotatedAt = performance.now();
    this.#rotations.set(mount, rotatedAt);
    setTimeout(
      () => this.#rotations.get(mount) === rotatedAt && this.#rotations.delete(mount),
      NEWCOMER_MS,
    ).unref();
    for (const key of this.#index.mounting(mount)) this.#owe(key, rotatedAt);
  }

  #catchUp(mount: string, revisedAt: number): void {
    for (const key of this.#index.mounting(mount)) {
      const metadata = this.#pod(key)?.metadata;
      const createdAt = Date.parse(metadata?.creationTimestamp ?? "");
      const refreshedAt = Date.parse(metadata?.annotations?.[REFRESHED_ANNOTATION] ?? "");
      const now = Date.now();
      if (hasMissed(revisedAt, { createdAt, refreshedAt }, now))
        this.#owe(key, performance.now() - Math.max(0, now - revisedAt));
    }
  }

  async #touch(key: string): Promise<void> {
    const [debt, pod] = [this.#debts.get(key), this.#pod(key)];
    const due = debt && nextTouch(debt.rotatedAt, debt.touchedAt);
    if (!debt || !pod || due === undefined) return void this.#debts.delete(key);
    if (due > performance.now()) return this.#podQueue.addAfter(key, Math.ceil(due - performance.now()));

    const { client, log, signal } = this.runtime;
    const wait = this.#pace.book(performance.now());
    if (wait > 0) await pause(wait, signal);
    const sentAt = performance.now();
    try {
      const annotations = { [REFRESHED_ANNOTATION]: new Date().toISOString() };
      await client.patch(PODS, pod.metadata, { metadata: { uid: pod.metadata.uid, annotations } });
    } catch (error) {
      if (!hasStatus(error, 400, 403, 404, 409, 422)) throw error;
      // A refusal may quote the Pod, and that can hold a password.
      const isRefusal = !hasStatus(error, 404, 409);
      const cause = messageOf(error).replace(/[{\n].*/s, "");
      if (isRefusal)
        log[this.#hasWarned ? "debug" : "warn"](
          { pod: key, cause },
          "the Pod was not refreshed, so it waits for the kubelet",
        );
      this.#hasWarned ||= isRefusal;
    }
    debt.touchedAt = sentAt;
    this.#podQueue.add(key);
  }
}

export function refreshController(): Controller {
  return {
    name: "refresh",
    requires: [serviceBindingKind],
    owns: [],
    start: (runtime) => new Refresher(runtime).start(),
  };
}
