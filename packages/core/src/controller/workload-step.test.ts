import { MemoryReader } from "@svcbind/kube";
import { describe, expect, test } from "vitest";
import { annotated, binding, deployment, plan, type Manifest } from "../../test/builders.js";
import { gatherInputs } from "../binding/plan.js";
import {
  conclude,
  decide,
  FLAP_MS,
  planFor,
  stateOf,
  type Memory,
  type Observed,
  type Patch,
  type Rest,
} from "./workload-step.js";

const KEY = "servicebinding.io/db";
const db = binding("db");
const unbound = deployment();
const bound = (await plan(unbound, [db])).workload;
const refusal = { reason: "WorkloadRejected", message: "no" };
const damaged = {
  ...bound,
  metadata: { ...bound.metadata, annotations: { "svcbind.service.binding/mapping.deployment.apps": "{" } },
};
const applied = {
  ...bound,
  metadata: {
    ...bound.metadata,
    managedFields: [
      { manager: "helm", operation: "Apply" },
      { manager: "svcbind", operation: "Update", time: "t" },
    ],
  },
};

async function observe(
  workload: Manifest,
  bindings: Manifest[],
  more: Partial<Observed> = {},
): Promise<Observed> {
  const inputs = await gatherInputs(workload, bindings, new MemoryReader());
  return {
    workload,
    inputs,
    memory: { setbacks: 0 },
    confirmedRemovals: new Set(),
    isInDoubt: false,
    repairWaitMs: 0,
    now: 1000,
    ...more,
  };
}

const first = (observed: Observed) => decide(observed, planFor(observed));
const { memory: settled } = first(await observe(bound, [db])) as Rest;

function summary(step: Patch | Rest) {
  if (step.action === "patch") return step.isRepair ? "repair" : "patch";
  const outcomes = step.outcomes
    ? [...step.outcomes.values()].map(({ problem }) => problem?.reason ?? "fine").join() || "none"
    : "unknown";
  return [
    outcomes,
    step.wakeInMs !== undefined && "wake",
    step.warning && "warn",
    step.trimsOwnership && "trim",
  ]
    .filter(Boolean)
    .join(" ");
}

test.each([
  ["an unbound workload is patched", unbound, [db], {}, "patch"],
  ["a bound one is left alone", bound, [db], {}, "fine"],
  ["one with no binding and no record is let go", unbound, [], {}, "none"],
  ["a confirmed removal is patched", bound, [], { confirmedRemovals: new Set([KEY]) }, "patch"],
  ["a removal in doubt waits", bound, [], { isInDoubt: true }, "fine wake"],
  ["an undone projection is repaired", unbound, [db], { memory: settled }, "repair"],
  [
    "one that keeps being undone is reported",
    unbound,
    [db],
    { memory: settled, repairWaitMs: 5 },
    "ProjectionContested wake",
  ],
  [
    "one that the server drops is reported as that",
    unbound,
    [db],
    { memory: { ...settled, dropped: { reason: "ProjectionDropped", message: "" } }, repairWaitMs: 5 },
    "ProjectionDropped wake",
  ],
  [
    "a new wish is no repair, and does not wait",
    unbound,
    [binding("other")],
    { memory: settled, repairWaitMs: 5 },
    "patch",
  ],
  ["a damaged record is reported, and nothing is written", damaged, [db], {}, "RecordUnreadable warn"],
  ["fields are given up beside a server-side apply", applied, [db], {}, "fine trim"],
] as [string, Manifest, Manifest[], Partial<Observed>, string][])(
  "%s",
  async (_, workload, bindings, more, expected) => {
    expect(summary(first(await observe(workload, bindings, more)))).toBe(expected);
  },
);

describe("after the patch", () => {
  test.each([
    ["it is kept", { answer: bound }, 0, "fine", 0],
    ["it is kept beside a server-side apply", { answer: applied }, 3, "fine trim", 0],
    ["it is dropped", { answer: unbound }, 0, "unknown wake", 1],
    ["it is refused", { refusal }, 0, "fine wake warn", 1],
    ["it is refused again, which is no news", { refusal }, 2, "fine wake", 3],
    ["a part of it is refused", { answer: bound, refusal }, 0, "fine wake warn", 1],
  ])("%s", async (_, result, setbacks, expected, setbacksAfter) => {
    const observed = await observe(unbound, [db], { memory: { setbacks } satisfies Memory });
    const step = conclude(observed, { plan: planFor(observed), held: new Map(), ...result });
    expect([summary(step), step.memory.setbacks]).toEqual([expected, setbacksAfter]);
  });

  test("the pass that our own write wakes is known to have nothing to do, unless a doubt remains", async () => {
    for (const isInDoubt of [false, true]) {
      const observed = await observe(unbound, [db], { isInDoubt });
      const { memory } = conclude(observed, { plan: planFor(observed), held: new Map(), answer: bound });
      expect(memory.settledState).toBe(isInDoubt ? undefined : stateOf(bound, observed.inputs));
      expect(memory.keepUntil).toBe(61_000);
    }
  });
});

test.each([
  ["example.com/v1", [0], 0, false],
  ["example.com/v1", [0, 300_000], 0, true],
  ["example.com/v1", [0, 300_000], FLAP_MS, false],
  ["example.com/v1", [0, FLAP_MS], 0, false],
  ["apps/v1", [0, 1000], 0, false],
])(
  "a workload of %s that was repaired at %j, and is seen %i ms later, flaps: %s",
  async (apiVersion, times, later, flaps) => {
    const wish = binding("db", { workload: { apiVersion, kind: "Deployment", name: unbound.metadata.name } });
    const stripped = { ...unbound, apiVersion };
    const answer = (await plan(stripped, [wish])).workload;
    let { memory } = first(await observe(answer, [wish])) as Rest;
    for (const now of times) {
      const observed = await observe(stripped, [wish], { memory, now });
      ({ memory } = conclude(observed, { plan: planFor(observed), answer, held: new Map() }));
    }
    const { outcomes } = first(await observe(answer, [wish], { memory, now: times.at(-1)! + later })) as Rest;
    expect(outcomes!.get(KEY)!.remark ?? "none").toMatch(flaps ? /keeps undoing.*run the webhook/ : /^none$/);
  },
);

test.each([
  ["argocd-controller", [0], undefined],
  ["argocd-controller", [0, 60_000], "ProjectionContested"],
  ["kubectl-client-side-apply", [0, 60_000], undefined],
])("a source that %s has replaced at %j gives %s", async (manager, times, reason) => {
  const wish = annotated("db", { "env-from": "" });
  const stripped = deployment({ envFrom: [{ configMapRef: { name: "own" } }] });
  stripped.metadata.managedFields = [{ manager, operation: "Update" }];
  const answer = (await plan(stripped, [wish])).workload;
  let step = first(await observe(answer, [wish])) as Rest;
  for (const now of times) {
    const observed = await observe(stripped, [wish], { memory: step.memory, now });
    step = conclude(observed, { plan: planFor(observed), answer, held: new Map() });
  }
  expect(step.outcomes!.get(KEY)!.problem?.reason).toBe(reason);
});
