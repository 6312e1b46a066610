import { describe, expect, test } from "vitest";
import { defineForwarder, defineMapper, NotReady, z } from "../index.js";
import { testMapper } from "../testing.js";

const identity = { apiVersion: "mapping.example.com/v1", kind: "Probe", spec: z.object({}) };
const DIRECTORY = "svcbind.service.binding/directory";
const MEMO = "svcbind.service.binding/memo";

const placed = {
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name: "orders", annotations: { [DIRECTORY]: "/bindings/orders" } },
  stringData: { uri: "postgresql://db?sslrootcert=/bindings/orders/ca.crt", "ca.crt": "pem" },
};

test("status.entries names the output's entries, sorted, and those of the last good one", async () => {
  const mapper = defineMapper({ ...identity, map: ({ entries }) => ({ a: entries.text("z") }) });
  expect((await testMapper(mapper, { entries: { z: "1", B: "2" } })).status.entries).toEqual(["B", "a", "z"]);
  expect((await testMapper(mapper, { previous: { old: "1" } })).status.entries).toEqual(["old"]);
});

test("a forwarder passes on the entries' names and the directory", async () => {
  const forwarder = defineForwarder({
    ...identity,
    status: z.object({}),
    choose: ({ read }) => read.get({ ...placed, name: "orders" }),
  });
  const { status } = await testMapper(forwarder, { service: placed });
  expect(status).toMatchObject({ entries: ["ca.crt", "uri"], directory: "/bindings/orders" });
});

describe("status.directory", () => {
  test.each([
    ["/bindings/shop", "Mapped", "/bindings/shop"],
    ["bindings/shop", "InvalidSpec", undefined],
    ["/bindings/shop/", "InvalidSpec", undefined],
  ])("mountAt(%j) gives %s", async (path, reason, directory) => {
    const mapper = defineMapper({ ...identity, map: ({ mountAt }) => (mountAt(path), {}) });
    const result = await testMapper(mapper, { service: placed });
    expect([result.reason, result.status.directory]).toEqual([reason, directory]);
  });

  test.each([
    ["inherited entries", true, {}, "/bindings/orders"],
    ["no path", false, { "ca.crt": "pem" }, undefined],
    ["a path without its file", false, { "database.yml": placed.stringData.uri }, undefined],
    ["a path and its file", false, placed.stringData, "/bindings/orders"],
    [
      "an escaped path and its file",
      false,
      { url: "ca=%2Fbindings%2Forders%2Fca.crt&a", "ca.crt": "" },
      "/bindings/orders",
    ],
  ])("after a link that has one, with %s", async (_, inherit, mapped, directory) => {
    const mapper = defineMapper({ ...identity, map: () => mapped });
    expect((await testMapper(mapper, { service: placed, spec: { inherit } })).status.directory).toBe(
      directory,
    );
  });
});

describe("a mapper's own status", () => {
  const mapper = defineMapper({
    ...identity,
    status: z.object({ account: z.string().max(5).optional() }),
    map({ entries, report }) {
      report({ account: entries.names()[0] });
      if (entries.has("broken")) throw new NotReady("Broken", "it is broken");
      return {};
    },
  });
  const before = { previous: { a: "" }, status: { account: "old" } };
  const paused = { "svcbind.service.binding/paused": "true" };

  test.each([
    ["a new output", { entries: { app: "" } }, "app"],
    ["a new output with nothing to report", {}, undefined],
    ["a failed run", { entries: { app: "", broken: "" } }, "old"],
    ["a report that does not fit", { entries: { toolong: "" } }, "old"],
    ["a pause", { entries: { app: "" }, annotations: paused }, "old"],
  ])("describes the stored output after %s", async (_, given, account) => {
    expect((await testMapper(mapper, { ...before, ...given })).status.account).toBe(account);
  });

  test("cannot take a field that every mapper has", () => {
    const status = z.object({ entries: z.string() });
    expect(() => defineMapper({ ...identity, status, map: () => ({}) })).toThrow("status.entries");
  });
});

test.each([
  [true, "app"],
  [false, "none"],
])("with durableMemo %s, a resource restored without its Secret remembers %s", async (durableMemo, user) => {
  const mapper = defineMapper({
    ...identity,
    durableMemo,
    map: ({ memo }) => ({ user: memo.user ?? "none" }),
  });
  expect((await testMapper(mapper, { annotations: { [MEMO]: '{"user":"app"}' } })).entries).toEqual({ user });
});

test("a vendor sets the default of inherit, and a user can still ask for the entries", async () => {
  const mapper = defineMapper({ ...identity, inheritByDefault: false, map: () => ({ token: "t" }) });
  const entries = { "client-secret": "s" };
  expect((await testMapper(mapper, { entries })).entries).toEqual({ token: "t" });
  expect((await testMapper(mapper, { entries, spec: { inherit: true } })).entries).toEqual({
    ...entries,
    token: "t",
  });
});
