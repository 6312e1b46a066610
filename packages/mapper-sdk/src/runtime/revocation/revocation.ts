import {
  describeRef,
  NotReady,
  parseSpec,
  refOf,
  type Diagnosis,
  type KubeObject,
  type ObjectRef,
  type Reader,
} from "@svcbind/kube";
import { fixedReadsOf } from "../run/declared-reads.js";
import { ownEntries } from "../../contract/entries.js";
import { epochsBehind, formatGrants, grantsOf, isEmptied, REVOKED, withdrawalSince } from "./grants.js";
import type { GrantRecord } from "./grants.js";
import { hasHadOutput } from "../run/map-run.js";
import type { SecretMapper } from "../../contract/mapper.js";
import { memoOf } from "../output/memo.js";
import { outputIn, type Output } from "../output/output.js";
import { GRANTS_ANNOTATION, namedRef, outputName, REVOKED_ANNOTATION } from "../output/provenance.js";
import { ReadRecord, UPSTREAM_PENDING } from "../run/read-record.js";
import { RecordedInputs } from "../run/recorded-inputs.js";
import type { GrantAnswer } from "../../contract/built-in.js";

/** What to write, and what to report. With no output, the last good Secret stays. */
export interface OutputDecision {
  output?: Output | undefined;
  problem?: NotReady | undefined;
  isRevoked?: boolean;
}

const MOST_DROPPED_NAMES = 128;
const ASK_THE_OWNER = "ask the owner of the BindingExport to grant it again";

export function emptiedUpstream(input: ObjectRef, namespace: string): Diagnosis {
  const named = input.namespace === namespace ? describeRef(input) : "the shared service";
  return {
    cause: `a grant has ended, and ${named} was emptied`,
    fix: "see the UpToDate condition for where that began",
  };
}

/** The one exception to "the last good Secret stays": what was made from withdrawn entries must go. */
export class Revocation {
  readonly #namespace: string;
  /** This output's own key, if it is a root. */
  readonly #root: string | undefined;
  readonly #record: GrantRecord;
  readonly #lent: string[];
  #grant: GrantAnswer | undefined;
  #behind: Awaited<ReturnType<typeof withdrawalSince>>;

