import { MemoryReader } from "@svcbind/kube";
import { describe, expect, test } from "vitest";
import { defineMapper, NotReady, z } from "../index.js";
import { LIMITS, MAPPING_API_VERSION, previewMapper } from "../internal.js";
import type { KubeObject, MapperOptions } from "../index.js";
import { testMapper } from "../testing.js";

const mapperOf = (map: MapperOptions<z.ZodObject>["map"], options = {}) =>
  defineMapper({ apiVersion: MAPPING_API_VERSION, kind: "Probe", spec: z.object({}), map, ...options });

const secret = (name: string, stringData: object, metadata = {}) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name, ...metadata },
  stringData,
});
const database = (status = {}) => ({
  apiVersion: "db.example.com/v1",
  kind: "Database",
  metadata: { name: "db" },
  status,
});
const probe = (name: string) => ({ apiVersion: MAPPING_API_VERSION, kind: "Probe", name });
const upstream = (name: string, service: object, status?: object): KubeObject => ({
  apiVersion: MAPPING_API_VERSION,
  kind: "Probe",
  metadata: { name, generation: 2 },
  spec: { service },
  status,
});
const output = (metadata: object) => secret("test-probe", { last: "good" }, metadata);
const ours = { "svcbind.service.binding/mapper": "Probe.mapping.service.binding/test" };

describe("entries", () => {
  test("are inherited, overridden and added as bytes, and an empty one is kept", async () => {
    const binary = Buffer.from([0, 255, 254]);
    const mapper = mapperOf(({ entries }) => ({
      host: "new",
      copy: entries.bytes("binary"),
      port: undefined,
    }));
    const { bytes } = await testMapper(mapper, { entries: { host: "old", port: "1", empty: "", binary } });
    expect(bytes).toEqual({
      host: Buffer.from("new"),
      port: Buffer.from("1"),
      empty: Buffer.alloc(0),
      binary,
      copy: binary,
    });
  });

  test("may be named like a prototype's fields", async () => {
    const mapper = mapperOf(({ entries }) => new Map([["constructor", entries.text("__proto__")]]));
    const { entries } = await testMapper(mapper, { entries: JSON.parse('{"__proto__":"p"}') });
    expect(JSON.stringify(entries)).toBe('{"__proto__":"p","constructor":"p"}');
  });

  test.each([
    [
      "a missing entry",
      ({ entries }: any) => entries.text("toString"),
      "EntryNotFound",
      'no entry "toString"; it has: binary',
    ],
    ["bytes as text", ({ entries }: any) => entries.text("binary"), "EntryNotText", '"binary"'],
    ["a slash in a name", () => ({ "a/b": "" }), "InvalidEntry", '"a/b"'],
    ["a name that begins with ..", () => ({ "..data": "" }), "InvalidEntry", '"..data"'],
    ["a number", () => ({ port: 1 }) as any, "InvalidEntry", "number"],
    ["too many bytes", () => ({ big: "x".repeat(LIMITS.outputBytes) }), "LimitExceeded", "1048576 bytes"],
    [
      "too many entries",
      () => new Map(Array.from({ length: 1024 }, (_, n) => [`k${n}`, ""])),
      "LimitExceeded",
      "1024 entries",
    ],
  ])("%s fails the mapper", async (_name, map, reason, message) => {
    const result = await testMapper(mapperOf(map), { entries: { binary: Buffer.from([255]) } });
    expect(result).toMatchObject({ reason, message: expect.stringContaining(message) });
  });
});

describe("a service's binding", () => {
  const named = database({ binding: { name: "creds" } });
  const unmapped = upstream("up", { apiVersion: "v1", kind: "Secret", name: "x" });
  const inheritedBefore = output({
    annotations: { ...ours, "svcbind.service.binding/inherited-from": "Database.db.example.com/db" },
  });

  test.each([
    ["none", false, true, database(), [], "ServiceMissingBinding"],
    ["none", true, true, database(), [], "Mapped"],
    ["an absent Secret", false, false, named, [], "SecretNotFound"],
    ["an absent Secret", true, true, named, [], "SecretNotFound"],
    ["an absent Secret", true, false, named, [], "Mapped"],
    ["none yet, of a mapper", true, true, unmapped, [], "ServiceMissingBinding"],
    ["none yet, of a mapper", true, false, unmapped, [], "Mapped"],
    ["lost", true, true, database(), [inheritedBefore], "ServiceMissingBinding"],
    ["lost", true, false, database(), [inheritedBefore], "Mapped"],
  ])(
    "%s, with bindingOptional %s and inherit %s",
    async (_name, bindingOptional, inherit, service, objects, reason) => {
      const mapper = mapperOf(() => ({}), { bindingOptional });
      expect((await testMapper(mapper, { spec: { inherit }, service, objects })).reason).toBe(reason);
    },
  );

  test.each([
    [2, "Mapped"],
    [1, "UpstreamPending"],
  ])("a broken upstream mapper at generation %i of 2 gives %s", async (observedGeneration, reason) => {
    const conditions = [{ type: "Ready", status: "False" }];
    const service = upstream("up", {}, { observedGeneration, conditions, binding: { name: "creds" } });
    const result = await testMapper(
      mapperOf(() => ({})),
      { service, objects: [secret("creds", {})] },
    );
    expect(result.reason).toBe(reason);
  });

  test("a stated plural must be the real one", async () => {
    const resources = [{ apiVersion: "v1", kind: "Secret", plural: "secrets", namespaced: true }];
    const service = { apiVersion: "v1", kind: "Secret", name: "service", resource: "configmaps" };
    const result = await testMapper(
      mapperOf(() => ({})),
      { spec: { service }, resources },
    );
    expect(result).toMatchObject({
      reason: "ResourceMismatch",
      message: expect.stringContaining('"secrets"'),
    });
  });
});

