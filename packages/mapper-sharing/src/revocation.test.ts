import { MemoryReader, type KubeObject } from "@svcbind/kube";
import { defineMapper, NotReady, z } from "@svcbind/mapper-sdk";
import {
  MAPPING_API_VERSION as apiVersion,
  outputName,
  ownEntries,
  PAUSED_ANNOTATION,
  previewMapper,
} from "@svcbind/mapper-sdk/internal";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { importMapper } from "./import.js";
import { REINSTALL_PATIENCE_MS } from "./terms.js";

// It keeps a copy under another name, as a template that builds a URL does.
const copier = defineMapper({
  apiVersion,
  kind: "Copy",
  spec: z.object({ isBroken: z.boolean().optional() }),
  map({ spec, entries }) {
    if (spec.isBroken) throw new NotReady("Broken", "it is broken");
    return { url: entries.has("password") ? entries.bytes("password") : undefined };
  },
});

const SECRET = { apiVersion: "v1", kind: "Secret" };
const secretRef = (name: string) => ({ ...SECRET, name });
const link = (kind: string, name: string) => ({ apiVersion, kind, name });

/** Namespaces a and b each lend a password to shop, which lends what it makes of one on to edge. */
const EXPORTS = {
  "a/BindingExport/db": { service: secretRef("db"), to: { namespaces: ["shop"] } },
  "b/BindingExport/db": { service: secretRef("db"), to: { namespaces: ["shop"] } },
  "shop/BindingExport/db": { service: link("Copy", "first"), to: { namespaces: ["edge"] } },
};
const MAPPERS = {
  "shop/BindingImport/db": { from: { namespace: "a", name: "db" } },
  "shop/Copy/first": { service: link("BindingImport", "db") },
  "shop/Copy/second": { service: link("Copy", "first") },
  "edge/BindingImport/db": { from: { namespace: "shop", name: "db" } },
  "edge/Copy/third": { service: link("BindingImport", "db") },
};
const [IMPORT, FIRST, SECOND, EDGE_IMPORT, THIRD] = Object.keys(MAPPERS) as [
  string,
  string,
  string,
  string,
  string,
];
const CRD = "/CustomResourceDefinition/bindingexports.mapping.service.binding";

/** A cluster in memory. A mapper runs only when it is told to, and remembers nothing between runs, as after a restart. */
class World {
  readonly objects = new Map<string, any>();
  now = Date.parse("2026-01-01T00:00:00Z");
  #uids = 0;

  static async start() {
    const world = new World();
    world.installCrd();
    for (const owner of ["a", "b", "shop"]) world.setSource(owner, true);
    for (const [key, spec] of Object.entries({ ...EXPORTS, ...MAPPERS })) world.apply(key, spec);
    await world.settle();
    return world;
  }

