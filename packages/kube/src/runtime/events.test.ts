import { expect, onTestFinished, test, vi } from "vitest";
import type { Client } from "../api/client.js";
import { ApiError, ConnectionError } from "../errors.js";
import { createLogger } from "../log.js";
import type { KubeObject } from "../objects.js";
import { EVENT_INTERVAL_MS, EventSender, MAX_WAITING_EVENTS } from "./events.js";

function setUp() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const create = vi.fn(async (_: unknown, event: KubeObject) => event);
  const state = { isBusy: false };
  const client = { create } as unknown as Client;
  const program = { name: "factory", domain: "example.com", gauges: [] };
  const sender = new EventSender(
    { program, controller: "widgets" },
    client,
    createLogger("silent"),
    () => state.isBusy,
  );
  const record = (namespace: string, message: string) =>
    sender.record(
      { apiVersion: "example.com/v1", kind: "Widget", metadata: { namespace, name: "a" } },
      { type: "Normal", reason: "Rotated", message },
    );
  return { sender, state, create, record, sent: () => create.mock.calls.map(([, event]) => event.message) };
}

test("Events trickle while the controller is busy, and all follow once it is not", async () => {
  const { state, record, sent } = setUp();
  state.isBusy = true;
  for (let index = 0; index < 1000; index++) record("shop", String(index));
  await vi.advanceTimersByTimeAsync(10 * EVENT_INTERVAL_MS);
  expect(sent()).toHaveLength(10);
  state.isBusy = false;
  await vi.advanceTimersByTimeAsync(EVENT_INTERVAL_MS);
  expect(sent()).toEqual(Array.from({ length: 1000 }, (_, index) => String(index)));
});

test("a flood loses its own oldest Events, and neither delays nor displaces another namespace's", async () => {
  const { record, sent } = setUp();
  for (let index = 0; index < MAX_WAITING_EVENTS + 5; index++) record("noisy", String(index));
  record("quiet", "rotated");
  await vi.advanceTimersByTimeAsync(EVENT_INTERVAL_MS);
  expect(sent().slice(0, 3)).toEqual(["6", "rotated", "7"]);
  expect(sent()).toHaveLength(MAX_WAITING_EVENTS);
});

test("a lost Event is sent again under the same name, and a refused one is not", async () => {
  const { record, sent, create } = setUp();
  create.mockRejectedValueOnce(new ApiError(403, "Forbidden", "no"));
  create.mockRejectedValueOnce(new ConnectionError("cut"));
  record("shop", "refused");
  record("shop", "lost");
  await vi.advanceTimersByTimeAsync(10_000);
  expect(sent()).toEqual(["refused", "lost", "lost"]);
  expect(create.mock.calls[2]![1].metadata.name).toBe(create.mock.calls[1]![1].metadata.name);
});

test("Events that wait are sent before the controller stops", async () => {
  const { sender, record, sent } = setUp();
  record("shop", "last");
  await sender.flush();
  expect(sent()).toEqual(["last"]);
});
