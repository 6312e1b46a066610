import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { compile, loadFunctions, templateData, TemplateError } from "./index.js";

// The templates are model-written. The answers are those of Go 1.26.3 and Helm 4.
// Where svcbind differs on purpose, a case has theirs in `goGives`.
const cases = ["go-template", "corners", "helm-functions"]
  .flatMap((name) =>
    readFileSync(new URL(`fixtures/${name}.jsonl`, import.meta.url), "utf8")
      .trim()
      .split("\n"),
  )
  .map((line) => JSON.parse(line));

await loadFunctions(...cases.map(({ template }) => template));

const render = ({ template, data }: any) => compile(template).render(templateData(Object.entries(data)));

test.each(cases.filter(({ error }) => !error))("$id gives the answer of Go or Helm", (example) => {
  expect(Buffer.from(render(example)).toString()).toBe(example.output);
});

test.each(cases.filter(({ error }) => error))("$id fails, as in Go or Helm", (example) => {
  expect(() => render(example)).toThrow(TemplateError);
});
