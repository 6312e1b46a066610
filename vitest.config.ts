import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const END_TO_END = {
  globalSetup: "e2e/support/global-setup.ts",
  // These only end a test that hangs. None is a measure of speed.
  testTimeout: 180_000,
  hookTimeout: 300_000,
  expect: { poll: { timeout: 60_000, interval: 50 } },
};

export default defineConfig({
  ssr: { resolve: { conditions: ["@svcbind/source", "node"] } },
  test: {
    // An end-to-end file spends half its time waiting, and its control plane takes about 600 MB.
    maxWorkers: Math.min(Math.max(availableParallelism() - 1, 2), 6),
    projects: [
      {
        extends: true,
        test: {
          name: "unit",
          include: ["packages/*/src/**/*.test.ts", "scripts/*.test.ts"],
          // Loading the packages anew for each file would take as long as the tests.
          isolate: false,
          restoreMocks: true,
          testTimeout: 60_000,
        },
      },
      { extends: true, test: { ...END_TO_END, name: "e2e", include: ["e2e/**/*.test.ts"] } },
      { extends: true, test: { ...END_TO_END, name: "slow", include: ["e2e/**/*.slow.ts"] } },
    ],
  },
});
