import { PerformanceObserver } from "node:perf_hooks";
import { getHeapSpaceStatistics, setFlagsFromString } from "node:v8";

// Enough that the objects of the requests in flight die young. The size doubles, so this stops it at 8 MiB.
const ENOUGH_YOUNG_BYTES = 6 * 2 ** 20;

/**
 * V8 sizes its heap for speed on a large machine: after one burst, most of a controller's memory is empty space.
 * Its limits are fixed before our code runs, but the rates at which it grows toward them are not.
 */
export function keepHeapSmall(): void {
  let factor: number | undefined;
  // V8 shrinks the young generation at rest, so it must be free to grow back.
  const steer = (): void => {
    const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === "new_space");
    const wanted = young && young.space_size >= ENOUGH_YOUNG_BYTES ? 1 : 2;
    if (wanted !== factor) setFlagsFromString(`--semi-space-growth-factor=${(factor = wanted)}`);
  };
  steer();
  new PerformanceObserver(steer).observe({ type: "gc" });
  setFlagsFromString("--heap-growing-percent=25");
  // So small a young generation is collected in less time than it takes to wake more threads.
  setFlagsFromString("--no-parallel-scavenge");
}
