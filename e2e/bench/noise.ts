import { readFileSync } from "node:fs";

const sum = (fields: string[]): number => fields.reduce((total, field) => total + Number(field), 0);

/** Of the whole machine, and of the busy ones those that are neither this process's nor its ended children's. */
export function ticks(): { all: number; others: number } {
  const machine = readFileSync("/proc/stat", "utf8").split(/\s+/).slice(1, 9);
  // This process, and the children that it has seen end.
  const own = readFileSync("/proc/self/stat", "utf8").split(") ")[1]!.split(" ").slice(11, 15);
  const idle = machine.slice(3, 5);
  return { all: sum(machine), others: sum(machine) - sum(idle) - sum(own) };
}

/** Gives a function that says what share of the machine other programs have used since. Call it once ours have ended. */
export function watchNoise(): () => number {
  const before = ticks();
  return () => {
    const { all, others } = ticks();
    return Math.max(0, Math.round((100 * (others - before.others)) / (all - before.all)));
  };
}
