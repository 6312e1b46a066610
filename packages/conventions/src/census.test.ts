import { expect, test } from "vitest";
import { RESOURCE_GAUGES } from "./census.js";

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

test.each([
  [["Ready True Mapped", "UpToDate True Current"], { ready: "True", reason: "Mapped" }, undefined],
  [["Ready True Mapped", "UpToDate False Paused"], { ready: "True", reason: "Mapped" }, { reason: "Paused" }],
  [["Ready False Forbidden"], { ready: "False", reason: "Forbidden" }, undefined],
  [[], { ready: "Unknown", reason: "Pending" }, undefined],
])("a resource with the conditions %j is counted without its name", (conditions, ready, stale) => {
  const where = { kind: "Widget", namespace: "shop" };
  const counted = RESOURCE_GAUGES.map(({ name, labelsOf }) => [
    name,
    labelsOf(resource("shop", ...conditions)),
  ]);
  expect(Object.fromEntries(counted)).toMatchObject({
    svcbind_resources: { ...where, ...ready },
    svcbind_resources_not_up_to_date: stale && { ...where, ...stale },
  });
  expect(JSON.stringify(counted)).not.toContain("private-name");
});
