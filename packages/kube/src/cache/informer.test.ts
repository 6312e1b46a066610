import { expect, onTestFinished, test, vi } from "vitest";
import { scriptedServer, type Call } from "../../test/scripted-server.js";
import { Discovery } from "../api/discovery.js";
import { createLogger } from "../log.js";
import { Cache } from "./cache.js";
import { READ_AHEAD_BUDGET, READ_AHEAD_MS } from "./read-ahead.js";
import { TrackingReader } from "./tracking-reader.js";

const type = { apiVersion: "v1", kind: "Secret" };
const discovered = { resources: [{ name: "secrets", kind: "Secret", namespaced: true, verbs: ["watch"] }] };
const at = (name: string) => ({ ...type, namespace: "shop", name });
const item = (name: string, version: number, labels = {}) => ({
  ...type,
  metadata: { namespace: "shop", name, resourceVersion: String(version), labels },
  data: { version },
});
const page = (items: object[], version: number, token?: string) => ({
  items,
  metadata: { resourceVersion: String(version), continue: token },
});
const until = (check: () => unknown) => vi.waitFor(check, { timeout: 30_000, interval: 2 });

async function setUp() {
  const { client, next, unanswered } = await scriptedServer();
  const cache = new Cache({ client, discovery: new Discovery(client), log: createLogger("silent") });
  onTestFinished(() => cache.stop());
  const notify = vi.fn();
  const reader = new TrackingReader(cache, notify, "ask for it");
  const { informer } = cache.hold({ type, namespaced: true, namespace: undefined, whole: false });
  const version = (name: string) => informer.store.entry(at(name))?.version;
  (await next()).reply(discovered);
  return { cache, reader, notify, informer, version, next, unanswered };
}

async function synced(items: object[]) {
  const context = await setUp();
  (await context.next()).reply(page(items, 10));
  return { ...context, watch: await context.next() };
}

test("lists in pages, starts again when the continue token expires, and watches from the list", async () => {
  const { next, version } = await setUp();
  (await next()).reply(page([item("gone", 1)], 5, "old"));
  const expired = await next();
  expect(expired.query).toEqual({ limit: "250", continue: "old" });
  expired.fail(410);

  const fresh = await next();
  expect(fresh.query.continue).toBeUndefined();
  fresh.reply(page([item("a", 6)], 9, "new"));
  (await next()).reply(page([item("b", 7)], 9));
  expect((await next()).query).toMatchObject({ watch: "true", resourceVersion: "9" });
  expect(["gone", "a", "b"].map(version)).toEqual([undefined, "6", "7"]);
});

test("resumes from a bookmark, and from the last whole event of a cut watch", async () => {
  const { next, watch, version } = await synced([]);
  watch.emit("BOOKMARK", { metadata: { resourceVersion: "20" } });
  watch.response.end();

  const second = await next();
  expect(second.query).toMatchObject({ watch: "true", resourceVersion: "20" });
  second.emit("ADDED", item("a", 21));
  second.response.write('{"type":"ADDED","obj');
  await until(() => expect(version("a")).toBe("21"));
  second.response.destroy();
  expect((await next()).query).toMatchObject({ watch: "true", resourceVersion: "21" });
});

test("after 410 it lists again, and reports what was deleted meanwhile", async () => {
  const { next, watch, reader, notify } = await synced([]);
  await reader.get(at("a"));
  watch.emit("ADDED", item("a", 11));
  watch.emit("ERROR", { code: 410, reason: "Expired" });
  (await next()).reply(page([], 30));
  await next();
  expect(notify).toHaveBeenCalledTimes(2);
  expect(await reader.get(at("a"))).toBeUndefined();
});

