import { GATE } from "@svcbind/mapper-sdk/internal";
import { Random } from "../fuzz/random.js";
import type { Manifest } from "../support/manifests.js";
import { isPassing, type Stage } from "./stage.js";

// Longer than any wait of the test, so whatever a hold keeps back is found missing.
const HOLD_MS = 3_600_000;

/** Answers candidates as a gate does, with no server to log in to. While it is strict, it rejects every other one. */
export class Gate {
  isStrict = false;
  #answers = 0;

  constructor(
    private readonly stage: Stage,
    private readonly seed: number,
  ) {}

  async run() {
    for (;;) {
      await this.stage.report.pause(100);
      for (const object of this.stage.journal.objects())
        if (object.metadata.labels?.[GATE.candidateLabel]) await this.#answer(object);
    }
  }

  async #answer(candidate: Manifest) {
    const { annotations, resourceVersion } = candidate.metadata;
    const given = annotations[GATE.verdict];
    if (given && (this.isStrict || !JSON.parse(given).hold)) return;
    const hold = this.isStrict && new Random(this.seed, this.#answers++).oneIn(2);
    const verdict = JSON.stringify({ hold, until: new Date(Date.now() + HOLD_MS), message: "tried" });
    const metadata = { resourceVersion, annotations: { [GATE.verdict]: verdict } };
    await this.stage
      .send("PATCH", candidate, { metadata }, "application/merge-patch+json")
      .catch((error) => isPassing(error) || Promise.reject(error));
  }
}
