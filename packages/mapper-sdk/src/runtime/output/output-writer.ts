import { randomBytes } from "node:crypto";
import { lastOtherWriter } from "@svcbind/conventions";
import { hasStatus, NotReady, Repairs, resourcePath, SECRET, timestamp } from "@svcbind/kube";
import type { KubeObject, Resource, Runtime } from "@svcbind/kube";
import type { Output, Revision } from "./output.js";
import { redact } from "../run/redaction.js";
import { planWrite, type WritePlan } from "./write-plan.js";

export const SECRETS: Resource = { ...SECRET, plural: "secrets", namespaced: true };

/** A problem that no watch will report the end of. */
export class Postponed extends NotReady {
  constructor(
    reason: string,
    message: string,
    readonly retryMs: number,
  ) {
    super(reason, message);
  }
}

const REJECTED_RETRY_MS = 10_000;

const newRevision = (): Revision => ({ token: randomBytes(8).toString("hex"), time: timestamp(new Date()) });

/** Brings output Secrets in line with what their mappers give. */
export class OutputWriter {
  /** Each output as it was last known to be right. These are the objects that the cache holds, not copies. */
  readonly #inPlace = new Map<string, KubeObject>();
  readonly #repairs = new Repairs();

  constructor(
    private readonly runtime: Runtime,
    private readonly mapperResource: Resource,
  ) {}

  forget(key: string): void {
    this.#inPlace.delete(key);
    this.#repairs.forget(key);
  }

  /** Takes a Secret to be right, so that an edit or a deletion of it counts as damage. */
  remember(key: string, secret: KubeObject): void {
    this.#inPlace.set(key, secret);
  }

  lastInPlace(key: string): KubeObject | undefined {
    return this.#inPlace.get(key);
  }

  /** Returns the Secret as it now stands, or undefined if the mapper turns out to be going. Throws NotReady. */
  async write(
    key: string,
    mapper: KubeObject,
    output: Output,
    existing: KubeObject | undefined,
  ): Promise<KubeObject | undefined> {
    const last = this.#inPlace.get(key);
    const plan = planWrite({ mapper, output, existing, last }, newRevision);
    let { secret } = plan;
    if (plan.action !== "none") {
      if (plan.isRepair) {
        this.#awaitTurn(key, secret, existing);
        // The garbage collector's work looks like damage until our watch shows the mapper's deletion.
        if (await this.#isGoing(mapper)) return undefined;
      }
      secret = await this.#store(plan, existing, output);
      this.runtime.cache.observe(secret);
      if (plan.isRepair) this.#repairs.record(key);
      const { change } = plan;
      if (change)
        this.runtime.recordEvent(mapper, { type: "Normal", reason: change.reason, message: change.message });
    }
    return secret;
  }

  #awaitTurn(key: string, wanted: KubeObject, existing: KubeObject | undefined): void {
    const delay = this.#repairs.delay(key);
    if (delay === 0) return;
    const manager = existing && lastOtherWriter(existing);
    const who = manager ? `the field manager ${JSON.stringify(manager)}` : "another writer";
    const what = `keeps ${existing ? "changing" : "deleting"} the output Secret "${wanted.metadata.name}"`;
    throw new Postponed(
      "OutputContested",
      `${who} ${what}, so repairs are slowing down; make it stop`,
      delay,
    );
  }

  async #isGoing({ metadata }: KubeObject): Promise<boolean> {
    const live = await this.runtime.client.find(this.mapperResource, metadata);
    return !live || live.metadata.uid !== metadata.uid || live.metadata.deletionTimestamp !== undefined;
  }

  async #store(
    { action, secret: wanted }: WritePlan,
    existing: KubeObject | undefined,
    output: Output,
  ): Promise<KubeObject> {
    const { client } = this.runtime;
    const secret = `the output Secret "${wanted.metadata.name}"`;
    try {
      if (!existing) return await client.create(SECRETS, wanted);
      return await (action === "replace" ? this.#replace(wanted, existing) : client.replace(SECRETS, wanted));
    } catch (error) {
      if (!hasStatus(error, 400, 403, 413, 422)) throw error;
      const cause = redact(error.message, output.entries.values(), `${wanted.metadata.namespace} ${secret}`);
      const lacksRight = /cannot \w+ resource "secrets"/.test(cause);
      const fix = lacksRight ? "; its own role must allow create, update and delete on secrets" : "";
      const message = `the cluster refused ${secret}: ${cause}${fix}`;
      throw new Postponed(lacksRight ? "Forbidden" : "OutputRejected", message, REJECTED_RETRY_MS);
    }
  }

  async #replace(wanted: KubeObject, existing: KubeObject): Promise<KubeObject> {
    const { client } = this.runtime;
    const { resourceVersion: _, ...metadata } = wanted.metadata;
    const successor = { ...wanted, immutable: undefined, metadata };
    // Learn of a refusal while the last good Secret still exists. 409 means that only the name is in the way.
    await client
      .request("POST", resourcePath(SECRETS, metadata.namespace), {
        body: successor,
        query: { dryRun: "All" },
      })
      .catch((error: unknown) => (hasStatus(error, 409) ? undefined : Promise.reject(error)));
    await client.delete(SECRETS, existing.metadata);
    return client.create(SECRETS, successor);
  }
}
