import { expect, test } from "vitest";
import { binding, deployment, plan } from "../../../core/test/builders.js";
import { annotationMistakes } from "./annotation-mistakes.js";

test("the annotations that the core writes are told from those that users write", async () => {
  const { workload } = await plan(deployment(), [binding("db", { type: "a", provider: "b" })]);
  const written = { ...workload.metadata.annotations, ...workload.spec.template.metadata.annotations };
  expect(Object.keys(written)).toHaveLength(4);
  expect(annotationMistakes(workload)).toEqual([]);
});

test.each([
  ["svcbind.service.binding/env-from", undefined],
  ["example.com/env-from", undefined],
  ["svcbind.service.binding/envfrom", "did you mean svcbind.service.binding/env-from?"],
  ["svcbind.service.binding/restart", "did you mean svcbind.service.binding/restart-on-change?"],
  ["svcbind.service.bindings/files", "did you mean svcbind.service.binding/files?"],
  ["svcbind.service.binding/paused", "only on a mapper"],
  ["svcbind.service.binding/colour", "which knows: env-from, "],
])("the annotation %s on a binding", (key, warning) => {
  const found = annotationMistakes(binding("db", {}, { annotations: { [key]: "" } }));
  expect(found).toHaveLength(warning ? 1 : 0);
  expect(found.join()).toContain(warning ?? "");
});
