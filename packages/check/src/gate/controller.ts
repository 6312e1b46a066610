import { isDeepStrictEqual } from "node:util";
import { messageOf, SECRET, textAt } from "@svcbind/kube";
import type { Controller, KubeObject, ObjectMeta, Resource, Runtime, WorkQueue } from "@svcbind/kube";
import { GATE } from "@svcbind/mapper-sdk/internal";
import type { Binding } from "../binding/target.js";
import { unusable, type BindingReport } from "../report.js";
import { judge, verdictSchema, type Verdict } from "./verdict.js";

const SECRETS: Resource = { ...SECRET, plural: "secrets", namespaced: true };

// An operator usually tells the server within a minute, and logins fail from then until the gate sees it.
const EAGER_MS = 60_000;
const EAGER_POLL_MS = 2000;
const POLL_MS = 10_000;

interface Case {
  /** What `verdict` is about. */
  subject: unknown;
  verdict: Verdict;
  openedAt: number;
  nextLook: number;
}

type Check = (binding: Binding) => Promise<BindingReport>;

function storedVerdict(candidate: KubeObject): Verdict | undefined {
  try {
    return verdictSchema.parse(JSON.parse(candidate.metadata.annotations?.[GATE.verdict] ?? ""));
  } catch {
    return undefined;
  }
}

class Gate {
  /** Kept apart from the annotation, so that a write that fails never costs another login. */
  readonly #cases = new Map<string, Case>();
  /** By account. Mappers may share one, and their refusals must not follow each other. */
  readonly #trials = new Map<string, Promise<unknown>>();

  constructor(
    private readonly runtime: Runtime,
    private readonly queue: WorkQueue,
    private readonly check: Check,
  ) {}

  async reconcile(key: string): Promise<void> {
    const [namespace, name = ""] = key.split("/");
    const { client } = this.runtime;
    const candidate = await client.find(SECRETS, { namespace, name });
    const outputName = textAt(candidate, "metadata", "annotations", GATE.candidateFor);
    if (!candidate || !outputName) return void this.#cases.delete(key);

    const stored = storedVerdict(candidate);
    const subject = [candidate.metadata.uid, candidate.data];
    let known = this.#cases.get(key);
    if (!isDeepStrictEqual(known?.subject, subject))
      known = stored && { subject, verdict: stored, openedAt: Date.now(), nextLook: 0 };
    if (!known || (known.verdict.hold && known.nextLook <= Date.now())) {
      const output = await client.find(SECRETS, { namespace, name: outputName });
      if (!output) return;
      const verdict = await this.#judge(known?.verdict, candidate, output);
      const openedAt = known?.openedAt ?? Date.now();
      const poll = Date.now() - openedAt < EAGER_MS ? EAGER_POLL_MS : POLL_MS;
      known = { subject, verdict, openedAt, nextLook: Date.now() + poll };
    }
    this.#cases.set(key, known);
    if (!isDeepStrictEqual(known.verdict, stored)) await this.#publish(candidate, known.verdict, stored);
    if (known.verdict.hold) this.queue.addAfter(key, Math.max(known.nextLook - Date.now(), 1));
  }

  async #judge(held: Verdict | undefined, candidate: KubeObject, output: KubeObject): Promise<Verdict> {
    const account = JSON.stringify(["host", "username"].map((entry) => textAt(candidate, "data", entry)));
    while (this.#trials.has(account)) await this.#trials.get(account)?.catch(() => {});
    const trial = judge(held, {
      logInWithNew: () => this.#logInWith(candidate),
      logInWithOld: () => this.#logInWith(output),
      now: Date.now,
    }).finally(() => this.#trials.delete(account));
    this.#trials.set(account, trial);
    return trial;
  }

  #logInWith({ metadata, data = {} }: KubeObject): Promise<BindingReport> {
    const entries = Object.entries(data as Record<string, string>).map(
      ([name, value]) => [name, Buffer.from(value, "base64").toString()] as const,
    );
    // An error would bring the queue's quick retries, and each might cost a refused login.
    return this.check({ name: metadata.name, entries: new Map(entries), origin: "secret" }).catch(
      (error: unknown) => {
        this.runtime.log.error(
          { name: metadata.name, error: messageOf(error) },
          "the login could not be tried",
        );
        return unusable(metadata.name, "the login could not be tried", "see the gate's log");
      },
    );
  }

  async #publish({ metadata }: KubeObject, verdict: Verdict, stored: Verdict | undefined): Promise<void> {
    const { namespace, name, resourceVersion, ownerReferences } = metadata;
    // The version ties the verdict to the data that was tried, so no digest of it is needed.
    const annotations = { [GATE.verdict]: JSON.stringify(verdict) };
    await this.runtime.client.patch(SECRETS, metadata, { metadata: { resourceVersion, annotations } });
    const { hold, message, unchecked } = verdict;
    if (message !== stored?.message) this.runtime.log.info({ namespace, name, hold }, message);
    const mapper = ownerReferences?.find(({ controller }) => controller);
    if (!unchecked || !mapper) return;
    this.runtime.recordEvent(
      { ...mapper, metadata: { namespace, name: mapper.name, uid: mapper.uid } },
      { type: "Warning", reason: "GateUnchecked", message },
    );
  }
}

function pickCandidate({
  name,
  namespace,
  uid,
  resourceVersion,
  labels,
}: ObjectMeta): ObjectMeta | undefined {
  return labels?.[GATE.candidateLabel] ? { name, namespace, uid, resourceVersion } : undefined;
}

/** Logs in with the candidate Secrets of one namespace, and tells their mappers whether to hold them. */
export function gateController(namespace: string, check: Check): Controller {
  return {
    name: "gate",
    requires: [],
    async start(runtime) {
      const queue = runtime.loop({
        name: "gate",
        grantHint: "apply what `svcbind gate --manifests` prints",
        reconcile: (key) => gate.reconcile(key),
      });
      const gate: Gate = new Gate(runtime, queue, check);
      const candidates = runtime.watch({
        type: SECRET,
        namespaced: true,
        namespace,
        subset: { name: "candidates", pick: pickCandidate },
        onChange: (object, previous) => queue.add(`${namespace}/${(object ?? previous)?.metadata.name}`),
      });
      await candidates.synced();
    },
  };
}
