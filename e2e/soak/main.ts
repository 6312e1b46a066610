import { randomInt } from "node:crypto";
import { findKubernetes } from "@svcbind/control-plane";
import { Command, InvalidArgumentError, Option } from "commander";
import { measureRecovery, OUTAGES } from "./outage.js";
import { measurePressure } from "./pressure.js";
import { Violation } from "./report.js";
import { soak } from "./soak.js";

function wholeNumber(text: string) {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("Give a whole number.");
  return Number(text);
}

const { seed, faults, outage, limits, upgradeFrom, only } = new Command("npm run soak --")
  .description("Changes a local cluster at random while it injects faults, and checks that nothing is lost.")
  .option("--seed <number>", "chooses the changes and faults", wholeNumber, randomInt(2 ** 31))
  .option("--faults <count>", "how many faults to inject", wholeNumber, 250)
  .option("--only <kinds...>", "rewrite only objects of these kinds, so that rare events come often")
  .option("--upgrade-from <folder>", "start on the release that is built there, and upgrade under load first")
  .addOption(
    new Option("--outage <kind>", "measure the recovery from one outage instead")
      .choices(Object.keys(OUTAGES))
      .conflicts("faults"),
  )
  .addOption(
    new Option(
      "--limits",
      "measure the refusal of runaways, and its cost to other tenants, instead",
    ).conflicts(["faults", "outage"]),
  )
  .parse()
  .opts<{
    seed: number;
    faults: number;
    outage?: string;
    limits?: boolean;
    upgradeFrom?: string;
    only?: string[];
  }>();

const bin = await findKubernetes({ env: process.env, onProgress: console.error });
console.log(`Seed ${seed}`);
try {
  if (limits) {
    await measurePressure(bin, console.log);
  } else if (outage) {
    for (const leaderElect of [false, true]) {
      const seconds = await measureRecovery({ bin, seed, outage, leaderElect });
      console.log(
        `${outage}, ${leaderElect ? "with" : "without"} leader election: current after ${seconds.toFixed(1)} s`,
      );
    }
  } else {
    const result = await soak({ bin, seed, faults, release: upgradeFrom, only, onProgress: console.log });
    for (const counts of [result.faults, result.seen]) {
      console.log();
      for (const [name, count] of Object.entries(counts))
        console.log(`${String(count).padStart(7)}  ${name}`);
    }
    console.log(`No invariant was broken in ${Math.round(process.uptime())} s.`);
  }
} catch (error) {
  console.error(error instanceof Violation ? error.message : error);
  console.error(`The seed was ${seed}.`);
  process.exitCode = 1;
}
