import { createHash } from "node:crypto";
import type { Memo } from "@svcbind/mapper-sdk";

// A rollback or a restore brings an earlier spec.rotation back. That must not count as a new one.
const MOST_REMEMBERED = 200;

const digestOf = (rotation: string): string =>
  createHash("sha256").update(rotation).digest("hex").slice(0, 12);

/** The values that `spec.rotation` has had, as they are stored with the password. */
export class Rotations {
  readonly #seen: string[];

  constructor(memo: Memo) {
    this.#seen = memo.rotations?.split(",") ?? [];
  }

  /** With no history, as on a Secret that somebody has put back by hand, nothing is new. */
  isNew(rotation: string): boolean {
    return rotation !== "" && this.#seen.length > 0 && !this.#seen.includes(digestOf(rotation));
  }

  /** The memo that also knows this value. */
  including(rotation: string): Memo {
    const all = new Set([...this.#seen, digestOf(rotation)]);
    return { rotations: [...all].slice(-MOST_REMEMBERED).join(",") };
  }
}
