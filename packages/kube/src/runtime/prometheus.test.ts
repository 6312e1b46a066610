import { expect, test } from "vitest";
import { createPrometheusMetrics } from "./prometheus.js";

test("resources are counted once each by their labels, for as long as they are tracked", async () => {
  const labelsOf = ({ metadata: { namespace } }) => (namespace === "hidden" ? undefined : { namespace });
  const gauge = { name: "widgets", help: "Widgets.", labelNames: ["namespace"], labelsOf };
  const { metrics, registry } = createPrometheusMetrics("https://server", [gauge]);
  const scrape = async () => (await registry.metrics()).match(/^widgets.*/gm);
  const resources = ["shop", "shop", "bank", "hidden"].map((namespace) => ({
    apiVersion: "example.com/v1",
    kind: "Widget",
    metadata: { namespace, name: "a" },
  }));
  const untrack = [metrics.trackResources(() => resources), metrics.trackResources(() => resources)];
  expect(await scrape()).toEqual(['widgets{namespace="shop"} 2', 'widgets{namespace="bank"} 1']);
  for (const end of untrack) end();
  expect(await scrape()).toBeNull();
});
