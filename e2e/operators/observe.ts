// main.ts runs this where there is no network but loopback, because operators dial their Pods and Services.
import { writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import type { Build } from "./build.js";
import { Stage } from "./stage.js";

const { bin, runs, folder }: { bin: string; runs: Build[][]; folder: string } = JSON.parse(process.argv[2]!);
if (Object.keys(networkInterfaces()).join() !== "lo")
  throw new Error("Operators run only where loopback is the whole network.");

const stage = await Stage.start(bin);
try {
  for (const builds of runs) {
    const { name, version } = builds.at(-1)!;
    console.error(`Running ${name} ${version}`);
    await stage.observe(builds, folder).then(
      (observations) =>
        writeFileSync(join(folder, `${name}.json`), JSON.stringify({ version, observations })),
      (error) => console.error(error.message),
    );
  }
} finally {
  await stage.stop();
}
