import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { transformSync } from "esbuild";
import { expect, test } from "vitest";

// The test runner's own heap has grown already.
const { code } = transformSync(readFileSync(new URL("heap.ts", import.meta.url), "utf8"), { loader: "ts" });

function youngMiBAfterBurst(setUp: string) {
  const script = `${code}; ${setUp};
    const kept = [];
    for (let turn = 0; turn < 3000; turn++) {
      kept.push(Array.from({ length: 500 }, (_, index) => ({ index })));
      await new Promise(setImmediate);
    }
    console.log(getHeapSpaceStatistics().find((space) => space.space_name === "new_space").space_size);`;
  return Number(execFileSync(process.execPath, ["--input-type=module", "-e", script])) / 2 ** 20;
}

test("the young generation grows in a burst, but no further than 8 MiB", () => {
  expect(youngMiBAfterBurst("")).toBeGreaterThan(16);
  expect(youngMiBAfterBurst("keepHeapSmall()")).toBeCloseTo(8, 0);
});