describe("a Secret under the output's name", () => {
  const owner = (name: string) => [{ ...probe(name), uid: "before-restore", controller: true }];
  test.each([
    ["with no marks", {}, "SecretConflict"],
    ["with our annotation", { annotations: ours }, "Mapped"],
    [
      "with our annotation and an outdated owner",
      { annotations: ours, ownerReferences: owner("test") },
      "Mapped",
    ],
    [
      "with our annotation and another owner",
      { annotations: ours, ownerReferences: owner("other") },
      "SecretConflict",
    ],
  ])("%s gives %s", async (_name, metadata, reason) => {
    const { status, ...result } = await testMapper(
      mapperOf(() => ({})),
      { objects: [output(metadata)] },
    );
    expect(result.reason).toBe(reason);
    expect(status.binding).toEqual(reason === "Mapped" ? { name: "test-probe" } : undefined);
  });
});

test.each([
  [{ immutable: true }, { last: "good" }, "Mapped"],
  [{ immutable: true }, { last: "new" }, "OutputRejected"],
  [{ immutable: true }, { type: "new" }, "Mapped"],
  [{ deletionTimestamp: "2020-01-01T00:00:00Z" }, { last: "new" }, "Mapped"],
  [{ deletionTimestamp: "2020-01-01T00:00:00Z" }, { type: "new" }, "OutputRejected"],
])(
  "an output with %j that should hold %j gives %s",
  async ({ immutable, ...metadata }: any, entries, reason) => {
    const objects = [{ ...output({ annotations: ours, ...metadata }), immutable }];
    expect(
      (
        await testMapper(
          mapperOf(() => entries),
          { objects },
        )
      ).reason,
    ).toBe(reason);
  },
);

describe("chains", () => {
  const mapper = mapperOf(() => ({}));

  test("a cycle is named", async () => {
    const result = await testMapper(mapper, {
      service: upstream("a", probe("b")),
      objects: [upstream("b", probe("test"))],
    });
    expect(result.reason).toBe("CycleDetected");
    expect(result.message).toContain("Probe/test → Probe/a → Probe/b → Probe/test");
  });

  test("a mapper below a cycle is not in it", async () => {
    const result = await testMapper(mapper, {
      service: upstream("a", probe("b")),
      objects: [upstream("b", probe("a"))],
    });
    expect(result.reason).toBe("ServiceMissingBinding");
  });

  test.each([
    [LIMITS.chainDepth, "ServiceMissingBinding"],
    [LIMITS.chainDepth + 1, "LimitExceeded"],
  ])("the last of %i mappers gives %s", async (length, reason) => {
    const next = (n: number) =>
      n === length - 2 ? { apiVersion: "v1", kind: "Secret", name: "x" } : probe(`m${n + 1}`);
    const [service, ...objects] = Array.from({ length: length - 1 }, (_, n) => upstream(`m${n}`, next(n)));
    expect((await testMapper(mapper, { service: service!, objects })).reason).toBe(reason);
  });
});

describe("a vendor's error", () => {
  const password = 'p@ss "w0rd"/canary';
  const fail = (error: (value: string) => unknown) =>
    testMapper(
      mapperOf(({ entries }) => Promise.reject(error(entries.text("password")))),
      { entries: { password, word: "Canary" } },
    );

  test.each([
    [
      "an Error",
      (value: string) => new TypeError(`${value}\n    at x (canary.js:1:1)`),
      "TypeError at evaluate.test.ts",
    ],
    ["a string", (value: string) => value, "a string"],
    ["a NotReady", (value: string) => new NotReady("Weak", `${value} is weak`), "[hidden] is weak"],
    ["a quoted value", (value: string) => new NotReady("Weak", JSON.stringify(value)), '"[hidden]"'],
    [
      "an escaped value",
      (value: string) => new NotReady("Weak", `:${encodeURIComponent(value)}@`),
      ":[hidden]@",
    ],
    ["a value as the reason", () => new NotReady("Canary", "no"), "no"],
  ])("as %s shows no value", async (_name, error, shown) => {
    const { status, message, ready } = await fail(error);
    expect([ready, message]).toEqual([false, expect.stringContaining(shown)]);
    expect(JSON.stringify(status)).not.toMatch(/canary/i);
  });

  test("that swallows a failed read does not pass it off as absence", async () => {
    const mapper = mapperOf(async ({ read }) => {
      await read.find({ apiVersion: "v1", kind: "ConfigMap", name: "x" }).catch(() => {});
      return {};
    });
    const reader = new MemoryReader([secret("x", {}, { namespace: "ns" })]);
    const get = reader.get.bind(reader);
    reader.get = (ref) => (ref.kind === "ConfigMap" ? Promise.reject(new Error("cut")) : get(ref));
    const object = upstream("a", { apiVersion: "v1", kind: "Secret", name: "x" });
    object.metadata.namespace = "ns";
    await expect(previewMapper(mapper, object, reader, new Date())).rejects.toThrow("cut");
  });
});
