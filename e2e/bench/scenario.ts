import { MS_PER_TICK, type Controller } from "./controller.js";
import { ticks } from "./noise.js";
import type { Site } from "./site.js";

export type Side = "ours" | "floor";

/** What one trial measured, by name. */
export type Figures = Record<string, number>;

export interface Trial {
  site: Site;
  side: Side;
  /** How many objects a burst has. */
  size: number;
  /** How many times a single operation is timed. */
  samples: number;
}

export const MOST_COMMAND_SAMPLES = 20;

/** Throws if any result is wrong. */
export type Scenario = (trial: Trial) => Promise<Figures>;

export function quantile(values: readonly number[], fraction: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const position = (sorted.length - 1) * fraction;
  const below = sorted[Math.floor(position)]!;
  return below + (sorted[Math.ceil(position)]! - below) * (position % 1);
}

export const median = (values: readonly number[]): number => quantile(values, 0.5);

/** Times a burst, and says what each object cost the controller, the clients, and the rest: the control plane. */
export async function measureBurst(
  { site, size }: Trial,
  controller: Controller | undefined,
  burst: () => Promise<number>,
): Promise<Figures> {
  const spent = (): [number, number, number] => {
    const [own, { user, system }] = [controller?.cpuMs ?? 0, process.cpuUsage()];
    return [own, (user + system) / 1000, ticks().others * MS_PER_TICK - own];
  };
  const requests = (await site.requests()).length;
  const before = spent();
  const burstMs = await burst();
  const [cpuMs = 0, clientCpuMs = 0, planeCpuMs = 0] = spent().map(
    (ms, index) => (ms - before[index]!) / size,
  );
  return {
    burstMs,
    cpuMs,
    clientCpuMs,
    planeCpuMs,
    requests: ((await site.requests()).length - requests) / size,
  };
}

/** Leaves a controller that has done its work alone, then restarts it. */
export async function measureRest(site: Site, controller: Controller | undefined): Promise<Figures> {
  if (!controller) return {};
  const writesAtRest = await site.writesAfter();
  const { peakMiB } = controller;
  const writesAfterRestart = await site.writesAfter(() => controller.restart());
  return { writesAtRest, writesAfterRestart, peakMiB: Math.max(peakMiB, controller.peakMiB) };
}
