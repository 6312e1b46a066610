import fc from "fast-check";
import { expect, test } from "vitest";
import type { BindingReport } from "../report.js";
import { judge, type Verdict } from "./verdict.js";

const base = { name: "db", checked: [], skipped: [], notes: [], host: "db", port: 5432, account: "app" };
const failing = (stage: any, rejected: boolean): BindingReport => ({
  ...base,
  ok: false,
  passed: stage === "database" ? ["login"] : [],
  failure: { stage, cause: "no", fix: "mend it", rejected },
});
const REPORTS = {
  accepted: { ...base, ok: true, passed: ["login"] } as BindingReport,
  rejected: failing("login", true),
  "rejected for its database": failing("database", true),
  "without its bucket": failing("database", false),
  unreachable: failing("connection", false),
  untrusted: failing("tls", false),
  "turned away for now": failing("login", false),
  "of an unknown type": { ...base, ok: true, passed: ["name", "connection"] } as BindingReport,
};
type Answer = keyof typeof REPORTS;

const judged = (held: Verdict | undefined, fresh: Answer, old: Answer, seconds = 0) =>
  judge(held, {
    logInWithNew: async () => REPORTS[fresh],
    logInWithOld: async () => REPORTS[old],
    now: () => seconds * 1000,
  });

test.each<[Answer, Answer, string]>([
  ["accepted", "accepted", "passes"],
  ["rejected", "accepted", "is held"],
  ["rejected for its database", "accepted", "is held"],
  ["rejected", "rejected", "passes"],
  ["without its bucket", "accepted", "passes"],
  ["unreachable", "accepted", "passes unchecked"],
  ["untrusted", "accepted", "passes unchecked"],
  ["turned away for now", "accepted", "passes unchecked"],
  ["of an unknown type", "of an unknown type", "passes unchecked"],
])("a change that is %s, where the old entries are %s, %s", async (fresh, old, result) => {
  const { hold, unchecked } = await judged(undefined, fresh, old);
  expect(hold ? "is held" : unchecked ? "passes unchecked" : "passes").toBe(result);
});

test("a hold ends as soon as the server drops the old password, with no further try of the new", async () => {
  const held = await judged(undefined, "rejected", "accepted");
  expect(await judged(held, "accepted", "accepted", 2)).toEqual(held);
  expect((await judged(held, "rejected", "rejected", 2)).hold).toBe(false);
  expect((await judged(held, "accepted", "accepted", 15)).hold).toBe(false);
});

test("a hold is renewed only while the server answers", async () => {
  const held = await judged(undefined, "rejected", "accepted");
  expect((await judged(held, "unreachable", "unreachable", 100)).until).toBe(held.until);
  const waiting = { ...held, nextTry: undefined };
  expect((await judged(waiting, "unreachable", "unreachable", 100)).until).toBe(held.until);
  expect((await judged(waiting, "rejected", "accepted", 100)).until).toBe(new Date(220_000).toISOString());
});

test("no account is refused three times in a row, or more than five times in an hour", async () => {
  const looks = fc.array(fc.record({ wait: fc.integer({ min: 1, max: 400 }), isUp: fc.boolean() }), {
    size: "large",
  });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom("app", "other"), looks, async (account, steps) => {
      let [verdict, seconds, inARow] = [undefined as Verdict | undefined, 0, 0];
      const refusals: number[] = [];
      for (const { wait, isUp } of steps) {
        seconds += wait;
        verdict = await judge(verdict, {
          now: () => seconds * 1000,
          async logInWithNew() {
            refusals.push(seconds);
            expect(++inARow).toBeLessThan(3);
            return { ...REPORTS.rejected, account };
          },
          async logInWithOld() {
            if (isUp && account === "app") inARow = 0;
            return isUp ? REPORTS.accepted : REPORTS.unreachable;
          },
        });
        expect(verdict.hold).toBe(true);
        expect(refusals.filter((at) => at > seconds - 3600).length).toBeLessThanOrEqual(5);
      }
    }),
    { seed: 1, numRuns: 30 },
  );
});
