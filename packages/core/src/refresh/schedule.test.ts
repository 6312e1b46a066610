import { expect, test } from "vitest";
import { hasMissed, nextTouch, Pace } from "./schedule.js";

test.each([
  [undefined, 100],
  [100, 1100],
  [1099, 1100],
  [3000, 5100],
  [5100, undefined],
])("after a rotation at 100 and a touch at %s, the next is at %s", (touchedAt, due) => {
  expect(nextTouch(100, touchedAt)).toBe(due);
});

test.each([
  [{ createdAt: 0, refreshedAt: NaN }, 60, true],
  [{ createdAt: 0, refreshedAt: 49 }, 60, true],
  [{ createdAt: 0, refreshedAt: 50 }, 60, false],
  [{ createdAt: 50, refreshedAt: NaN }, 60, false],
  [{ createdAt: 0, refreshedAt: NaN }, 200_000, false],
])("a Pod with %j has missed a rotation at 50, seen at %d: %s", (pod, now, expected) => {
  expect(hasMissed(50, pod, now)).toBe(expected);
});

test("a hundred writes go at once, the rest at fifty a second, and a rest earns the burst back", () => {
  const pace = new Pace();
  const waits = Array.from({ length: 200 }, () => pace.book(0));
  expect([waits[99], waits[100], waits[199], pace.book(10_000)]).toEqual([0, 20, 2000, 0]);
});
