import { Random } from "../fuzz/random.js";
import { unrevoked } from "./grant-invariants.js";
import { PATIENCE_MS } from "./rest.js";
import type { Stage } from "./stage.js";
import type { Users } from "./users.js";
import { after, DOWNSTREAM, EXPORT, IMPORT, LENT, lendersTo, revoking } from "./world/sharing.js";
import type { Slot } from "./world/slot.js";

// A broken input or a gate may keep a grant from arriving at all.
const ARRIVAL_MS = 1500;
const POLL_MS = 60;

/** Tenants who grant and revoke in turn, and see each revocation through while the faults go on. */
export class Lenders {
  /** The revocations that took a value away, and were followed until no Secret had it. */
  followed = 0;
  #turns = 0;

  constructor(
    private readonly stage: Stage,
    private readonly users: Users,
    private readonly seed: number,
  ) {}

  async grantAndRevoke(lender: string) {
    const { stage, users } = this;
    const random = new Random(this.seed, -1_000_000 - this.#turns++);
    const borrower = after(lender);
    const borrowed = () =>
      stage.journal
        .objects()
        .filter((object) => object.kind === "Secret" && lendersTo(object).includes(lender));

    await users.write(IMPORT, borrower, IMPORT.sound(random, borrower));
    const granted = EXPORT.sound(random, lender);
    await users.write(EXPORT, lender, granted);
    await stage.until(() => borrowed().length > 0, ARRIVAL_MS, POLL_MS);
    await stage.report.pause(random.below(200));
    const before = random.below(8);
    // A service that breaks is no revocation, and a new password gives the gate something to hold.
    if (before === 0) {
      await users.remove(LENT, lender);
      await stage.report.pause(ARRIVAL_MS);
    }
    if (before < 4) await users.write(LENT, lender, LENT.sound(random, lender));
    await stage.report.pause(random.below(300));

    // A mapper that is mended or resumed meanwhile would let go of the value in any case.
    const frozen = [IMPORT, ...(random.oneIn(2) ? DOWNSTREAM : [])];
    await users.keepOff(
      [[EXPORT, lender], ...frozen.map((slot): [Slot, string] => [slot, borrower])],
      async () => {
        const wasLent = borrowed().length > 0;
        const way = random.below(8);
        if (way === 0) await users.remove(EXPORT, lender);
        else if (way === 1) await users.remove(IMPORT, borrower);
        else await users.write(EXPORT, lender, revoking(granted, random), { isSound: false });
        await stage.journal.catchUp();
        const left = () =>
          unrevoked(stage.journal.objects(), stage.areExportsAwaited).filter((line) =>
            line.startsWith(`${borrower}/`),
          );
        if (!(await stage.until(() => left().length === 0, PATIENCE_MS, POLL_MS)))
          stage.report.violation("no revoked value remains anywhere", left().join("\n"));
        if (wasLent && borrowed().length === 0) this.followed++;
      },
    );
  }
}
