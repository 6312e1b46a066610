import { parseJson, type KubeObject } from "@svcbind/kube";
import fc from "fast-check";
import { expect, test } from "vitest";
import { binding, deployment, plan } from "../../test/builders.js";
import { valueAt } from "./draft.js";

const PREFIX = "svcbind.service.binding";
const RECORD = ["spec", "template", "metadata", "annotations", `${PREFIX}/record.deployment.apps`];
const LAYOUT = ["metadata", "annotations", `${PREFIX}/mapping.deployment.apps`];
const bindings = [
  binding(
    "db",
    { type: "a", env: [{ name: "A", key: "a" }] },
    { annotations: { [`${PREFIX}/env-from`]: "", [`${PREFIX}/files`]: "a=/a" } },
  ),
];
const { workload: bound } = await plan(
  deployment({ env: [{ name: "OWN", value: "1" }] }, { volumes: [] }),
  bindings,
);

const nested = (depth: number, core: string) => "[".repeat(depth) + core + "]".repeat(depth);
const anyJson = fc.oneof(
  fc.json(),
  fc.tuple(fc.nat(12_000), fc.json()).map(([depth, core]) => nested(depth, core)),
  fc
    .tuple(fc.nat(5000), fc.json({ maxDepth: 1 }))
    .map(([count, item]) => `[${Array(count).fill(item).join()}]`),
);

function placesIn(value: unknown, at: string[] = []): string[][] {
  const children = typeof value === "object" && value ? Object.entries(value) : [];
  return [at, ...children.flatMap(([key, child]) => placesIn(child, [...at, key]))];
}

/** The JSON of `root`, with that text in place of one value. */
function withText(root: unknown, place: string[], text: string) {
  const holder = structuredClone({ root });
  const path = ["root", ...place];
  (valueAt(holder, path.slice(0, -1)) as any)[path.at(-1)!] = "HERE";
  return JSON.stringify(holder.root).replace('"HERE"', () => text);
}

async function expectPlanned(workload: unknown) {
  for (const given of [bindings, []]) {
    const { problem, reasons } = await plan(workload as KubeObject, given);
    expect([problem?.reason ?? "Projected", ...Object.values(reasons)].join()).toMatch(/^[A-Za-z,]+$/);
  }
}

test("any JSON anywhere in a workload's spec gives a plan or a reasoned refusal", async () => {
  const place = fc.constantFrom(...placesIn(bound.spec, ["spec"]));
  await fc.assert(
    fc.asyncProperty(place, anyJson, (at, text) => expectPlanned(parseJson(withText(bound, at, text)))),
    { seed: 13, numRuns: 400 },
  );
});

test.each([[RECORD], [LAYOUT]])("and so does any JSON anywhere in the annotation %j", async (annotation) => {
  const stored = JSON.parse(valueAt(bound, annotation) as string);
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...placesIn(stored)), anyJson, (at, text) =>
      expectPlanned(JSON.parse(withText(bound, annotation, JSON.stringify(withText(stored, at, text))))),
    ),
    { seed: 13, numRuns: 300 },
  );
});