test("holds only what is referenced, and fetches an object once when it comes to be", async () => {
  const { next, watch, reader, informer, notify, version, unanswered } = await synced([item("a", 1)]);
  watch.emit("ADDED", item("unrelated", 11));
  await until(() => expect(version("unrelated")).toBe("11"));
  expect([...informer.store.objects()]).toEqual([]);

  const first = reader.get(at("a"));
  (await next()).reply(item("a", 1));
  expect([await first, await reader.get(at("a"))]).toEqual([item("a", 1), item("a", 1)]);
  expect(unanswered).toEqual([]);
  expect(notify).not.toHaveBeenCalled();

  reader.close();
  expect([...informer.store.objects()]).toEqual([]);
});

test("a selector hears of objects that start and stop matching, and of no others", async () => {
  const { watch, reader, notify, version } = await synced([]);
  const list = () => reader.list(type, "shop", { matchLabels: { app: "x" } });
  expect(await list()).toEqual([]);

  watch.emit("ADDED", item("other", 11));
  watch.emit("ADDED", item("a", 12, { app: "x" }));
  await until(() => expect(version("a")).toBe("12"));
  expect(await list()).toEqual([item("a", 12, { app: "x" })]);

  watch.emit("MODIFIED", item("a", 13));
  await until(() => expect(version("a")).toBe("13"));
  expect(await list()).toEqual([]);
  expect(notify).toHaveBeenCalledTimes(2);
});

test("a write's answer is not undone by older events, and does not bring back what was deleted since", async () => {
  const { cache, watch, version } = await synced([]);
  cache.observe(item("a", 14));
  watch.emit("ADDED", item("a", 11));
  watch.emit("DELETED", item("a", 12));
  watch.emit("ADDED", item("marker", 13));
  await until(() => expect(version("marker")).toBe("13"));
  expect(version("a")).toBe("14");

  watch.emit("DELETED", item("a", 15));
  await until(() => expect(version("a")).toBeUndefined());
  cache.observe(item("a", 14));
  expect(version("a")).toBeUndefined();
});

test("a role with list but not watch is followed by listing, and is Forbidden once list goes too", async () => {
  const { next, watch, reader, notify, version } = await synced([]);
  expect(await reader.get(at("a"))).toBeUndefined();
  watch.fail(403);
  (await next()).reply(page([item("a", 11)], 11));
  const refused = await next();
  expect(version("a")).toBe("11");
  expect(notify).toHaveBeenCalledTimes(1);

  refused.fail(403);
  (await next()).fail(403);
  const retry = await next();
  await expect(reader.get(at("a"))).rejects.toMatchObject({
    reason: "Forbidden",
    message: "the controller may not get, list and watch secrets; ask for it",
  });

  retry.reply(page([], 12));
  await next();
  expect(await reader.get(at("a"))).toBeUndefined();
});

test("an API that never answers well becomes ApiUnavailable, never an absent object", async () => {
  const { next, reader } = await setUp();
  for (let count = 0; count < 4; count++) (await next()).fail(503);
  await next();
  await expect(reader.get(at("a"))).rejects.toMatchObject({ reason: "ApiUnavailable" });
});

test("a list with a view caches only the trimmed objects, apart from other readers of the kind", async () => {
  const { reader, notify, next, informer } = await synced([]);
  const view = { name: "bare", trim: ({ metadata }: any) => ({ ...type, metadata }) };
  const listed = reader.list(type, "shop", {}, view);
  (await next()).reply(page([], 10));
  expect(await listed).toEqual([]);

  notify.mockClear();
  (await next()).emit("ADDED", item("a", 11));
  await until(() => expect(notify).toHaveBeenCalled());
  await until(async () =>
    expect(await reader.list(type, "shop", {}, view)).toEqual([
      { ...type, metadata: item("a", 11).metadata },
    ]),
  );
  expect(informer.store.entry(at("a"))).toBeUndefined();
});

test("a throttled watch resumes, and does not list again", async () => {
  const { next, watch } = await synced([]);
  watch.emit("ERROR", { kind: "Status", code: 429 });
  expect((await next()).query).toMatchObject({ watch: "true", resourceVersion: "10" });
});

