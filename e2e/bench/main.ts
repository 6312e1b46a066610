import { writeFileSync } from "node:fs";
import { cpus, loadavg, totalmem } from "node:os";
import { basename, resolve } from "node:path";
import { findKubernetes } from "@svcbind/control-plane";
import { Argument, Command, InvalidArgumentError, Option } from "commander";
import { root } from "./controller.js";
import { MEASURES, SCALE, type Measure, type MeasureName, type Result } from "./measures.js";
import { watchNoise } from "./noise.js";
import { plot } from "./plot.js";
import { rowsOf, type Row } from "./rows.js";
import type { Figures } from "./scenario.js";
import { Site } from "./site.js";
import { digits, formatTable } from "./table.js";

interface Flags {
  size: number;
  samples: number;
  pairs: number;
  largeRuns: number;
  rest: number;
  idle: number;
  installed?: boolean;
  beside?: string[];
  json: string;
  plot?: string;
  profile?: string;
}

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(text);
}

const names = Object.keys(MEASURES) as MeasureName[];
const command = new Command("npm run bench --")
  .description("Measures the built controllers against a client that makes only the necessary writes.")
  .addArgument(new Argument("[measures...]", "what to measure (default: all)").choices(names))
  .option("--size <count>", `objects in a burst; many-* have ${SCALE} times that`, count, 1000)
  .option("--samples <count>", "single bindings and rotations in a trial", count, 100)
  .option("--pairs <count>", "trials of each side", count, 3)
  .option("--large-runs <count>", "trials of many-*, fleet and at-rest", count, 1)
  .option("--rest <seconds>", "how long controllers are left alone", count, 3)
  .option("--idle <seconds>", "how long the measure at-rest lasts", count, 900)
  .option("--installed", "under the shipped roles and policies, with the webhook on")
  .addOption(
    new Option("--beside <folders...>", "also measure the releases that are built there").conflicts([
      "installed",
      "profile",
    ]),
  )
  .option("--json <file>", "where every figure goes", "bench.json")
  .option("--plot <file>", "write an SVG of the times")
  .option("--profile <folder>", "run only our side, and write its CPU profiles there")
  .parse();
const flags = command.opts<Flags>();
if (process.platform !== "linux") command.error("error: the benchmark reads /proc, so it needs Linux");

type Plan = Pick<Result, "measure" | "side" | "release">;

function trialsOf(measure: MeasureName): Plan[] {
  const { hasFloor, isLarge, isLong, isComparable }: Measure = MEASURES[measure];
  const releases = [undefined, ...((isComparable && flags.beside) || [])];
  const round: Plan[] = releases.map((release) => ({ measure, side: "ours", release }));
  if (hasFloor && !flags.profile) round.push({ measure, side: "floor", release: undefined });
  // No side always goes first.
  return Array.from({ length: isLarge || isLong ? flags.largeRuns : flags.pairs }, (_, index) =>
    index % 2 ? round.toReversed() : round,
  ).flat();
}

const bin = await findKubernetes({ env: process.env, onProgress: console.error });
const trials = names
  .filter((name) => command.args.length === 0 || command.args.includes(name))
  .filter((name) => !flags.installed || !(MEASURES[name] as Measure).needsAdministrator)
  .flatMap(trialsOf);
const hardware = `${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
const machine = { hardware, node: process.version, kubernetes: "", loadBefore: loadavg()[0]! };

async function runTrial({ measure, side, release }: Plan): Promise<Figures> {
  const { scenario, isLarge }: Measure = MEASURES[measure];
  const site = await Site.start({
    bin,
    checkout: release ? resolve(release) : root,
    restSeconds: flags.rest,
    idleSeconds: flags.idle,
    installed: flags.installed ?? false,
    profile: flags.profile && resolve(flags.profile),
  });
  try {
    machine.kubernetes = (await site.api.send("GET", "/version")).gitVersion;
    return await scenario({ site, side, size: flags.size * (isLarge ? SCALE : 1), samples: flags.samples });
  } finally {
    await site.stop();
  }
}

const results: Result[] = [];
const rowsFor = (release: string | undefined): Row[] =>
  rowsOf(
    results.filter((each) => each.side === "floor" || each.release === release),
    flags.size,
  );
let rows: Row[] = [];
for (const trial of trials) {
  const { measure, side, release } = trial;
  process.stderr.write(`[${results.length + 1}/${trials.length}] ${measure}, ${release ?? side}: `);
  const noise = watchNoise();
  const figures = await runTrial(trial);
  const noisePercent = noise();
  console.error(
    Object.entries({ ...figures, noisePercent })
      .map(([name, value]) => `${name} ${digits(value)}`)
      .join(", "),
  );
  results.push({ ...trial, noisePercent, figures });
  // A run that is cut short keeps what it has.
  rows = rowsFor(undefined);
  writeFileSync(flags.json, `${JSON.stringify({ machine, flags, rows, results }, undefined, 2)}\n`);
  if (flags.plot) writeFileSync(flags.plot, plot(rows));
}

console.log(`
${formatTable(rows, new Map(flags.beside?.map((folder) => [basename(folder), rowsFor(folder)])))}

${hardware}; Node ${machine.node}; Kubernetes ${machine.kubernetes}
Other programs took at most ${Math.max(...results.map(({ noisePercent }) => noisePercent))}% of the machine in any trial.
Every figure is in ${flags.json}`);
