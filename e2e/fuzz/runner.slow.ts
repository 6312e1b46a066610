import { readdirSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { fuzz } from "./runner.js";

const url = (path: string) => new URL(path, import.meta.url);

describe("the fuzz runner", () => {
  it.each([
    ["throw", /^crash: SyntaxError/],
    ["loop", /^hang: over/],
    ["wait", /^hang: the target never answered/],
  ])("reports a planted %s with its input", async (fault, problem) => {
    const report = await fuzz({
      targetUrl: url(`fixtures/planted.ts?fault=${fault}`).href,
      seed: 1,
      seconds: 120,
    });
    expect(report.finding).toEqual({ input: "7", problem: expect.stringMatching(problem) });
    expect(report.refused).toBe(report.inputs - 1);
  });

  it.each(readdirSync(url("targets")))("finds nothing in a short run of %s", async (file) => {
    const report = await fuzz({ targetUrl: url(`targets/${file}`).href, seed: 1, seconds: 1 });
    expect(report.finding).toBeUndefined();
    expect(report.inputs).toBeGreaterThan(0);
  });
});
