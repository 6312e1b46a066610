import { Random } from "../fuzz/random.js";
import { CredentialInvariants } from "./credential-invariants.js";
import { API_SERVER, FAULTS, type Fault } from "./faults.js";
import { Invariants } from "./invariants.js";
import { expectCurrent, expectNoMoreWrites, forgetFlaps } from "./rest.js";
import { onStage, type Stage } from "./stage.js";
import { upgradeUnderLoad } from "./upgrade.js";
import { Users } from "./users.js";
import { TENANTS } from "./world/sharing.js";

export interface SoakOptions {
  bin: string;
  seed: number;
  faults: number;
  /** A built checkout of an earlier release. The first fault is then the upgrade from it. */
  release?: string | undefined;
  /** The kinds whose objects the users rewrite. Default: all. */
  only?: readonly string[] | undefined;
  onProgress?: (line: string) => void;
}

const FAULTS_BETWEEN_RESTS = 250;
const FAULTS_AT_ONCE = 6;
const LEASE_SECONDS = 6;
const CHANGE_GAP_MS = 80;
const FAULT_GAP_MS = 600;

const WEIGHTED = FAULTS.flatMap((fault) => Array<Fault>(fault.weight).fill(fault));

/** Gives a stage its tenants, holds each write to the invariants from then on, and waits until all is Ready. */
export async function populate(stage: Stage, seed: number) {
  const users = new Users(stage, seed);
  const invariants = new Invariants(stage.report, users.deleted);
  const credentials = new CredentialInvariants(stage.report);
  stage.journal.listeners.push(invariants.check, credentials.check);
  credentials.guardsPods = !stage.options.release;
  await users.moveIn();
  if (stage.options.release) await upgradeUnderLoad(stage, users);
  credentials.guardsPods = true;
  await expectCurrent(stage, { mended: true });
  return { users, invariants, credentials };
}

/** Injects the seed's faults, in order and several at once. The first are one of each kind. */
class Storm {
  readonly injected = new Map(FAULTS.map(({ name }) => [name, 0]));
  drawn = 0;
  readonly #busy = new Set<string>();

  constructor(
    private readonly stage: Stage,
    private readonly seed: number,
  ) {}

  async rageUntil(total: number) {
    const lane = async () => {
      while (this.drawn < total) await this.#inject(this.drawn++);
    };
    await Promise.all(Array.from({ length: FAULTS_AT_ONCE }, lane));
  }

  async #inject(index: number) {
    const { report } = this.stage;
    const random = new Random(~this.seed, index);
    const fault = FAULTS[index] ?? random.pick(WEIGHTED);
    for (let hasBitten = false; !hasBitten;) {
      await report.pause(random.below(2 * FAULT_GAP_MS));
      const injection = fault.plan(this.stage, random);
      const { target = `fault ${index}` } = injection;
      // A fault that begins while the API server is away would be wasted.
      if (this.#busy.has(target) || this.#busy.has(API_SERVER)) continue;
      this.#busy.add(target);
      report.note("fault", `${index} begins: ${fault.name} ${injection.target ?? ""}`);
      hasBitten = (await injection.run()) !== false;
      report.note("fault", `${index} ${hasBitten ? "ends" : "missed"}`);
      this.#busy.delete(target);
    }
    this.injected.set(fault.name, this.injected.get(fault.name)! + 1);
  }
}

/** Throws at the first broken invariant. */
export function soak({ bin, seed, faults, release, only, onProgress }: SoakOptions) {
  return onStage({ bin, release, only, leaseSeconds: LEASE_SECONDS }, async (stage) => {
    const { users, invariants, credentials } = await populate(stage, seed);
    const storm = new Storm(stage, seed);

    while (storm.drawn < faults) {
      let isRaging = true;
      const raging = storm.rageUntil(Math.min(faults, storm.drawn + FAULTS_BETWEEN_RESTS));
      const changing = async (tenant: string) => {
        while (isRaging) await users.change(tenant).then(() => stage.report.pause(CHANGE_GAP_MS));
      };
      await Promise.all([raging.finally(() => (isRaging = false)), ...TENANTS.map(changing)]);

      stage.report.note("rest", "begins");
      await users.removePods();
      const seconds = await expectCurrent(stage, { mended: false });
      await users.mend();
      await forgetFlaps(stage);
      await expectCurrent(stage, { mended: true });
      await expectNoMoreWrites(stage);
      invariants.atRest();
      onProgress?.(
        `${storm.drawn} faults, ${users.changes} changes, ${invariants.judged} writes judged; at rest after ${seconds.toFixed(0)} s`,
      );
    }
    return {
      faults: Object.fromEntries(storm.injected),
      changes: users.changes,
      judgedWrites: invariants.judged,
      seen: credentials.seen,
      expiredWatches: stage.proxy.expiredWatches,
    };
  });
}
