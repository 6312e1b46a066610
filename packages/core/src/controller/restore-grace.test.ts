import { expect, test } from "vitest";
import { withSeen } from "./restore-grace.js";

const CREATED = Date.parse("2026-01-01T00:00:00Z");
const grace = { ms: 120_000, watchingSince: CREATED + 5000 };
const workload = (metadata = {}) => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "app", uid: "1", generation: 1, creationTimestamp: "2026-01-01T00:00:00Z", ...metadata },
});
const writtenAt = (time: string) => ({ generation: 2, managedFields: [{ manager: "svcbind", time }] });

test.each([
  ["as it was restored", {}, CREATED + 120_000],
  ["with the backup's record of a write", writtenAt("2025-06-01T00:00:00Z"), CREATED + 120_000],
  ["bound by an earlier core", writtenAt("2026-01-01T00:00:02Z"), 0],
])("the grace of a workload that is first seen %s", (_, metadata, end) => {
  expect(withSeen(undefined, workload(metadata), [], grace).graceEndsAt).toBe(end);
});

test("this core's own write does not end the grace, and a new life starts afresh", () => {
  const first = withSeen(undefined, workload(), ["a"], grace);
  expect(withSeen(first, workload(writtenAt("2026-01-01T00:00:09Z")), ["b"], grace)).toEqual({
    ...first,
    keys: new Set(["a", "b"]),
  });
  expect(withSeen(first, workload({ uid: "2" }), [], grace).keys.size).toBe(0);
});
