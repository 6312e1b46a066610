import fc from "fast-check";
import { applyPatch, type Operation } from "rfc6902";
import { expect, test } from "vitest";
import {
  APP,
  binding,
  deployment,
  fromSecret,
  mapping,
  plan,
  ROOT,
  SECRET,
  type Manifest,
} from "../../test/builders.js";
import { unproject } from "./unproject.js";

const RUNS = { seed: 20260101, numRuns: 100 };

const variableName = fc.constantFrom("A", "B", "C", "__proto__");
const containerName = fc.constantFrom("app", "side", "init");
const directory = fc.constantFrom("a", "b", "c", "d.e");
const optional = { requiredKeys: [] };
const orBlank = <T>(list: fc.Arbitrary<T>) =>
  fc.oneof({ arbitrary: list, weight: 4 }, { arbitrary: fc.constant(null), weight: 1 });

const variable = fc.oneof(
  fc.record({ name: variableName, value: fc.constantFrom("1", "$(A)") }),
  variableName.map((name) => fromSecret(name, "host")),
  fc.constantFrom(ROOT, { ...ROOT, value: "/mine" }),
);
const mount = fc.record({
  name: fc.constant("mine"),
  mountPath: fc.constantFrom("/tmp", "/bindings", "/bindings/a", "/mine/b"),
});
const container = fc.record(
  {
    name: containerName,
    env: orBlank(fc.array(variable, { maxLength: 2 })),
    volumeMounts: orBlank(fc.array(mount, { maxLength: 1 })),
    unknown: fc.constant({ kept: [1, {}] }),
  },
  optional,
);
const annotations = orBlank(fc.dictionary(fc.constantFrom("a", "b/c~"), fc.constant("x")));
const workloads = fc
  .record({
    metadata: fc.record({ annotations, labels: fc.constantFrom({}, { a: "b" }) }, optional),
    template: fc.record(
      {
        metadata: orBlank(fc.record({ annotations }, optional)),
        spec: fc.record(
          {
            containers: fc.array(container, { minLength: 1, maxLength: 2 }),
            initContainers: fc.array(container, { maxLength: 1 }),
            volumes: orBlank(fc.constantFrom([], [{ name: "mine", secret: { secretName: SECRET.name } }])),
          },
          { requiredKeys: ["containers"] },
        ),
      },
      { requiredKeys: ["spec"] },
    ),
  })
  .map(({ metadata, template }): Manifest => {
    const base = deployment();
    return JSON.parse(
      JSON.stringify({ ...base, metadata: { ...base.metadata, ...metadata }, spec: { template } }),
    );
  });

const bindingSets = fc
  .uniqueArray(
    fc.tuple(
      directory,
      fc.record(
        {
          name: directory,
          type: fc.constantFrom("mysql", "$(A)"),
          env: fc.uniqueArray(fc.record({ name: variableName, key: fc.constantFrom("host", "type") }), {
            selector: ({ name }) => name,
            maxLength: 2,
          }),
          workload: fc.array(containerName).map((containers) => ({ ...APP, containers })),
          service: fc.constantFrom(SECRET, { ...SECRET, name: "other" }, { ...APP, name: "absent" }),
        },
        optional,
      ),
      fc.constantFrom("2025-01-01T00:00:00Z", "2026-01-01T00:00:00Z"),
    ),
    { selector: ([name]) => name, minLength: 1 },
  )
  .map((all) => all.map(([name, spec, creationTimestamp]) => binding(name, spec, { creationTimestamp })));

const mappings = fc.constantFrom<any[]>(
  [],
  [
    mapping("deployments.apps", {
      version: "*",
      annotations: ".metadata.annotations",
      volumes: ".spec.more.volumes",
    }),
  ],
  [
    mapping("deployments.apps", {
      version: "*",
      containers: [{ path: ".spec.template.spec.containers[*]", env: ".deep.env" }],
    }),
  ],
);

/** A workload's life: the bindings and the mapping change from one step to the next. */
const histories = fc.array(fc.tuple(bindingSets, mappings), { minLength: 1, maxLength: 3 });

test("projecting twice equals projecting once", () => {
  const property = fc.asyncProperty(workloads, histories, async (workload, history) => {
    for (const [bindings, others] of history) {
      const once = await plan(workload, bindings, others);
      const twice = await plan(once.workload, bindings, others);
      expect(twice.patch).toEqual([]);
      expect(twice.reasons).toEqual(once.reasons);
      workload = once.workload;
    }
  });
  return fc.assert(property, RUNS);
});

test("the order of bindings does not matter", () => {
  const shuffled = bindingSets.chain((all) =>
    fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })),
  );
  const property = fc.asyncProperty(workloads, shuffled, async (workload, [one, other]) => {
    expect(await plan(workload, other)).toEqual(await plan(workload, one));
  });
  return fc.assert(property, RUNS);
});

test("unprojecting restores the original, whatever came between", () => {
  let timesBound = 0;
  const property = fc.asyncProperty(workloads, histories, async (original, history) => {
    let workload = original;
    for (const [bindings, others] of history) {
      const planned = await plan(workload, bindings, others);
      if (planned.record) timesBound++;
      workload = planned.workload;
      expect(unproject(workload)).toEqual(original);
    }
  });
  return fc.assert(property, RUNS).then(() => expect(timesBound).toBeGreaterThan(RUNS.numRuns));
});

test("the patch gives the planned workload, and planning changes no input", () => {
  const property = fc.asyncProperty(workloads, histories, async (workload, history) => {
    for (const [bindings, others] of history) {
      const copy = structuredClone(workload);
      const planned = await plan(workload, bindings, others);
      expect(workload).toEqual(copy);
      expect(applyPatch(copy, planned.patch as Operation[]).filter(Boolean)).toEqual([]);
      expect(copy).toEqual(planned.workload);
      workload = planned.workload;
    }
  });
  return fc.assert(property, RUNS);
});

test("a view that knows no binding, and keeps what it finds, changes nothing", () => {
  const property = fc.asyncProperty(workloads, bindingSets, mappings, async (original, bindings, others) => {
    const { workload } = await plan(original, bindings, others);
    expect((await plan(workload, [], others, { keep: () => true })).patch).toEqual([]);
  });
  return fc.assert(property, RUNS);
});
