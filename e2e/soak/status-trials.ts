import { isDeepStrictEqual } from "node:util";
import { Random } from "../fuzz/random.js";
import type { Manifest } from "../support/manifests.js";
import { idOf } from "./journal.js";
import { expectCurrent, PATIENCE_MS } from "./rest.js";
import { leaseOf, type Stage } from "./stage.js";
import type { Users } from "./users.js";
import { CERTIFICATE, DATABASES, SECRETS, SETTINGS } from "./world/operator.js";
import { EXPORT, LENT, revoking, TENANTS, UNGRANTED_IMPORT } from "./world/sharing.js";

/** A change of these leaves no sign on the resources that read them. */
const INPUTS = [...SECRETS, SETTINGS, ...DATABASES, CERTIFICATE, LENT, EXPORT];
const WRITE_NO_OUTPUT = ["webhook", "refresh"];
const STOPPED_AT_ONCE = 3;

/** What consumers get: the entries of Secrets, and the Secret that each link names. */
const outputsIn = (objects: Manifest[], namespace: string) =>
  new Map(
    objects
      .filter(({ metadata }) => metadata.namespace === namespace)
      .map((object) => [idOf(object), object.data ?? object.status?.binding]),
  );

/**
 * Stops some controllers, changes inputs, and asks `svcbind status`. An output was stale if it changes once they are
 * back, so the verdict shares no code with the command.
 */
export class StatusTrials {
  readonly seen = { "runs of status": 0, "of them with a stale output": 0, "of them with exit code 0": 0 };
  #turns = 0;

  constructor(
    private readonly stage: Stage,
    private readonly users: Users,
    private readonly seed: number,
  ) {}

  /** Call at rest, with all inputs sound. It leaves some that are not. */
  async run(count: number) {
    const { stage, users } = this;
    for (let trial = 0; trial < count; trial++) {
      await users.mend();
      for (const tenant of TENANTS) await users.remove(UNGRANTED_IMPORT, tenant);
      await expectCurrent(stage, { mended: false });
      if (trial === 0) await this.#expectHealth();
      await this.#try(new Random(~this.seed, -1 - this.#turns++));
    }
  }

  /** A command that never exits 0 would pass every trial. */
  async #expectHealth() {
    const { stage } = this;
    let output = "";
    // On a busy machine a Lease can lapse for a moment, which the command rightly reports.
    const isHealthy = async () => {
      const answer = await stage.command("status", "--all-namespaces");
      output = answer.output;
      return answer.code === 0;
    };
    if (!(await stage.until(isHealthy, PATIENCE_MS)))
      stage.report.violation("status exits 0 when all is sound", output);
  }

  async #try(random: Random) {
    const { stage, users } = this;
    const writers = stage.controllers.filter((name) => !WRITE_NO_OUTPUT.includes(name));
    const stopped = new Set(Array.from({ length: STOPPED_AT_ONCE }, () => random.pick(writers)));
    stage.report.note("trial", `stops ${[...stopped].join(", ")}`);
    await Promise.all(
      [...stopped].map(async (name) => {
        await stage.retire(stage.replicaOf(name), "SIGTERM");
        // A Lease that nobody renews would give it away.
        await stage.delete(leaseOf(name));
      }),
    );
    for (const tenant of [...TENANTS, ...TENANTS]) {
      const slot = random.pick(INPUTS);
      const body = slot.sound(random, tenant);
      if (slot === EXPORT) await users.write(slot, tenant, revoking(body, random), { isSound: false });
      else await users.write(slot, tenant, body);
    }

    const answers = await Promise.all(TENANTS.map((tenant) => stage.command("status", "-n", tenant)));
    await stage.journal.catchUp();
    const judged = stage.journal.objects();
    for (const name of stopped) stage.addReplica(name);
    await expectCurrent(stage, { mended: false });

    for (const [index, { code, output }] of answers.entries()) {
      const [then, now] = [judged, stage.journal.objects()].map((all) => outputsIn(all, TENANTS[index]!));
      const stale = [...then!].filter(([id, value]) => !isDeepStrictEqual(value, now!.get(id)));
      this.seen["runs of status"]++;
      if (stale.length > 0) this.seen["of them with a stale output"]++;
      if (code !== 0) continue;
      this.seen["of them with exit code 0"]++;
      if (stale.length === 0) continue;
      stage.report.violation(
        "status never exits 0 while an output is stale",
        `Stale: ${stale.map(([id]) => id).join(", ")}\nStopped: ${[...stopped].join(", ")}\n${output}`,
      );
    }
  }
}
