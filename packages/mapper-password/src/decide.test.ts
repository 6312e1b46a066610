import { expect, test } from "vitest";
import { decidePassword, type Situation } from "./decide.js";

const NOTHING: Situation = {
  rotation: "",
  uid: "1",
  hasPassword: false,
  hasPast: false,
  onSecret: undefined,
  onResource: undefined,
  isReported: undefined,
};

/** The situation once this one has been acted on, and all is written. */
function next(situation: Situation): Situation {
  const { memo } = decidePassword(situation);
  return {
    ...situation,
    hasPassword: true,
    hasPast: true,
    onSecret: memo,
    onResource: memo,
    isReported: true,
  };
}

const atA = next({ ...NOTHING, rotation: "a" });
const atB = next({ ...atA, rotation: "b" });
const olderSecret = { ...atB, onSecret: atA.onSecret, isReported: false };
const namesake = { ...atA, uid: "2", onResource: undefined, isReported: undefined };
const withoutUid = { onSecret: { rotations: atA.onSecret!.rotations! } };
const gone = { ...atB, hasPassword: false, onSecret: undefined };

test.each<[string, Situation, string]>([
  ["a new Password", NOTHING, "generate"],
  ["a new rotation", { ...atA, rotation: "b" }, "generate"],
  [
    "a new rotation before the status is written",
    { ...atA, rotation: "b", onResource: undefined, isReported: undefined },
    "generate",
  ],
  ["a new rotation during the upgrade", { ...atA, ...withoutUid, rotation: "b" }, "generate"],
  ["a rollback", { ...atB, rotation: "a" }, "keep"],
  ["a Secret from before the last rotation", olderSecret, "reportMismatch"],
  ["the same, on the next pass", next(olderSecret), "reportMismatch"],
  ["the same, with the resource replaced", { ...olderSecret, onResource: undefined }, "reportMismatch"],
  ["the same, once its rotation is set again", { ...next(olderSecret), rotation: "a" }, "keep"],
  [
    "the same, once Git has set the later one again",
    { ...next({ ...next(olderSecret), rotation: "a" }), rotation: "b" },
    "keep",
  ],
  ["the same, once the newer Secret is back", { ...next(olderSecret), onSecret: atB.onSecret }, "keep"],
  ["the same, with a new rotation", { ...next(olderSecret), rotation: "c" }, "generate"],
  ["a namesake", namesake, "keep"],
  ["a namesake with no rotation", { ...namesake, rotation: "" }, "keep"],
  ["a namesake with another rotation", { ...namesake, rotation: "x" }, "reportMismatch"],
  [
    "a namesake that has copied the memo",
    { ...namesake, rotation: "x", onResource: atA.onResource },
    "reportMismatch",
  ],
  [
    "a namesake over a Secret from before the upgrade",
    { ...namesake, ...withoutUid, rotation: "x" },
    "reportMismatch",
  ],
  ["a namesake that is then rotated", { ...next(namesake), rotation: "x" }, "generate"],
  ["a Secret that was typed in", { ...atB, onSecret: undefined, rotation: "c" }, "keep"],
  ["a lost Secret", gone, "reportLoss"],
  ["a lost Secret and a lost history", { ...gone, onResource: undefined, rotation: "c" }, "reportLoss"],
  ["a lost Secret and a new rotation", { ...gone, rotation: "c" }, "generate"],
])("%s", (_, situation, action) => {
  expect(decidePassword(situation).action).toBe(action);
});

test("a full history stays the same from pass to pass, and has room in a memo", () => {
  let situation = atA;
  for (let count = 0; count < 250; count++) situation = next({ ...situation, rotation: `${count}` });
  expect(next(situation)).toEqual(situation);
  expect(JSON.stringify(situation.onSecret).length).toBeLessThan(4000);
});
