import { setImmediate as turn } from "node:timers/promises";
import { expect, test } from "vitest";
import { Pacer } from "./pacer.js";

function setUp() {
  let clock = 0;
  const pacer = new Pacer(() => clock);
  const ran: string[] = [];
  const work = (name: string, ms: number) => () => {
    ran.push(name);
    clock += ms;
  };
  return { pacer, ran, work };
}

test("after costly work a namespace waits, and others do not", async () => {
  const { pacer, ran, work } = setUp();
  const runs = ["first", "second", "third"].map((name) => pacer.run("noisy", work(name, 30)));
  runs.push(pacer.run("quiet", work("neighbour", 0)));
  expect(ran).toEqual(["first", "neighbour"]);
  await runs[1];
  expect(ran).toEqual(["first", "neighbour", "second"]);
  await Promise.all(runs);
  expect(ran).toHaveLength(4);
});

test("work that is refused, or that comes after a cached read, is charged too", async () => {
  const { pacer, ran, work } = setUp();
  const refused = pacer.run("noisy", async () => {
    await Promise.resolve();
    work("refused", 30)();
    throw new Error("past a limit");
  });
  await expect(refused).rejects.toThrow("past a limit");
  const next = pacer.run("noisy", work("next", 0));
  expect(ran).toEqual(["refused"]);
  await next;
});

test("cheap work never waits, and nor does work after a slow answer", async () => {
  const { pacer, ran, work } = setUp();
  await pacer.run("shop", work("cheap", 1));
  await pacer.run("shop", () => turn().then(work("slow answer", 5000)));
  void pacer.run("shop", work("next", 1));
  expect(ran).toEqual(["cheap", "slow answer", "next"]);
});

test.each([
  ["is refused", () => Promise.reject(new Error("past a limit"))],
  ["ends a turn later", () => turn()],
])("costly work that begins with an await, and %s, runs one at a time", async (_, end) => {
  const { pacer, ran, work } = setUp();
  const runs = ["first", "second", "third"].map((name) =>
    pacer.run("noisy", async () => {
      await Promise.resolve();
      work(name, 30)();
      await end();
    }),
  );
  const all = Promise.allSettled(runs);
  await Promise.allSettled(runs.slice(0, 1));
  expect(ran).toEqual(["first"]);
  await Promise.allSettled(runs.slice(0, 2));
  expect(ran).toEqual(["first", "second"]);
  await all;
  expect(ran).toEqual(["first", "second", "third"]);
});

test("work that waits for an answer holds up no other work of its namespace", async () => {
  const { pacer } = setUp();
  void pacer.run("shop", () => new Promise(() => {}));
  expect(await pacer.run("shop", () => "next")).toBe("next");
});
