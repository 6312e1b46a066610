import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { request } from "node:https";
import { createInterface } from "node:readline";
import type { ControlPlane } from "@svcbind/control-plane";
import type { Manifest } from "../support/manifests.js";
import type { Report } from "./report.js";

/** One stored write. `before` is absent for a creation, and `after` for a deletion. */
export interface Change {
  revision: number;
  before: Manifest | undefined;
  after: Manifest | undefined;
}

/** The journal reads objects as etcd holds them. */
export const STORE_AS_JSON = "--storage-media-type=application/json";

const MARKER = "soak-marker";
const WANTED = /\/tenant-\d+\/|\/cluster(workloadresourcemappings|recipes)\//;

export const idOf = ({ apiVersion, kind, metadata }: Manifest) =>
  `${metadata.namespace ?? ""}/${kind}.${apiVersion}/${metadata.name}`;

export function evidenceOf({ before, after, revision }: Change) {
  const where = `${idOf((after ?? before)!)} at revision ${revision}`;
  return `${where}\nBefore: ${JSON.stringify(before)}\nAfter: ${JSON.stringify(after)}`;
}

/**
 * Every write to the tenants' objects, from a watch on etcd itself. Unlike watches through the API server, that has
 * one order for all kinds, and misses nothing while the API server is down.
 */
export class Journal {
  readonly listeners: ((change: Change) => void)[] = [];
  readonly #objects = new Map<string, Manifest>();
  /** By etcd's key, which is all that a deletion tells. */
  readonly #ids = new Map<string, string>();
  #marks = 0;
  #seenMark = 0;

  constructor(
    private readonly plane: ControlPlane,
    private readonly report: Report,
  ) {}

  /** What is stored now. */
  objects() {
    return [...this.#objects.values()];
  }

  find(object: Manifest) {
    return this.#objects.get(idOf(object));
  }

  /** Call before the first tenant exists. */
  async start() {
    const everything = { key: btoa("\0"), range_end: btoa("\0") };
    const response = await this.#post("/v3/watch", { create_request: everything });
    const lines = createInterface({ input: response });
    lines.on("error", (error) => this.report.fail(error));
    lines.on("line", (line) => {
      const { result } = JSON.parse(line);
      if (!result || result.canceled) return this.report.fail(new Error(`etcd ended the journal: ${line}`));
      for (const { type, kv } of result.events ?? []) this.#take(type === "DELETE", kv);
    });
    await once(lines, "line");
  }

  /** Waits until every write so far has been seen. */
  async catchUp() {
    const mark = ++this.#marks;
    (await this.#post("/v3/kv/put", { key: btoa(MARKER), value: btoa(String(mark)) })).resume();
    while (this.#seenMark < mark) await this.report.pause(10);
  }

  async #post(path: string, body: object) {
    const sent = request(this.plane.etcdUrl + path, { method: "POST", ...this.plane.tls });
    const [response] = await once(sent.end(JSON.stringify(body)), "response");
    return response as IncomingMessage;
  }

  #take(isDeletion: boolean, kv: { key: string; value: string; mod_revision: string }) {
    const key = atob(kv.key);
    if (key === MARKER) this.#seenMark = Math.max(this.#seenMark, Number(atob(kv.value)));
    if (!WANTED.test(key)) return;

    const after = isDeletion ? undefined : JSON.parse(Buffer.from(kv.value, "base64").toString());
    const id = after ? idOf(after) : this.#ids.get(key);
    if (!id) return;
    const before = this.#objects.get(id);
    // Events are judged like the rest, but pile up.
    if (after && after.kind !== "Event") {
      after.metadata.resourceVersion = kv.mod_revision;
      for (const manager of after.metadata.managedFields ?? []) delete manager.fieldsV1;
      this.#ids.set(key, id);
      this.#objects.set(id, after);
    } else {
      this.#objects.delete(id);
    }
    this.report.note("stored", `${kv.mod_revision} ${id} ${after ? JSON.stringify(after) : "deleted"}`);
    for (const listener of this.listeners) listener({ revision: Number(kv.mod_revision), before, after });
  }
}
