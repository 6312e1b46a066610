import { expect, test } from "vitest";
import { pinsFor, pinsIn, publicChoices, withoutPins } from "./pins.js";

const chosen = { user: "app", database: "shop", listener: "tls" };
const request = (parameters: Record<string, string>, service = "Cluster/db") => ({ service, parameters });

test.each([
  ["nothing changes", {}, {}, chosen],
  ["an unrelated parameter is set", {}, { pooler: "true" }, chosen],
  ["the database is named", {}, { database: "other" }, { user: "app", listener: "tls" }],
  ["the same user is named", {}, { user: "app" }, { database: "shop", listener: "tls" }],
  ["another user is named", {}, { user: "other" }, { listener: "tls" }],
  ["the named user stays", { user: "app" }, { user: "app" }, { database: "shop", listener: "tls" }],
  ["the named user changes", { user: "app" }, { user: "other" }, { listener: "tls" }],
  ["the user's parameter is removed", { user: "app" }, {}, { listener: "tls" }],
])("when %s", (_, before, after, kept) => {
  expect(pinsIn(pinsFor(chosen, request(before)), request(after))).toEqual(kept);
});

test("another service starts afresh", () => {
  expect(pinsIn(pinsFor(chosen, request({})), request({}, "Cluster/other"))).toEqual({});
});

test("a name from a Secret is kept like any other, but not shown", () => {
  const choices = { "secret:user": "al" };
  const memo = pinsFor(choices, request({}));
  expect([pinsIn(memo, request({})), pinsIn(memo, request({ user: "bo" }))]).toEqual([choices, {}]);
  expect(publicChoices(choices)).toEqual({});
});

test("nothing is stored where there was no choice, and a vendor's memo is left alone", () => {
  expect(pinsFor({}, request({ user: "al" }))).toEqual({});
  expect(withoutPins({ ...pinsFor(chosen, request({})), token: "1" })).toEqual({ token: "1" });
});
