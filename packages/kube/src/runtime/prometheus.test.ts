import { expect, test } from "vitest";
import { createPrometheusMetrics } from "./prometheus.js";

const resource = (namespace: string, ...conditions: string[]) => ({
  apiVersion: "example.com/v1",
  kind: "Widget",
  metadata: { namespace, name: "private-name" },
  status: {
    conditions: conditions
      .map((text) => text.split(" "))
      .map(([type, status, reason]) => ({ type, status, reason })),
  },
});

test("resources are counted once each by their conditions, for as long as they are tracked", async () => {
  const { metrics, registry } = createPrometheusMetrics("https://server");
  const scrape = async () => (await registry.metrics()).match(/^svcbind_.*/gm);
  const resources = [
    resource("shop", "Ready True Mapped", "UpToDate True Current"),
    resource("shop", "Ready True Mapped", "UpToDate False Paused"),
    resource("bank", "Ready False Forbidden"),
    resource("bank"),
  ];
  const untrack = [metrics.trackResources(() => resources), metrics.trackResources(() => resources)];
  expect(await scrape()).toEqual([
    'svcbind_resources{kind="Widget",namespace="shop",ready="True",reason="Mapped"} 2',
    'svcbind_resources{kind="Widget",namespace="bank",ready="False",reason="Forbidden"} 1',
    'svcbind_resources{kind="Widget",namespace="bank",ready="Unknown",reason="Pending"} 1',
    'svcbind_resources_not_up_to_date{kind="Widget",namespace="shop",reason="Paused"} 1',
  ]);
  for (const end of untrack) end();
  expect(await scrape()).toBeNull();
});
