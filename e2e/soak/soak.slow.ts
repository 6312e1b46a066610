import { expect, inject, test } from "vitest";
import { FAULTS } from "./faults.js";
import { soak } from "./soak.js";

// Each wait inside is for a state, and is limited only so that a hang ends with a report of what differs.
test("no invariant breaks under one fault of each kind", { timeout: 900_000 }, async () => {
  const result = await soak({ bin: inject("binaries").bin, seed: 1, faults: FAULTS.length });
  expect(result.faults).toEqual(Object.fromEntries(FAULTS.map(({ name }) => [name, 1])));
  expect(result.seen["writes judged"]).toBeGreaterThan(0);
});
