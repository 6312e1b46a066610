import fc from "fast-check";
import { expect, test } from "vitest";
import { hasData, outputSecret, revisionOf, type Output } from "./output.js";
import { planWrite } from "./write-plan.js";

const mapper = {
  apiVersion: "mapping.example.com/v1",
  kind: "Probe",
  metadata: { namespace: "shop", name: "db", uid: "1" },
};
const outputOf = (entries: Record<string, string>): Output => ({
  entries: new Map(Object.entries(entries).map(([name, value]) => [name, Buffer.from(value)])),
  notes: {},
});
const revision = (token: string) => ({ token, time: "2026-01-01T00:00:00Z" });
const stored = (entries: Record<string, string>, token: string, more = {}) => ({
  ...outputSecret(mapper, outputOf(entries), revision(token)),
  ...more,
});

const [ONE, TWO] = [{ password: "1" }, { password: "2" }];
const first = stored(ONE, "first");
const unowned = { ...first, metadata: { ...first.metadata, ownerReferences: [] } };

test.each([
  ["the first output", ONE, undefined, undefined, "create", "new", false],
  ["no change", ONE, first, first, "none", "first", undefined],
  ["no change after a restart", ONE, first, undefined, "none", "first", undefined],
  ["a rotation", TWO, first, first, "update", "new", false],
  ["a rotation that another leader wrote", TWO, stored(TWO, "theirs"), first, "none", "theirs", undefined],
  ["new data that somebody typed in first", TWO, stored(TWO, "first"), first, "update", "new", false],
  ["an edit", ONE, stored(TWO, "first"), first, "update", "first", true],
  ["an edit before a restart", ONE, stored(TWO, "first"), undefined, "update", "new", false],
  ["a deletion", ONE, undefined, first, "create", "first", true],
  ["a restore without owners", ONE, unowned, undefined, "update", "first", false],
  ["a new type", { ...ONE, type: "mysql" }, first, first, "replace", "new", false],
  [
    "a withdrawal from an immutable Secret",
    {},
    stored(ONE, "first", { immutable: true }),
    first,
    "replace",
    "new",
    false,
  ],
])("%s", (_, entries, existing, last, action, token, isRepair) => {
  const plan = planWrite({ mapper, output: outputOf(entries), existing, last }, () => revision("new"));
  expect([plan.action, revisionOf(plan.secret)?.token, (plan as any).isRepair]).toEqual([
    action,
    token,
    isRepair,
  ]);
});

test.each([
  [{ password: "1", "ca.crt": "1" }, { "ca.crt": "2" }, "AuthorityChanged", false],
  [
    { uri: "1", "ca.crt": "1", ".truststore.jks": "1" },
    { "ca.crt": "2", ".truststore.jks": "2" },
    "AuthorityChanged",
    false,
  ],
  [{ password: "1", host: "1", uri: "1" }, { host: "2", uri: "2" }, "Rotated", false],
  [{ password: "1", "ca.crt": "1" }, { password: "2", "ca.crt": "2" }, "Rotated", true],
  [{ "tls.key": "1", "tls.crt": "1" }, { "tls.key": "2", "tls.crt": "2" }, "Rotated", true],
  [{ uri: "1", "ca.crt": "1" }, { uri: "2" }, "Rotated", true],
])("in %j, %j is %s, and a rotation of the credentials: %s", (before, change, reason, isRotation) => {
  const existing = stored(before, "first");
  const later = { token: "new", time: "2026-02-02T00:00:00Z" };
  const plan = planWrite(
    { mapper, output: outputOf({ ...before, ...change }), existing, last: existing },
    () => later,
  );
  expect(plan).toMatchObject({ change: { reason } });
  expect(revisionOf(plan.secret)).toEqual({
    ...later,
    rotationTime: isRotation ? undefined : revision("").time,
  });
});

test("one write is enough, and a revision never stands for two sets of data", () => {
  const entries = fc.dictionary(fc.constantFrom("type", "password"), fc.constantFrom("a", "b"));
  const event = fc.oneof(
    fc.record({ source: entries }),
    fc.record({ edit: entries }),
    fc.constantFrom({ isDeletion: true }, { isRestart: true }),
  );
  fc.assert(
    fc.property(fc.array(event, { maxLength: 15 }), (events) => {
      const meanings = new Map<string | undefined, unknown>();
      let [output, count] = [outputOf({}), 0];
      let existing: any, last: any;
      for (const each of events as any[]) {
        if (each.source) output = outputOf(each.source);
        if (each.edit && existing) existing = { ...existing, data: stored(each.edit, "").data };
        if (each.isDeletion) existing = undefined;
        if (each.isRestart) last = undefined;
        existing = last = planWrite({ mapper, output, existing, last }, () => revision(`r${count++}`)).secret;

        expect(hasData(existing, output)).toBe(true);
        expect(planWrite({ mapper, output, existing, last }, () => revision("again")).action).toBe("none");
        const token = revisionOf(existing)?.token;
        expect(existing.data).toEqual(meanings.get(token) ?? existing.data);
        meanings.set(token, existing.data);
      }
    }),
    { seed: 23, numRuns: 150 },
  );
});