  #put(key: string, fields: object, version = apiVersion) {
    const [namespace, kind, name] = key.split("/");
    const old = this.objects.get(key);
    const identity = {
      uid: `${++this.#uids}`,
      creationTimestamp: new Date(this.now).toISOString(),
      generation: 0,
    };
    const metadata = { ...(old?.metadata ?? identity), namespace: namespace || undefined, name };
    this.objects.set(key, {
      ...old,
      apiVersion: version,
      kind,
      ...fields,
      metadata: { ...metadata, generation: metadata.generation + 1 },
    });
  }

  installCrd() {
    this.#put(CRD, {}, "apiextensions.k8s.io/v1");
  }

  setSource(owner: string, hasPassword: boolean) {
    const data = {
      host: btoa(`host of ${owner}`),
      ...(hasPassword && { password: btoa(`password of ${owner}`) }),
    };
    this.#put(`${owner}/Secret/db`, { data }, "v1");
  }

  /** Creates the object if it is absent. */
  apply(key: string, change: object) {
    const initial = { ...EXPORTS, ...MAPPERS }[key as keyof typeof EXPORTS];
    this.#put(key, { spec: { ...(this.objects.get(key)?.spec ?? initial), ...change } });
  }

  pause(key: string, isPaused: boolean) {
    const object = this.objects.get(key);
    if (object) object.metadata.annotations = { [PAUSED_ANNOTATION]: `${isPaused}` };
  }

  outputKey(key: string) {
    const [namespace, kind = "", name = ""] = key.split("/");
    return `${namespace}/Secret/${outputName({ kind, name })}`;
  }

  delete(key: string) {
    this.objects.delete(key);
    if (key in MAPPERS) this.objects.delete(this.outputKey(key));
  }

  async run(key: string) {
    const object = this.objects.get(key);
    if (!object) return;
    const kinds = [{ apiVersion, kind: "BindingExport", plural: "bindingexports", namespaced: true }];
    const reader = new MemoryReader(this.objects.values(), kinds);
    const mapper = object.kind === "Copy" ? copier : importMapper;
    const { status, secret } = await previewMapper(mapper, object, reader, new Date((this.now += 1000)), {
      isPreview: false,
    });
    this.objects.set(key, { ...object, status });
    if (secret) this.objects.set(this.outputKey(key), secret);
  }

  /** Downstream first, which is the order that gives stale values the most chances. */
  async settle() {
    const state = () => JSON.stringify([...this.objects]);
    for (let round = 0, before = ""; before !== state(); round++) {
      if (round > 20) throw new Error("it never comes to rest");
      before = state();
      for (const key of Object.keys(MAPPERS).reverse()) await this.run(key);
    }
  }

  values(key: string) {
    const secret: KubeObject | undefined = this.objects.get(this.outputKey(key));
    return [...new Set([...((secret && ownEntries(secret)) ?? [])].map(([, value]) => value.toString()))];
  }

  reason(key: string) {
    return this.objects.get(key).status.conditions[0].reason;
  }

  /** The values that are held against the exports as they stand. */
  unlawful() {
    const allows = (owner: string, consumer: string, entry: string) => {
      const spec = this.objects.get(`${owner}/BindingExport/db`)?.spec;
      return spec?.to.namespaces.includes(consumer) && (spec.entries?.includes(entry) ?? true);
    };
    return Object.keys(MAPPERS).flatMap((key) =>
      this.values(key)
        .filter((value) => {
          const [entry = "", , owner = ""] = value.split(" ");
          const reachesShop = owner === "shop" || allows(owner, "shop", entry);
          return !reachesShop || (key.startsWith("edge/") && !allows("shop", "edge", entry));
        })
        .map((value) => `${key} holds the ${value}`),
    );
  }
}

type Event = [string, (world: World) => unknown];
const each = <T>(items: T[], events: (item: T) => Event[]) => items.flatMap(events);

const MISHAPS: Event[] = [
  ...each(Object.keys(MAPPERS), (key) => [
    [`${key} runs`, (world) => world.run(key)],
    [`${key} is paused`, (world) => world.pause(key, true)],
    [`${key} is resumed`, (world) => world.pause(key, false)],
    [`${key} loses its Secret`, (world) => world.delete(world.outputKey(key))],
  ]),
  ...each([FIRST, SECOND, THIRD], (key) => [
    [`${key} breaks`, (world) => world.apply(key, { isBroken: true })],
    [`${key} is mended`, (world) => world.apply(key, { isBroken: false })],
  ]),
  ["a's source is deleted", (world) => world.delete("a/Secret/db")],
  ["a's source drops its password", (world) => world.setSource("a", false)],
  ["a's source is whole", (world) => world.setSource("a", true)],
  ["the import has a typo", (world) => world.apply(IMPORT, { from: { namespace: "typo", name: "db" } })],
  ["all comes to rest", (world) => world.settle()],
];

const ENDINGS: Event[] = [
  ...each(Object.entries(EXPORTS), ([key, spec]) => [
    [`${key} is deleted`, (world) => world.delete(key)],
    [`${key} grants to nobody`, (world) => world.apply(key, { to: { namespaces: [] } })],
    [`${key} keeps the password at home`, (world) => world.apply(key, { entries: ["host"] })],
    [`${key} grants all`, (world) => world.apply(key, { ...spec, entries: undefined })],
  ]),
  ...each([IMPORT, FIRST, EDGE_IMPORT], (key) => [
    [`${key} is deleted`, (world) => world.delete(key)],
    [`${key} is applied`, (world) => world.apply(key, {})],
  ]),
  ...each(["a", "b"], (namespace) => [
    [`the import names ${namespace}`, (world) => world.apply(IMPORT, { from: { namespace, name: "db" } })],
  ]),
  ["first reads a Secret of its own", (world) => world.apply(FIRST, { service: secretRef("db") })],
  [
    "shop exports a Secret of its own",
    (world) => world.apply("shop/BindingExport/db", { service: secretRef("db") }),
  ],
];

const EVENTS = new Map([...MISHAPS, ...ENDINGS]);
const RUNS = { seed: Number(process.env.SEED ?? 22), numRuns: Number(process.env.RUNS ?? 100) };
const orders = (events: Event[]) =>
  fc.array(fc.constantFrom(...events.map(([name]) => name)), { maxLength: 12, size: "max" });

async function after(names: string[]) {
  const world = await World.start();
  for (const name of names) await EVENTS.get(name)!(world);
  await world.settle();
  return world;
}

