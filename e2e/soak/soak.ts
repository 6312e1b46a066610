import { Random } from "../fuzz/random.js";
import { CredentialInvariants } from "./credential-invariants.js";
import { API_SERVER, FAULTS, type Fault } from "./faults.js";
import { Gate } from "./gate.js";
import { GrantInvariants } from "./grant-invariants.js";
import { Invariants } from "./invariants.js";
import { Lenders } from "./lenders.js";
import { expectCurrent, expectMended, expectNoMoreWrites } from "./rest.js";
import { onStage, type Stage } from "./stage.js";
import { StatusTrials } from "./status-trials.js";
import { upgradeUnderLoad } from "./upgrade.js";
import { Users } from "./users.js";
import { EXPORT, TENANTS } from "./world/sharing.js";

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

const FAULTS_BETWEEN_RESTS = 2000;
const FAULTS_AT_ONCE = 12;
const LEASE_SECONDS = 6;
const CHANGE_GAP_MS = 300;
const FAULT_GAP_MS = 300;
const FAULTS_FOR_A_STATUS_TRIAL = 1000;

const WEIGHTED = FAULTS.flatMap((fault) => Array<Fault>(fault.weight).fill(fault));

/** Gives a stage its tenants, holds each write to the invariants from then on, and waits until all is Ready. */
export async function populate(stage: Stage, seed: number) {
  const users = new Users(stage, seed);
  const invariants = new Invariants(stage.report, users);
  const credentials = new CredentialInvariants(stage.report, users);
  const grants = new GrantInvariants(stage.report, users);
  stage.journal.listeners.push(invariants.check, credentials.check, grants.check);
  const gate = new Gate(stage, seed);
  gate.run().catch((error) => stage.report.signal.aborted || stage.report.fail(error));

  credentials.isJudging = !stage.options.release;
  await users.moveIn();
  if (stage.options.release) await upgradeUnderLoad(stage, users);
  credentials.isJudging = true;
  await expectMended(stage, users);
  return { users, gate, invariants, credentials, grants };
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
    const { users, gate, invariants, credentials, grants } = await populate(stage, seed);
    const storm = new Storm(stage, seed);
    const lenders = new Lenders(stage, users, seed);
    const trials = new StatusTrials(stage, users, seed);

    async function rage() {
      let isRaging = true;
      const meanwhile = (act: (tenant: string) => Promise<void>) =>
        TENANTS.map(async (tenant) => {
          while (isRaging) await act(tenant);
        });
      gate.isStrict = true;
      await Promise.all([
        storm
          .rageUntil(Math.min(faults, storm.drawn + FAULTS_BETWEEN_RESTS))
          .finally(() => (isRaging = false)),
        ...meanwhile((tenant) => users.change(tenant).then(() => stage.report.pause(CHANGE_GAP_MS))),
        ...meanwhile((tenant) => lenders.grantAndRevoke(tenant)),
      ]);
      gate.isStrict = false;
    }

    async function rest() {
      stage.report.note("rest", "begins");
      await users.removePods();
      if (stage.areExportsAwaited)
        for (const tenant of TENANTS)
          await users.write(EXPORT, tenant, EXPORT.sound(new Random(seed, 0), tenant));
      await expectCurrent(stage, { mended: false });
      await expectMended(stage, users);
      stage.areExportsAwaited = false;
      await expectNoMoreWrites(stage);
      invariants.atRest();
      await trials.run(Math.ceil(Math.min(faults, FAULTS_BETWEEN_RESTS) / FAULTS_FOR_A_STATUS_TRIAL));
    }

    while (storm.drawn < faults) {
      const seconds = [];
      for (const phase of [rage, rest]) {
        const startedAt = performance.now();
        await phase();
        seconds.push(((performance.now() - startedAt) / 1000).toFixed(0));
      }
      onProgress?.(
        `${storm.drawn} faults, ${users.changes} changes, ${grants.seen.revocations} revocations; ${seconds[0]} s of faults, ${seconds[1]} s of rest`,
      );
    }
    return {
      faults: Object.fromEntries(storm.injected),
      seen: {
        "changes by users": users.changes,
        "writes judged": invariants.judged,
        "watches expired": stage.proxy.expiredWatches,
        ...grants.seen,
        "revocations followed to the last Secret": lenders.followed,
        ...credentials.seen,
        ...trials.seen,
      },
    };
  });
}
