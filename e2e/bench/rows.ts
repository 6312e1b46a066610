import { SCALE, type MeasureName, type Result } from "./measures.js";
import { median, type Side } from "./scenario.js";
import { FLEET } from "./scenarios/fleet.js";
import { IDLE, UNRELATED_PER_OBJECT } from "./scenarios/memory.js";
import { HOPS } from "./scenarios/rotation.js";

export interface Row {
  label: string;
  unit: string;
  /** The median, and the extremes, of all pairs or runs. */
  value: number;
  least: number;
  most: number;
  /** The most that `value` should be. */
  goal?: number | undefined;
  /** The times of the middle pair. */
  oursMs?: number;
  againstMs?: number;
}

export const TIMES_FLOOR = "× floor";

/** An empty process is larger from Node 24 on. */
const IDLE_MIB = Number.parseInt(process.versions.node) < 24 ? 75 : 90;

/** The rows that these results are enough for. */
export function rowsOf(results: readonly Result[], size: number): Row[] {
  const of = (measure: MeasureName, figure: string, side: Side = "ours"): number[] =>
    results
      .filter((each) => each.measure === measure && each.side === side)
      .map(({ figures }) => figures[figure]!);
  const row = (label: string, unit: string, values: number[], goal?: number): Row[] =>
    values.length === 0
      ? []
      : [{ label, unit, value: median(values), least: Math.min(...values), most: Math.max(...values), goal }];
  const ratio = (label: string, unit: string, ours: number[], against: number[], goal?: number): Row[] => {
    const pairs = ours
      .slice(0, against.length)
      .map((oursMs, pair) => ({ oursMs, againstMs: against[pair]! }))
      .sort((a, b) => a.oursMs / a.againstMs - b.oursMs / b.againstMs);
    const ratios = pairs.map(({ oursMs, againstMs }) => oursMs / againstMs);
    return row(label, unit, ratios, goal).map((each) => ({ ...each, ...pairs[pairs.length >> 1] }));
  };
  const paired = (label: string, measure: MeasureName, figure: string, goal: number): Row[] =>
    ratio(label, TIMES_FLOOR, of(measure, figure), of(measure, figure, "floor"), goal);
  const reviews = (label: string, figure: string, create: string): Row[] =>
    ratio(`Webhook, ${label}`, "× create", of("webhook", figure), of("webhook", create, "floor"));
  const count = (times = 1): string => (size * times).toLocaleString("en");
  const kinds = ["bindings", "mappers"] as const;
  const peaks = [...kinds, "rotation", "fan-out", "sharing", "recipes", "webhook"] as const;
  const unrelated = `Added by ${count(UNRELATED_PER_OBJECT)} unrelated Secrets`;

  return [
    paired(`${count()} bindings`, "bindings", "burstMs", 1.3),
    paired("One binding", "bindings", "singleMs", 1.4),
    paired(`${count()} mappers`, "mappers", "burstMs", 1.2),
    paired(`${count()} Recipes with --for`, "recipes", "burstMs", 1.4),
    paired("Rotation through three mappers", "rotation", "singleMs", 1.5),
    paired(`One Secret into ${count()} mappers`, "fan-out", "burstMs", 1.5),
    paired(`One export into ${count()} namespaces`, "sharing", "burstMs", 1.5),
    row("Imports looked at for a namespace's new label", "", of("sharing", "importsPerLabelChange"), 1),
    row("Requests a minute at rest", "", of("at-rest", "requestsPerMinute"), 3),
    row("One bind", "ms", of("bind", "singleMs"), 700),
    row(`A rotation after a restart, among ${count(FLEET)} Recipes`, "ms", of("fleet", "rotationMs"), 2000),
    row(`status -A, ${count(FLEET)} bindings with Recipes`, "ms", of("fleet", "statusMs")),
    row(`status -A, ${count(SCALE)} bindings with no mapper`, "ms", of("many-bindings", "statusMs"), 8000),
    row("check --dir, against a local PostgreSQL", "ms", of("check", "singleMs"), 1000),
    reviews("p99 against the median create", "p99Ms", "medianMs"),
    reviews("p99 against the p99 create", "p99Ms", "p99Ms"),
    reviews("median against the median create", "medianMs", "medianMs"),
    row(`Webhook, p99 of its first ${count()} reviews`, "ms", of("webhook", "coldP99Ms")),
    ...[...kinds, "recipes" as const].flatMap((kind) => [
      row(`Requests per ${kind.slice(0, -1)}`, "", of(kind, "requests")),
      row(`CPU per ${kind.slice(0, -1)}`, "ms", of(kind, "cpuMs")),
      ...(["ours", "floor"] as const).flatMap((side) => [
        ...row(`Control plane's CPU per ${kind.slice(0, -1)}, ${side}`, "ms", of(kind, "planeCpuMs", side)),
        ...row(`Clients' CPU per ${kind.slice(0, -1)}, ${side}`, "ms", of(kind, "clientCpuMs", side)),
      ]),
      row(`Writes at rest, ${kind}`, "", of(kind, "writesAtRest"), 0),
      row(`Writes after a restart, ${kind}`, "", of(kind, "writesAfterRestart"), 0),
    ]),
    ...(["ours", "floor"] as const).flatMap((side) =>
      HOPS.map((hop) =>
        row(`Rotation, until the ${hop} Secret, ${side}`, "ms", of("rotation", `${hop}Ms`, side)),
      ),
    ),
    ...Object.keys(IDLE).map((name) =>
      row(`Idle memory, ${name}`, "MiB", of("memory", `idleMiB.${name}`), IDLE_MIB),
    ),
    ...peaks.map((measure) => row(`Peak memory, ${measure}`, "MiB", of(measure, "peakMiB"), 128)),
    row(`${unrelated}, as they are made`, "MiB", of("memory", "watchedMiB"), 8),
    row(`${unrelated}, after a restart`, "MiB", of("memory", "listedMiB"), 8),
    ...kinds.flatMap((kind) => {
      const [large, small] = [of(`many-${kind}`, "burstMs"), of(kind, "burstMs")];
      const against = small.length > 0 ? large.map(() => median(small)) : [];
      return [
        ratio(`${count(SCALE)} ${kind}, against ${count()}`, "×", large, against, 10.5),
        row(`Peak memory, ${count(SCALE)} ${kind}`, "MiB", of(`many-${kind}`, "peakMiB"), 200),
      ];
    }),
  ].flat();
}
