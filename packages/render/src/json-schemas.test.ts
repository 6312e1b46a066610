import { expect, test } from "vitest";
import * as z from "zod";
import { binding, deployment, mapper, MAPPERS, run, secret, withMetadata } from "../test/support.js";
import { jsonSchemaFiles, Kinds } from "./index.js";

const files = new Map(jsonSchemaFiles(new Kinds(MAPPERS)));

function accepts(object: any) {
  const [group, version] = object.apiVersion.split("/");
  const text = files.get(`schemas/${group}/${object.kind.toLowerCase()}_${version}.json`)!;
  return z.fromJSONSchema(JSON.parse(text)).safeParse(object).success;
}

const [db, app] = [secret("db", {}), deployment("app")];

test.each([
  ["a mapper", true, mapper("JSONPath", "a", db, { mappings: [{ name: "a", value: "" }] })],
  ["an older version", true, { ...binding("a", db, app), apiVersion: "servicebinding.io/v1beta1" }],
  ["a null", true, withMetadata(binding("a", db, app, { env: null }), { creationTimestamp: null })],
  [
    "an unknown field",
    false,
    mapper("JSONPath", "a", db, { mappings: [{ name: "a", value: "", optinal: true }] }),
  ],
  ["unknown metadata", false, withMetadata(binding("a", db, app), { lables: {} })],
  ["a number for text", false, binding("a", db, app, { type: 1 })],
  ["a missing field", false, binding("a", db, app, { env: [{ name: "A" }] })],
  ["a bad entry name", false, mapper("JSONPath", "a", db, { mappings: [{ name: "a/b", value: "" }] })],
])("the schema and render agree on %s", async (_, isValid, object) => {
  expect([accepts(object), (await run([object])).code !== 2]).toEqual([isValid, isValid]);
});

test("what render prints fits the schemas", async () => {
  const typed = mapper("TypeProvider", "a", db, { type: "t" });
  const { find } = await run([db, app, typed, binding("a", typed, app)]);
  expect([find("TypeProvider", "a"), find("ServiceBinding", "a")].map(accepts)).toEqual([true, true]);
});
