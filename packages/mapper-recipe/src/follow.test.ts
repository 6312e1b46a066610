import type { MapContext } from "@svcbind/mapper-sdk";
import { NotReady } from "@svcbind/mapper-sdk";
import { Entries } from "@svcbind/mapper-sdk/internal";
import typeProvider from "@svcbind/mapper-type-provider";
import { expect, test } from "vitest";
import { follow } from "./follow.js";

const entriesOf = (values: object) =>
  new Entries(
    "test",
    Object.entries(values).map(([name, text]) => [name, Buffer.from(text)] as const),
  );

/** Follows a recipe whose one step chooses among these users, or else root, for an output that has no pins. */
async function choose(users: string[], previous: object, suffix = "") {
  const runStep: MapContext<object>["runStep"] = async (_, { choices }) => {
    const { user: kept } = choices!.kept;
    if (kept !== undefined && ![...users, "root"].includes(kept))
      throw new NotReady("ChoiceGone", `no ${kept}`);
    if (kept === undefined && users.length > 1) throw new NotReady("ChoiceAmbiguous", "several");
    const user = kept ?? users[0] ?? "root";
    choices!.keep("user", user);
    return entriesOf({ host: "db", username: user + suffix });
  };
  const service = { apiVersion: "example.com/v1", kind: "Database", metadata: { name: "db" } };
  const steps = [{ kind: "TypeProvider", spec: { type: "any" } }];
  const recipe = {
    name: "ours",
    isBuiltIn: false,
    spec: { service: { group: "example.com", kind: "Database" }, steps },
  };
  const context = { mappers: [typeProvider], runStep, memo: {}, previous: entriesOf(previous), service };
  return follow(recipe, { service: "Database/db", parameters: {} }, context).then(
    ({ choices }) => choices.user,
    ({ reason, message }) => `${reason} ${message}`,
  );
}

test.each([
  ["nothing has changed", ["app"], { host: "db", username: "app" }, /^app$/],
  ["the default is another by now", ["app"], { host: "db", username: "root" }, /^root$/],
  ["a second user has come", ["app", "new"], { host: "db", username: "app" }, /^app$/],
  ["the user has gone", [], { host: "db", username: "hunter" }, /^ChoiceGone (?!.*hunter).*--user/],
  ["it is of another service", ["app"], { host: "other", username: "al" }, /^app$/],
  ["another service has several users", ["app", "al"], { host: "other", username: "al" }, /^ChoiceAmbiguous/],
])("an output with no pins, where %s", async (_, users, previous, outcome) => {
  expect(await choose(users, previous)).toMatch(outcome);
});

test("an output whose username the operator has rotated is pinned to the choice", async () => {
  expect(await choose(["app"], { host: "db", username: "app2501" }, "2501")).toBe("app");
});
