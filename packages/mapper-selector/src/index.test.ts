import { testMapper } from "@svcbind/mapper-sdk/testing";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import mapper from "./index.js";

const type = { apiVersion: "example.com/v1", kind: "Database" };
const selector = { matchLabels: { app: "shop" } };

function database(name: string, second: number, { bound = true, deleting = false, app = "shop" } = {}) {
  const creationTimestamp = new Date(second * 1000).toISOString();
  const metadata = { name, labels: { app }, creationTimestamp };
  return {
    ...type,
    metadata: deleting ? { ...metadata, deletionTimestamp: creationTimestamp } : metadata,
    status: bound ? { binding: { name: `${name}-secret` }, revision: `${name}-revision` } : {},
  };
}

function select(choose: string | undefined, objects: object[], service: object = { ...type, selector }) {
  return testMapper(mapper, { spec: { service, choose }, objects: objects as any });
}

async function chosen(choose: string | undefined, objects: object[]) {
  return ((await select(choose, objects)).status.service as any)?.name;
}

test("forwards the binding and revision, and reports the choice and the number of matches", async () => {
  const objects = [database("b", 1), database("a", 2), database("other", 0, { app: "blog" })];
  expect(await select(undefined, objects)).toMatchObject({
    ready: true,
    entries: {},
    status: {
      binding: { name: "b-secret" },
      revision: "b-revision",
      service: { ...type, name: "b" },
      matches: 2,
    },
  });
});

test.each([
  ["age decides", [database("a", 2), database("b", 1), database("c", 3)], "b", "c"],
  ["a tie goes by name", [database("b", 1), database("a", 1)], "a", "a"],
  [
    "having no binding does not count",
    [database("a", 1, { bound: false }), database("b", 2), database("c", 3, { bound: false })],
    "a",
    "c",
  ],
  [
    "being deleted does not count",
    [database("a", 1, { deleting: true }), database("b", 2), database("c", 3, { deleting: true })],
    "a",
    "c",
  ],
])("%s", async (_, objects, oldest, newest) => {
  expect([await chosen("Oldest", objects), await chosen("Newest", objects)]).toEqual([oldest, newest]);
});

test("a choice with no binding yet is named, and is not ready", async () => {
  expect(await select("Only", [database("a", 1, { bound: false })])).toMatchObject({
    reason: "ServiceMissingBinding",
    status: { service: { name: "a" }, matches: 1 },
  });
});

test("a chosen service that loses its binding is not left for another", async () => {
  const spec = { service: { ...type, selector } };
  const { status } = await select("Oldest", [database("a", 1), database("b", 2)]);
  const objects = [database("a", 1, { bound: false }), database("b", 2)];
  expect(await testMapper(mapper, { spec, status, objects })).toMatchObject({
    reason: "ServiceMissingBinding",
    status: { binding: { name: "a-secret" }, revision: "a-revision" },
  });
});

test("Only counts every match, and names a few", async () => {
  const objects = "abcdefg".split("").map((name, at) => database(name, at, { bound: at === 0 }));
  const { reason, message, status } = await select("Only", objects);
  expect([reason, status.matches, status.service]).toEqual(["SeveralMatches", 7, undefined]);
  expect(message).toContain('7 of kind Database match app=shop: "a", "b", "c", "d", "e", …; narrow');
});

test("a Secret is its own binding", async () => {
  const secret = { apiVersion: "v1", kind: "Secret" };
  const objects = [{ ...secret, metadata: { name: "db-x7k2", labels: selector.matchLabels } }];
  expect((await select("Only", objects, { ...secret, selector })).status.binding).toEqual({
    name: "db-x7k2",
  });
});

test.each([
  [{}, "InvalidSpec", "an empty selector"],
  [{ matchLabels: {}, matchExpressions: [] }, "InvalidSpec", "an empty selector"],
  [{ matchLabels: { app: "a,b" } }, "InvalidSelector", "not a label value"],
  [{ matchExpressions: [{ key: "app", operator: "in", values: ["shop"] }] }, "InvalidSelector", "use In"],
  [{ matchLabels: { app: "blog" } }, "ServiceNotFound", "no Database matches app=blog"],
])("the selector %j gives %s", async (given, reason, message) => {
  const result = await select("Oldest", [database("a", 1)], { ...type, selector: given });
  expect(result).toMatchObject({ reason, message: expect.stringContaining(message) });
});

describe("properties", () => {
  const options = { seed: 6, numRuns: 50 };
  const service = fc
    .tuple(
      fc.constantFrom(..."abcde".split("")),
      fc.nat(2),
      fc.record({
        bound: fc.boolean(),
        deleting: fc.boolean(),
        app: fc.constantFrom("shop", "shop", "blog"),
      }),
    )
    .map(([name, second, traits]) => database(name, second, traits));
  const services = fc.uniqueArray(service, { selector: ({ metadata }) => metadata.name });

  test("with Oldest, no service created later displaces a ready choice", async () => {
    await fc.assert(
      fc.asyncProperty(services, service, async (present, { metadata, ...later }) => {
        const objects = [...present, database("ready", 1)];
        const latecomer = { ...later, metadata: { ...metadata, ...database("0-first-by-name", 3).metadata } };
        expect(await chosen("Oldest", [latecomer, ...objects])).toBe(await chosen("Oldest", objects));
      }),
      options,
    );
  });

  test("the choice depends on the present state alone, never on the events that led to it", async () => {
    const event = fc.record({ object: service, isDeletion: fc.boolean() });
    const choose = fc.constantFrom("Oldest", "Newest", "Only");
    await fc.assert(
      fc.asyncProperty(choose, fc.array(event, { minLength: 1, maxLength: 12 }), async (choose, events) => {
        const state = new Map<string, object>();
        const spec = { service: { ...type, selector }, choose };
        let status: Record<string, unknown> | undefined;
        for (const { object, isDeletion } of events) {
          state.delete(object.metadata.name);
          if (!isDeletion) state.set(object.metadata.name, object);

          const remembering = await testMapper(mapper, { spec, status, objects: [...state.values()] as any });
          const fresh = await select(choose, [...state.values()].reverse());
          const earlier = status?.binding;
          status = remembering.status;
          expect([remembering.reason, status.service, status.matches]).toEqual([
            fresh.reason,
            fresh.status.service,
            fresh.status.matches,
          ]);
          expect(status.binding).toEqual(fresh.ready ? fresh.status.binding : earlier);
        }
      }),
      options,
    );
  });
});