  constructor(
    private readonly mapper: SecretMapper,
    private readonly object: KubeObject,
    private readonly held: KubeObject | undefined,
    private readonly reader: Reader,
    private readonly isPreview: boolean,
  ) {
    this.#namespace = object.metadata.namespace ?? "";
    this.#root = mapper.role === "import" ? `${this.#namespace}/${outputName(namedRef(object))}` : undefined;
    this.#record = grantsOf(held);
    const names = (held && this.#root && ownEntries(held)?.names()) || [];
    this.#lent = [...new Set([...names, ...(this.#record.dropped ?? [])])];
  }

  /** Something that the present output was made from has been withdrawn, so a pause must give way. */
  get isDue(): boolean {
    return this.#grant === "ended" || this.#behind !== undefined || this.#wasEmptied;
  }

  /** Entries must go, even from a Secret that somebody has made immutable. */
  get withdraws(): boolean {
    return this.isDue || this.#withdrawn.length > 0;
  }

  /** Looks at the present output. Call it before the mapper runs. */
  async inspect(live: Reader): Promise<void> {
    this.#grant = await this.#askGrant(live);
    this.#behind = await this.#since(this.#record.epochs);
  }

  /** `fresh` is what the mapper gave. A paused mapper keeps its output unless that holds something withdrawn. */
  async settle(fresh: OutputDecision, record: ReadRecord, isPaused: boolean): Promise<OutputDecision> {
    const { output, problem } = fresh;
    const epochs = output ? epochsBehind(record.secrets) : {};
    const behindFresh = await this.#since(epochs);
    const revokedInput =
      record.revokedInput ?? (behindFresh?.extent === "all" ? refOf(behindFresh.root) : undefined);
    if (revokedInput) return this.#revoke(emptiedUpstream(revokedInput, this.#namespace));

    // Until the mappers in between have caught up, the fresh output is no cleaner than the one that is held.
    const isCleaner = this.#grant === "ended" || (this.#behind !== undefined && !behindFresh);
    if (output && (!isPaused || isCleaner || this.#wasEmptied))
      return { output: this.#recorded(output, epochs, isCleaner) };

    if (this.#grant === "ended")
      return this.#revoke({ cause: "the grant has ended, so the Secret was emptied", fix: ASK_THE_OWNER });
    if (this.#behind?.extent === "all")
      return this.#revoke(emptiedUpstream(refOf(this.#behind.root), this.#namespace));
    const isStillEmpty = this.#wasEmptied && !this.#root;
    if (problem && (isStillEmpty || (this.#behind && problem.reason !== UPSTREAM_PENDING))) {
      const { cause, fix } = problem.diagnosis;
      return this.#revoke({
        cause: `shared entries were withdrawn, so the Secret is empty until it can be made again: ${cause}`,
        fix,
      });
    }
    if (!this.held || (!isPaused && this.#withdrawn.length === 0)) return { problem };
    const kept = outputIn(this.held);
    if (this.#withdrawn.length === 0) return { problem, output: kept };
    const entries = new Map([...kept.entries].filter(([name]) => !this.#withdrawn.includes(name)));
    return { problem, output: this.#recorded({ ...kept, entries }, this.#record.epochs, false) };
  }

  get #wasEmptied(): boolean {
    return this.held !== undefined && isEmptied(this.held);
  }

  /** The entries that this root has handed out, and that its grant has ceased to allow. */
  get #withdrawn(): string[] {
    const allowed = this.#grant === "ended" ? [] : this.#grant?.entries;
    return allowed ? this.#lent.filter((name) => !allowed.includes(name)) : [];
  }

  async #askGrant(live: Reader): Promise<GrantAnswer | undefined> {
    const { mapper, object, held } = this;
    if (mapper.role !== "import" || !(held || hasHadOutput(mapper, object))) return undefined;
    const record = new ReadRecord(this.#namespace, fixedReadsOf(mapper), true);
    try {
      return await mapper.grant({
        spec: parseSpec(mapper.definition.spec, object.spec) as object,
        metadata: object.metadata,
        memo: memoOf(held) ?? {},
        held: this.#lent,
        isRevoked: this.#wasEmptied,
        isPreview: this.isPreview,
        read: new RecordedInputs(this.reader, record),
        live: new RecordedInputs(live, record),
      });
    } catch (error) {
      if (error instanceof NotReady) return undefined;
      throw error;
    }
  }

  #since(epochs: GrantRecord["epochs"]): ReturnType<typeof withdrawalSince> {
    const others = Object.fromEntries(Object.entries(epochs).filter(([root]) => root !== this.#root));
    const lender = typeof this.#grant === "object" ? [this.#grant.namespace] : [];
    return withdrawalSince(others, [this.#namespace, ...lender], this.reader);
  }

  #recorded(output: Output, behind: GrantRecord["epochs"], isWithdrawal: boolean): Output {
    const record: GrantRecord = { epochs: behind };
    if (this.#root) {
      const withdrawn = new Set(this.#withdrawn);
      const epoch = this.#record.epochs[this.#root] ?? 0;
      // By the clock, so that the epoch still grows after the Secret has been deleted and made again.
      const clock = this.isPreview ? 0 : Date.now();
      const next = isWithdrawal || withdrawn.size > 0 ? Math.max(clock, epoch + 1) : epoch;
      const dropped = isWithdrawal
        ? []
        : this.#lent.filter((name) => !output.entries.has(name) && !withdrawn.has(name));
      record.epochs = { ...behind, [this.#root]: next };
      record.dropped = dropped.slice(0, MOST_DROPPED_NAMES).sort();
    }
    return { ...output, notes: { ...output.notes, [GRANTS_ANNOTATION]: formatGrants(record) } };
  }

  #revoke(diagnosis: Diagnosis): OutputDecision {
    const { mapper, object, held } = this;
    const problem = new NotReady(REVOKED, diagnosis);
    if (!held && !hasHadOutput(mapper, object)) return { problem, isRevoked: true };
    const empty = {
      entries: new Map(),
      notes: { ...(held && outputIn(held).notes), [REVOKED_ANNOTATION]: "true" },
    };
    return { problem, isRevoked: true, output: this.#recorded(empty, {}, !this.#wasEmptied) };
  }
}
