import fc from "fast-check";
import { expect, test } from "vitest";
import { Store } from "../cache/store.js";
import { NotReady } from "../errors.js";
import { assertUncut, MAX_JSON_DEPTH, parseJson, stringifyJson } from "./json.js";

const nested = (depth: number, core: string) => "[".repeat(depth) + core + "]".repeat(depth);

test("the cache takes JSON of any depth and size, and a reader gets it whole or a reasoned refusal", () => {
  const depth = fc.oneof(fc.nat(MAX_JSON_DEPTH + 20), fc.nat(20_000));
  fc.assert(
    fc.property(fc.json(), depth, depth, fc.bigInt(), (json, inSpec, inFields, long) => {
      const managedFields = `[{"manager":"m","fieldsV1":${nested(inFields, "1")}}]`;
      const spec = `{"long":${long},"deep":${nested(inSpec, json)}}`;
      const metadata = `{"name":"a","resourceVersion":"1","managedFields":${managedFields}}`;
      const store = new Store(true);
      store.offer(parseJson(`{"kind":"A","metadata":${metadata},"spec":${spec}}`) as any);
      const object: any = store.entry({ name: "a" })!.object;
      expect(String(object.spec.long)).toBe(String(long));

      let outcome;
      try {
        assertUncut(object);
        outcome = JSON.parse(stringifyJson(object)).spec.deep;
      } catch (error) {
        outcome = error instanceof NotReady && inSpec > MAX_JSON_DEPTH - 20 ? error.reason : error;
      }
      const isRefused = outcome === "ObjectTooDeep";
      expect(outcome).toEqual(isRefused ? outcome : JSON.parse(JSON.stringify(JSON.parse(spec).deep)));
      expect(isRefused || inSpec < MAX_JSON_DEPTH).toBe(true);
    }),
    { seed: 13, numRuns: 200 },
  );
});

test("a cut object cannot be written back", () => {
  expect(() => stringifyJson(parseJson(nested(9000, "1234567890123456789")))).toThrow(NotReady);
});

test("a view that throws leaves the object whole, and the cache working", () => {
  const trim = () => {
    throw new TypeError("unexpected shape");
  };
  const store = new Store(true, { name: "broken", trim });
  store.offer({ apiVersion: "v1", kind: "A", metadata: { name: "a", resourceVersion: "1" }, spec: 1 });
  expect(store.entry({ name: "a" })?.object?.spec).toBe(1);
});
