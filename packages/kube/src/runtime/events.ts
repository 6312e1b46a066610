import { randomBytes } from "node:crypto";
import type { Client } from "../api/client.js";
import type { Resource } from "../api/resource.js";
import { finishesWithin, pause } from "../backoff.js";
import { boundedMessage, timestamp, type Condition } from "../conditions.js";
import { ConnectionError, hasStatus, messageOf } from "../errors.js";
import type { Logger } from "../log.js";
import { shortenName } from "../names.js";
import { refOf, type KubeObject } from "../objects.js";
import type { Program } from "./program.js";

/** What a Kubernetes Event says about an object. The message must hold no Secret's value. */
export interface Occurrence {
  type: "Normal" | "Warning";
  reason: string;
  message: string;
}

const EVENTS: Resource = { apiVersion: "v1", kind: "Event", plural: "events", namespaced: true };

/** While a controller is busy, it sends one Event in this time. */
export const EVENT_INTERVAL_MS = 100;
export const MAX_WAITING_EVENTS = 10_000;
const ATTEMPTS = 3;
const FLUSH_PATIENCE_MS = 2000;

/** A resource broke, broke in another way, or recovered. Being Ready from the start is no news. */
export function isNews(before: Condition | undefined, after: Condition): boolean {
  if (after.status === "False") return before?.status !== "False" || before.reason !== after.reason;
  return after.status === "True" && before?.status === "False";
}

interface Reporter {
  program: Program;
  controller: string;
}

function eventAbout(
  object: KubeObject,
  { type, reason, message }: Occurrence,
  { program, controller }: Reporter,
): KubeObject {
  const { name, namespace = "default", uid } = object.metadata;
  const now = timestamp(new Date());
  return {
    apiVersion: EVENTS.apiVersion,
    kind: EVENTS.kind,
    metadata: { namespace, name: `${shortenName(name, 236)}.${randomBytes(8).toString("hex")}` },
    involvedObject: { ...refOf(object), uid },
    type,
    reason,
    message: boundedMessage(message),
    source: { component: `${program.name}-${controller}` },
    reportingComponent: `${program.domain}/${controller}`,
    firstTimestamp: now,
    lastTimestamp: now,
    count: 1,
  };
}

/**
 * Sends Events in the background, one at a time, and slowly while the controller has other work. Namespaces
 * take turns. When too many Events wait, the namespace that has the most loses its oldest.
 */
export class EventSender {
  readonly #lanes = new Map<string | undefined, KubeObject[]>();
  readonly #flushing = new AbortController();
  #waiting = 0;
  #sending: Promise<void> | undefined;

  constructor(
    private readonly reporter: Reporter,
    private readonly client: Client,
    private readonly log: Logger,
    private readonly isBusy: () => boolean,
  ) {}

  record(object: KubeObject, occurrence: Occurrence): void {
    const { namespace } = object.metadata;
    const lane = this.#lanes.get(namespace) ?? [];
    lane.push(eventAbout(object, occurrence, this.reporter));
    this.#lanes.set(namespace, lane);
    if (++this.#waiting > MAX_WAITING_EVENTS) this.#dropOne();
    this.#sending ??= this.#sendAll();
  }

  /** Sends what still waits, for a short while, and drops the rest. */
  async flush(): Promise<void> {
    this.#flushing.abort();
    if (this.#sending) await finishesWithin(this.#sending, FLUSH_PATIENCE_MS);
    this.#lanes.clear();
    this.#waiting = 0;
  }

  #dropOne(): void {
    const [namespace, lane] = [...this.#lanes].reduce((a, b) => (b[1].length > a[1].length ? b : a));
    lane.shift();
    this.#waiting--;
    if (lane.length === 0) this.#lanes.delete(namespace);
  }

  async #sendAll(): Promise<void> {
    // The change that caused the first Event is probably still on its way through other controllers.
    await pause(EVENT_INTERVAL_MS, this.#flushing.signal);
    // A lane that is put back comes up again at the end of this iteration.
    for (const [namespace, lane] of this.#lanes) {
      const event = lane.shift();
      this.#waiting--;
      this.#lanes.delete(namespace);
      if (lane.length > 0) this.#lanes.set(namespace, lane);
      if (event) await this.#send(event);
      if (this.isBusy()) await pause(EVENT_INTERVAL_MS, this.#flushing.signal);
    }
    this.#sending = undefined;
  }

  async #send(event: KubeObject): Promise<void> {
    for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
      try {
        await this.client.create(EVENTS, event);
        return;
      } catch (error) {
        this.log.debug({ ...event.metadata, error: messageOf(error) }, "the event was not published");
        // An Event keeps its name, so a second attempt cannot publish it twice.
        if (!(error instanceof ConnectionError || hasStatus(error, 500, 503, 504))) return;
        await pause(attempt * 1000, this.#flushing.signal);
      }
    }
  }
}
