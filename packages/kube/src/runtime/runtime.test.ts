import { expect, onTestFinished, test, vi } from "vitest";
import { scriptedServer } from "../../test/scripted-server.js";
import { Discovery } from "../api/discovery.js";
import { Cache } from "../cache/cache.js";
import { createLogger } from "../log.js";
import { Lease } from "./lease.js";
import { NO_METRICS } from "./metrics.js";
import { startable } from "./requirements.js";
import { Runtime } from "./runtime.js";

async function setUp() {
  const { client, next } = await scriptedServer();
  const log = { ...createLogger("silent"), warn: vi.fn(), child: () => createLogger("silent") };
  const api = { client, discovery: new Discovery(client), log };
  const program = { name: "factory", domain: "example.com", gauges: [] };
  const runtime = new Runtime("widgets", { program, cache: new Cache(api), metrics: NO_METRICS, workers: 2 });
  return { api, runtime, next };
}

function useFakeTime() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
}

const stuckLoop = (runtime: Runtime) =>
  runtime.loop({ name: "widgets", grantHint: "", reconcile: () => new Promise(() => {}) });

test("a term ends although a reconcile never does, and can write no more", async () => {
  const { runtime } = await setUp();
  useFakeTime();
  stuckLoop(runtime).add("shop/a");
  await vi.advanceTimersByTimeAsync(10);
  const stopped = runtime.stop();
  expect(runtime.signal.aborted).toBe(true);
  await vi.advanceTimersByTimeAsync(10_000);
  await stopped;
  await expect(runtime.client.request("POST", "/late")).rejects.toThrow("widgets has stopped");
});

test("liveness fails once one worker is stuck, while the others are free", async () => {
  const { runtime } = await setUp();
  useFakeTime();
  stuckLoop(runtime).add("shop/a");
  await vi.advanceTimersByTimeAsync(170_000);
  expect(runtime.failures).toEqual([]);
  await vi.advanceTimersByTimeAsync(20_000);
  expect(runtime.failures).toEqual(["a worker of widgets is stuck"]);
});

test("liveness holds while a queue is busy for long, and gets its work done", async () => {
  const { runtime } = await setUp();
  useFakeTime();
  const reconcile = () => new Promise<void>((resolve) => setTimeout(resolve, 100_000));
  const queue = runtime.loop({ name: "widgets", grantHint: "", reconcile });
  for (let index = 0; index < 20; index++) queue.add(`shop/${index}`);
  await vi.advanceTimersByTimeAsync(590_000);
  expect([queue.active > 0, runtime.failures]).toEqual([true, []]);
});

test("a key can wait for longer than one of Node's timers", async () => {
  const { runtime } = await setUp();
  useFakeTime();
  const queue = stuckLoop(runtime);
  const day = 86_400_000;
  queue.addAfter("shop/a", 90 * day);
  await vi.advanceTimersByTimeAsync(89 * day);
  expect(queue.active).toBe(0);
  await vi.advanceTimersByTimeAsync(day + 10);
  expect(queue.active).toBe(1);
});

test("a Lease is given up when it runs out, while its renewal still hangs", async () => {
  const { api, next } = await setUp();
  const options = { namespace: "system", name: "a", labels: {}, identity: "me", durationSeconds: 600 };
  const lease = new Lease(api.client, options, api.log);
  const { signal } = new AbortController();
  const acquired = lease.acquire(signal);
  (await next()).fail(404);
  (await next()).reply({});
  await acquired;

  useFakeTime();
  vi.spyOn(api.client, "request").mockReturnValue(new Promise(() => {}));
  const held = lease.hold(signal);
  await vi.advanceTimersByTimeAsync(500_000);
  await held;
  expect(lease.isHeld).toBe(false);
});

test("an optional controller with no CRD is skipped with a warning, unless nothing would run", async () => {
  const { api } = await setUp();
  vi.spyOn(api.client, "request").mockResolvedValue({ resources: [{ name: "olds", kind: "Old" }] });
  const controller = (kind: string, optional: boolean) => ({
    name: kind.toLowerCase(),
    requires: [{ apiVersion: "example.com/v1", kind }],
    optional,
    start: async () => {},
  });
  const old = controller("Old", true);

  expect(await startable([controller("New", true), old], api)).toEqual([old]);
  expect(api.log.warn.mock.calls).toEqual([
    [{ controller: "new" }, expect.stringContaining("skipped: new needs the CRD of New")],
  ]);
  await expect(startable([controller("New", false), old], api)).rejects.toThrow("new needs the CRD");
  await expect(startable([controller("New", true)], api)).rejects.toThrow("new needs the CRD");
});