test("versions that are not numbers are taken in the watch's order", async () => {
  const { cache, watch, version } = await synced([]);
  const opaque = (resourceVersion: string) => ({ ...type, metadata: { ...at("a"), resourceVersion } });
  watch.emit("ADDED", opaque("zz9"));
  watch.emit("MODIFIED", opaque("ab1"));
  await until(() => expect(version("a")).toBe("ab1"));
  cache.observe(opaque("zz9"));
  expect(version("a")).toBe("ab1");

  watch.emit("DELETED", opaque("aa0"));
  await until(() => expect(version("a")).toBeUndefined());
});

/** Eight known objects, of which three have been fetched singly. Reading a fourth has sent a list. */
async function readingAhead() {
  const items = "abcdefgh".split("").map((name) => item(name, 1));
  const context = await synced(items);
  const { reader, next } = context;
  for (const each of items.slice(0, 3)) {
    const read = reader.get(at(each.metadata.name));
    (await next()).reply(each);
    await read;
  }
  const fourth = reader.get(at("d"));
  const list = await next();
  expect(list.url.pathname).toBe("/api/v1/namespaces/shop/secrets");
  return { ...context, items, fourth, list };
}

test("a run of first reads in a namespace becomes one list, which gives only the versions that the watch knows", async () => {
  const { reader, next, watch, version, items, fourth, list, unanswered } = await readingAhead();
  watch.emit("MODIFIED", item("f", 11));
  watch.emit("DELETED", item("g", 12));
  await until(() => expect(version("g")).toBeUndefined());
  list.reply(page([...items, item("unseen", 13)], 13));

  expect(await fourth).toEqual(item("d", 1));
  expect(await reader.get(at("e"))).toEqual(item("e", 1));
  expect(await reader.get(at("g"))).toBeUndefined();
  expect(version("unseen")).toBeUndefined();
  expect(unanswered).toEqual([]);
  const changed = reader.get(at("f"));
  (await next()).reply(item("f", 11));
  expect(await changed).toEqual(item("f", 11));
});

test("what was read ahead, and that nobody has asked for, is let go", async () => {
  const timers = vi.spyOn(globalThis, "setTimeout");
  onTestFinished(() => timers.mockRestore());
  const { informer, items, fourth, list } = await readingAhead();
  list.reply(page(items, 10));
  await fourth;
  const held = () => [...informer.store.objects()].map(({ metadata }) => metadata.name).join("");
  expect(held()).toBe("abcdefgh");
  timers.mock.calls.find(([, ms]) => ms === READ_AHEAD_MS)![0]();
  await until(() => expect(held()).toBe("abcd"));
});

test.each([
  ["is refused", (list: Call) => list.fail(403)],
  [
    "is past the budget",
    (list: Call) => list.reply(page([{ ...item("d", 1), pad: "x".repeat(READ_AHEAD_BUDGET) }], 10)),
  ],
])("when reading ahead %s, objects are fetched singly", async (_, answer) => {
  const { reader, next, fourth, list } = await readingAhead();
  answer(list);
  (await next()).reply(item("d", 1));
  expect(await fourth).toEqual(item("d", 1));
  void reader.get(at("e")).catch(() => {});
  expect((await next()).url.pathname).toMatch(/secrets\/e$/);
});

test.each([
  ["its own write alone", [item("output", 12)], true, 0],
  ["its own write, which it does not accept", [item("output", 12)], false, 1],
  ["a later write by another", [item("output", 12), item("output", 13)], true, 1],
  ["a change of an input", [item("input", 11), item("output", 12)], true, 1],
])("a pass that meets %s", async (_, changes, accepts, furtherPasses) => {
  const { cache, reader, notify } = await synced([]);
  await reader.during(async () => {
    for (const name of ["input", "output"]) await reader.get(at(name));
    for (const object of changes) cache.observe(object);
    if (accepts) reader.accept(item("output", 12));
  });
  expect(notify).toHaveBeenCalledTimes(furtherPasses);

  cache.observe(item("output", 14));
  expect(notify).toHaveBeenCalledTimes(furtherPasses + 1);
});
