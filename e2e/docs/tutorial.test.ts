import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, inject, test } from "vitest";
import { codeBlocks } from "./support/markdown.js";
import { bundle, root, useCluster } from "../support/index.js";

const cluster = useCluster({ controllers: ["all"] });

test("the tutorial's commands succeed, and print what it shows", async () => {
  const blocks = codeBlocks(readFileSync(join(root, "docs/tutorial.md"), "utf8"));
  const commands = blocks.filter(({ language }) => language === "sh");
  const bin = join(cluster.plane.workspace.path, "tutorial-bin");
  mkdirSync(bin);
  symlinkSync(bundle, join(bin, "svcbind"));
  const env = { PATH: [bin, inject("binaries").bin, process.env.PATH].join(delimiter) };

  const separator = "-- next block --";
  const script = commands.map(({ text }) => text).join(`echo '${separator}'\n`);
  const { code, stdout, stderr } = await cluster
    .start(["bash", "-euo", "pipefail", "-c", script], { env })
    .result();
  expect(code, stderr).toBe(0);

  const printed = stdout.split(separator);
  const shown = commands.map((command) => blocks[blocks.indexOf(command) + 1]);
  expect(shown.filter((block) => block?.language === "text").length).toBeGreaterThan(0);
  expect(printed).toEqual(
    shown.map((block) => expect.stringContaining(block?.language === "text" ? block.text.trim() : "")),
  );
});
