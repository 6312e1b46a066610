import type { Target } from "../binding/target.js";
import { tryTarget, type Attempt } from "./try-target.js";

export type Attempts = Attempt & { checked: string[] };

const safety = ({ encrypted, verified }: Attempt): number => Number(encrypted) + Number(verified);

/**
 * Tries each way into one binding's service, and stops at the first failure, so a refused password is sent once.
 * If all work it gives the least safe one, since the application may be using just that.
 */
export async function tryTargets(targets: readonly Target[], deadline: number): Promise<Attempts> {
  const checked: string[] = [];
  const passed: (Attempt & { entry: string })[] = [];
  for (const target of targets) {
    const attempt = await tryTarget(target, deadline);
    checked.push(target.entry);
    if (attempt.failure) return { ...attempt, checked };
    passed.push({ ...attempt, entry: target.entry });
  }
  const { entry, ...weakest } = passed.reduce((a, b) => (safety(b) < safety(a) ? b : a));
  const safer = passed.find((each) => safety(each) > safety(weakest));
  if (safer)
    weakest.notes.push(
      `the entry ${entry} asks for less of TLS than the entries beside ${safer.entry} allow`,
    );
  return { ...weakest, checked };
}
