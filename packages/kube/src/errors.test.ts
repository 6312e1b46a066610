import { expect, test } from "vitest";
import { NotReady } from "./errors.js";

test("a cause and a fix make one message, and stay apart", () => {
  const diagnosis = { cause: 'no key "a; b"', fix: "add it; or remove the mapping" };
  expect(new NotReady("EntryNotFound", diagnosis)).toMatchObject({
    reason: "EntryNotFound",
    message: 'no key "a; b"; add it; or remove the mapping',
    diagnosis,
  });
});

test("a plain message is a cause with no fix, whatever it holds", () => {
  const error = new NotReady("Late", "it is late; wait");
  expect(error.message).toBe("it is late; wait");
  expect(error.diagnosis).toEqual({ cause: "it is late; wait" });
});
