import { builtInTexts } from "@svcbind/mapper-recipe";
import { expect, test } from "vitest";
import { cases, recipes, type Case } from "./support/cases.js";
import { runCase } from "./support/run.js";

async function resultOf(example: Case) {
  if (!example.firstSpec) return runCase(example);
  const first = await runCase({ ...example, service: { ...example.service, spec: example.firstSpec } });
  expect(first.reason, first.message).toBe("Mapped");
  const later = await runCase(example, { previous: first.bytes, memo: first.memo });
  expect(later.entries.password).toBe(first.entries.password);
  return later;
}

test("every built-in recipe has a default case and a variant", () => {
  expect(recipes.length).toBeGreaterThanOrEqual(47);
  const count = (name: string) => cases.filter(({ recipe }) => recipe === name).length;
  expect(recipes.map(({ name }) => name).filter((name) => count(name) < 2)).toEqual([]);
  expect(cases.filter(({ gives, fails }) => !gives === !fails)).toEqual([]);
});

test("no operator's recipe builds a URI", () => {
  expect(recipes.map(({ name }) => name).filter((name) => builtInTexts().get(name)!.includes("://"))).toEqual(
    [],
  );
});

test.each(cases.filter(({ gives }) => gives))("$recipe, case $number, gives its entries", async (example) => {
  const { reason, message, entries, status, warnings } = await resultOf(example);
  expect(reason, message).toBe("Mapped");
  const found = Object.keys(example.gives!).map((name) => [name, entries[name] ?? null]);
  expect(Object.fromEntries(found)).toEqual(example.gives);
  expect(status).toMatchObject(example.says ?? {});
  expect(JSON.stringify(entries)).not.toContain("LEAK");
  expect(JSON.stringify(status)).not.toContain("pw-");
  expect(entries.type).toMatch(/^[a-z0-9-]+$/);
  // Unless the case asks for another, a host works from every namespace.
  expect(example.gives!.host ? ".svc" : (entries.host ?? ".svc")).toMatch(
    /\.svc$|\.example\.test$|^192\.0\.2\./,
  );
  expect(warnings).toEqual([]);
});

test.each(cases.filter(({ fails }) => fails))(
  "$recipe, case $number, says what is wrong",
  async (example) => {
    const { reason, message } = await resultOf(example);
    expect(`${reason} ${message}`).toMatch(new RegExp(example.fails!));
    expect(message).toContain(`recipe "${example.recipe}"`);
    expect(message).not.toMatch(/LEAK|pw-|\[hidden\]/);
    // Nobody can edit a built-in recipe.
    expect(message).not.toMatch(/set optional|correct the (path|key)|choose\.where/);
  },
);
