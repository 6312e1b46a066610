import { defineConfig } from "vitest/config";

export default defineConfig(({ mode }) => ({
  ssr: { resolve: { conditions: ["@svcbind/source", "node"] } },
  test: {
    include: [mode === "measure" ? "e2e/pods/*.measure.ts" : "e2e/pods/*.pods.ts"],
    globalSetup: "e2e/pods/support/global-setup.ts",
    // They share one installation, and some stop a part of it.
    fileParallelism: false,
    // These only end a test that hangs. None is a measure of speed.
    testTimeout: 900_000,
    hookTimeout: 1_200_000,
  },
}));
