import { randomBytes } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { lastOtherWriter } from "@svcbind/conventions";
import { hasStatus, NotReady, Repairs, resourcePath, SECRET, timestamp } from "@svcbind/kube";
import type { KubeObject, Resource, Runtime } from "@svcbind/kube";
import { hasSameData, outputSecret, revisionOf, type Output } from "./output.js";
import { redact } from "../run/redaction.js";
import { describeRotation } from "./rotation.js";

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

function isUpToDate(secret: KubeObject, wanted: KubeObject): boolean {
  const owners = ({ metadata }: KubeObject): Set<unknown> => new Set(metadata.ownerReferences);
  return (
    secret.type === wanted.type &&
    hasSameData(secret, wanted) &&
    isDeepStrictEqual(secret.metadata.annotations, wanted.metadata.annotations) &&
    isDeepStrictEqual(owners(secret), owners(wanted))
  );
}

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
    const before = this.#inPlace.get(key);
    const data = outputSecret(mapper, output, undefined);
    const last = before && hasSameData(before, data) ? revisionOf(before) : undefined;
    const stored = existing && hasSameData(existing, data) ? revisionOf(existing) : undefined;
    // Somebody may have edited the new data in ahead of us, leaving the old revision on it.
    const current = !last && stored?.token === revisionOf(before)?.token ? undefined : stored;
    const known = current ?? last;
    const revision = known ?? { token: randomBytes(8).toString("hex"), time: timestamp(new Date()) };

    const wanted = outputSecret(mapper, output, revision, existing);
    let secret = existing;
    if (!secret || !isUpToDate(secret, wanted)) {
      const isRepair = before && isUpToDate(before, outputSecret(mapper, output, undefined, before));
      if (isRepair) {
        this.#awaitTurn(key, wanted, existing);
        // The garbage collector's work looks like damage until our watch shows the mapper's deletion.
        if (await this.#isGoing(mapper)) return undefined;
      }
      secret = await this.#store(wanted, existing, output);
      this.runtime.cache.observe(secret);
      if (isRepair) this.#repairs.record(key);
      const message = !known && describeRotation(before ?? existing, secret);
      if (message) this.runtime.recordEvent(mapper, { type: "Normal", reason: "Rotated", message });
    }
    this.#inPlace.set(key, secret);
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

  async #store(wanted: KubeObject, existing: KubeObject | undefined, output: Output): Promise<KubeObject> {
    const { client } = this.runtime;
    const secret = `the output Secret "${wanted.metadata.name}"`;
    try {
      if (!existing) return await client.create(SECRETS, wanted);
      const isFrozen = existing.immutable === true && !hasSameData(existing, wanted);
      if (existing.type !== wanted.type || isFrozen) return await this.#replace(wanted, existing);
      return await client.replace(SECRETS, wanted);
    } catch (error) {
      if (!hasStatus(error, 400, 403, 413, 422)) throw error;
      const cause = redact(error.message, output.entries.values(), `${wanted.metadata.namespace} ${secret}`);
      const lacksRight = /cannot \w+ resource "secrets"/.test(cause);
      const fix = lacksRight ? "; its own role must allow create, update and delete on secrets" : "";
      const message = `the cluster refused ${secret}: ${cause}${fix}`;
      throw new Postponed(lacksRight ? "Forbidden" : "OutputRejected", message, REJECTED_RETRY_MS);
    }
  }

  /** A Secret's type cannot be changed, and neither can the data of an immutable one that must be withdrawn. */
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
