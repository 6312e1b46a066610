import { MemoryReader, type KubeObject } from "@svcbind/kube";
import { expect, test } from "vitest";
import { defineMapper, z, type MapperOptions } from "../../index.js";
import { previewMapper } from "../preview.js";

type Map = MapperOptions<z.ZodObject>["map"];

/** Runs the mapper on each state of its source in turn, and gives the reasons and the last output. */
async function follow(map: Map, inherit: boolean, ...states: Record<string, string>[]) {
  const identity = { apiVersion: "mapping.example.com/v1", kind: "Probe" };
  const mapper = defineMapper({ ...identity, spec: z.object({}), map });
  const [source, metadata] = [
    { apiVersion: "v1", kind: "Secret" },
    { namespace: "shop", name: "db" },
  ];
  const object = { ...identity, metadata, spec: { service: { ...source, name: "db" }, inherit } };
  const reader = new MemoryReader();
  const steps: { reason: string | undefined; secret: KubeObject }[] = [];
  for (const stringData of states) {
    reader.put({ ...source, metadata, stringData });
    const { problem, secret } = await previewMapper(mapper, object, reader, new Date());
    reader.put(secret!);
    steps.push({ reason: problem?.reason, secret: secret! });
  }
  return steps;
}

const same: Map = () => ({});
const url: Map = ({ entries }) => ({ url: `db://app:${entries.text("password")}@${entries.text("host")}` });
const renamed: Map = ({ entries }) => ({ password: entries.text("auth") });
const unlessEmpty =
  (name: string): Map =>
  ({ entries }) => ({ password: entries.text(name) || undefined });

test.each([
  ["inherited", same, true, "password", ""],
  ["blanked with a line break", same, true, "password", "\n"],
  ["named as a variable", same, true, "DB_PASS", ""],
  ["a key", same, true, "secret-access-key", ""],
  ["a private key", same, true, "tls.key", ""],
  ["part of a URL", url, false, "password", ""],
  ["renamed", renamed, false, "auth", ""],
  ["left out when empty", unlessEmpty("password"), false, "password", ""],
  ["renamed, and left out when empty", unlessEmpty("auth"), false, "auth", ""],
])("a password that turns empty is held back when it is %s", async (_, map, inherit, name, blank) => {
  const states = ["one", blank, blank, "two"].map((value) => ({ host: "db", [name]: value }));
  const steps = await follow(map, inherit, ...states);
  expect(steps.map(({ reason }) => reason)).toEqual([undefined, "EntryEmptied", "EntryEmptied", undefined]);
  expect(steps[2]!.secret.data).toEqual(steps[0]!.secret.data);
});

test.each<[string, Map, boolean, Record<string, string>, Record<string, string>]>([
  [
    "the password has always been empty",
    url,
    false,
    { host: "a", password: "" },
    { host: "b", password: "" },
  ],
  ["another entry turns empty", same, true, { options: "a", password: "p" }, { options: "", password: "p" }],
  ["the password is removed", same, true, { host: "a", password: "p" }, { host: "a" }],
  ["an empty password is added", same, true, { host: "a" }, { host: "a", password: "" }],
  [
    "an unused password turns empty",
    url,
    false,
    { host: "a", password: "p", "root-password": "r" },
    { host: "a", password: "p", "root-password": "" },
  ],
])("the output follows when %s", async (_, map, inherit, before, after) => {
  const steps = await follow(map, inherit, before, after, { ...after, host: "c" });
  expect(steps.map(({ reason }) => reason)).toEqual([undefined, undefined, undefined]);
});