describe("whatever the order of events", { timeout: Math.max(60_000, RUNS.numRuns * 600) }, () => {
  test("nothing keeps a value whose grant has ended", async () => {
    // Only a mapper that is stuck can keep anything, so most orders begin with some.
    const stuck = fc.subarray([FIRST, SECOND, THIRD].flatMap((key) => [`${key} breaks`, `${key} is paused`]));
    const last = fc.constantFrom(
      "a/BindingExport/db is deleted",
      "a/BindingExport/db keeps the password at home",
      "all comes to rest",
    );
    await fc.assert(
      fc.asyncProperty(
        stuck,
        orders([...MISHAPS, ...ENDINGS, ...ENDINGS]),
        last,
        async (first, then, ending) => {
          expect((await after([...first, ...then, "all comes to rest", ending])).unlawful()).toEqual([]);
        },
      ),
      RUNS,
    );
  });

  test("nothing is revoked while every grant stands", async () => {
    await fc.assert(
      fc.asyncProperty(orders(MISHAPS), async (names) => {
        const world = await after(names);
        expect(Object.keys(MAPPERS).filter((key) => world.reason(key) === "Revoked")).toEqual([]);
      }),
      RUNS,
    );
  });
});

test.each([
  [[`${IMPORT} is deleted`]],
  [[`${FIRST} breaks`, "the import names b"]],
  [[`${FIRST} breaks`, `${IMPORT} is deleted`, "the import names b"]],
  [[`${IMPORT} is deleted`, "the import has a typo"]],
  [[`${THIRD} breaks`, "shop exports a Secret of its own"]],
])("after %j, the end of a's export leaves nothing of a's", async (names) => {
  const world = await after([...names, "all comes to rest", "a/BindingExport/db is deleted"]);
  expect(Object.keys(MAPPERS).flatMap((key) => world.values(key))).not.toContain("password of a");
  expect(world.unlawful()).toEqual([]);
});

test("a mapper that is restored before its import keeps its Secret for a minute", async () => {
  const world = await World.start();
  for (const key of [IMPORT, FIRST]) world.objects.delete(key);
  world.delete(world.outputKey(IMPORT));
  world.apply(FIRST, {});
  await world.run(FIRST);
  expect(world.values(FIRST)).toContain("password of a");
  world.now += 60_000;
  await world.run(FIRST);
  expect(world.values(FIRST)).toEqual([]);
});

test("a selector with a mistake in it ends no grant and makes none, while entries are still withdrawn", async () => {
  const world = await World.start();
  world.apply("a/BindingExport/db", { to: { selector: { matchLabels: { team: "a b" } } } });
  await world.settle();
  expect([world.reason(IMPORT), world.values(IMPORT)]).toEqual([
    "InvalidExport",
    ["host of a", "password of a"],
  ]);
  world.apply("a/BindingExport/db", { entries: ["host"] });
  await world.settle();
  expect(world.values(IMPORT)).toEqual(["host of a"]);
  world.delete(IMPORT);
  world.apply(IMPORT, {});
  await world.settle();
  expect([world.reason(IMPORT), world.values(IMPORT)]).toEqual(["NotGranted", []]);
});

describe("once the exports' CRD is installed again", () => {
  async function reinstalled() {
    const world = await World.start();
    for (const key of [CRD, ...Object.keys(EXPORTS)]) world.delete(key);
    await world.settle();
    world.installCrd();
    await world.settle();
    expect(world.values(THIRD)).toContain("password of a");
    return world;
  }

  test("an export that does not come back ends its grant", async () => {
    const world = await reinstalled();
    world.now += REINSTALL_PATIENCE_MS;
    await world.settle();
    expect(world.unlawful()).toEqual([]);
  });

  test("an export that has come back revokes at once", async () => {
    const world = await reinstalled();
    world.apply("a/BindingExport/db", {});
    await world.settle();
    world.delete("a/BindingExport/db");
    await world.settle();
    expect(world.values(IMPORT)).toEqual([]);
  });
});

test("an import says since when it has held the entries, until a revocation", async () => {
  const world = await World.start();
  const grant = () => world.objects.get(IMPORT).status.grant;
  const first = grant();
  expect(first).toEqual({ namespace: "a", name: "db", since: expect.stringMatching(/Z$/) });
  for (const name of [
    `${IMPORT} loses its Secret`,
    "a's source drops its password",
    "the import has a typo",
  ]) {
    await EVENTS.get(name)!(world);
    await world.settle();
    expect(grant()).toEqual(first);
  }
  world.delete("a/BindingExport/db");
  await world.settle();
  expect(grant()).toBeUndefined();
});
