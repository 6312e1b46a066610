import { WorkQueue } from "@svcbind/kube";
import { expect, onTestFinished, test, vi } from "vitest";
import { Rechecks } from "./rechecks.js";

test("after a restart, an edit and a rotation go before the resources that were at rest", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const order: string[] = [];
  const versions = new Map<string, string>();
  const queue = new WorkQueue({
    workers: 1,
    onError: () => {},
    process: async (key) => {
      rechecks.done(key);
      order.push(key.slice("shop/".length));
      await new Promise((resolve) => setTimeout(resolve, 1000));
    },
  });
  const store = { entry: ({ name }: { name: string }) => ({ version: versions.get(name) ?? "5" }) };
  const cache = { scopeOf: () => undefined, hold: () => ({ informer: { store }, release: () => {} }) };
  const rechecks = new Rechecks({ cache, onStop: () => {} } as any, queue);

  for (const name of ["a", "b", "rotated", "edited"]) {
    const metadata = {
      namespace: "shop",
      name,
      resourceVersion: "10",
      generation: name === "edited" ? 2 : 1,
    };
    const status = { observedGeneration: 1, conditions: [{ type: "Ready", status: "True" }], inputs: [name] };
    rechecks.add(`shop/${name}`, { apiVersion: "example.com/v1", kind: "Probe", metadata, status });
  }
  versions.set("rotated", "11");
  await vi.runAllTimersAsync();
  expect(order).toEqual(["edited", "rotated", "a", "b"]);
});
