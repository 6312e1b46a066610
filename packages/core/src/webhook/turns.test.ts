import { expect, test } from "vitest";
import { MAX_WAITING_BYTES, Turns } from "./turns.js";

test("a namespace waits for one piece of another's flood", async () => {
  const turns = new Turns();
  const order: string[] = [];
  const take = (name: string) => turns.take(name[0]!, 1, () => order.push(name));
  await Promise.all(["a1", "a2", "a3", "b1", "c1", "b2"].map(take));
  expect(order).toEqual(["a1", "b1", "c1", "a2", "b2", "a3"]);
});

test("only the namespace that has too much waiting is refused, and only until that is done", async () => {
  const turns = new Turns();
  const first = turns.take("a", MAX_WAITING_BYTES, () => "first");
  const other = turns.take("b", MAX_WAITING_BYTES, () => "other");
  await expect(turns.take("a", 1, () => "second")).rejects.toThrow("waiting for the webhook");
  expect([await first, await other]).toEqual(["first", "other"]);
  expect(await turns.take("a", MAX_WAITING_BYTES, () => "later")).toBe("later");
});

test("work that throws does not hold up the next", async () => {
  const turns = new Turns();
  const failing = turns.take("a", 1, () => JSON.parse("{"));
  const next = turns.take("a", 1, () => "next");
  await expect(failing).rejects.toThrow(SyntaxError);
  expect(await next).toBe("next");
});
