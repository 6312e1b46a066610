import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { plan } from "../../test/builders.js";
import { unproject } from "./unproject.js";

// Users' clusters hold workloads like these. Add fixtures for a new format; never edit or regenerate one.
const folder = new URL("../../test/fixtures/", import.meta.url);
const fixtures = ["record-v1", "record-v2"].flatMap((format) =>
  readdirSync(new URL(format, folder)).map((name) => `${format}/${name}`),
);

describe.each(fixtures)("a workload bound as in %s", (name) => {
  const { bindings, others, original, bound } = JSON.parse(readFileSync(new URL(name, folder), "utf8"));

  test("is unbound exactly, with neither its bindings nor its mapping at hand", () => {
    expect(bound).not.toEqual(original);
    expect(unproject(bound)).toEqual(original);
  });

  test("is not written to after an upgrade", async () => {
    expect((await plan(bound, bindings, others, { oamNamespace: "oam" })).patch).toEqual([]);
  });
});
