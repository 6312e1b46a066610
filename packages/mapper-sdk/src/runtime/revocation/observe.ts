import { parseSpec, type KubeObject, type Reader } from "@svcbind/kube";
import type { ImportMapper, SecretMapper } from "../../contract/mapper.js";
import { entryNamesOf } from "../../contract/schemas.js";
import { attempt } from "../attempt.js";
import { recalledMemo } from "../output/memo.js";
import { outputIn } from "../output/output.js";
import { controllerOf, namedRef, outputName } from "../output/provenance.js";
import { fixedReadsOf } from "../run/declared-reads.js";
import { hasHadOutput } from "../run/map-run.js";
import { ReadRecord } from "../run/read-record.js";
import { RecordedInputs } from "../run/recorded-inputs.js";
import {
  emptiedUpstream,
  type Fresh,
  type Holding,
  type OutputDecision,
  type Root,
  type Withdrawal,
} from "./decide.js";
import { epochsBehind, grantsOf, isEmptied, publishedGrantsOf, type Epochs } from "./grants.js";
import { withdrawalSince } from "./roots.js";

// A restore from backup may bring a mapper and its Secret before the import that they depend on.
const RESTORE_PATIENCE_MS = 60_000;

export interface RevocationReads {
  reader: Reader;
  /** Reads past the cache. */
  live: Reader;
  isPreview: boolean;
  now: Date;
}

/** Reads all that `decideRevocation` needs to know of one resource. */
export class RevocationObserver {
  /** When something that was let pass for a while must be looked at again. */
  recheckAt: Date | undefined;
  readonly #namespace: string;

  constructor(
    private readonly mapper: SecretMapper,
    private readonly object: KubeObject,
    private readonly held: KubeObject | undefined,
    private readonly reads: RevocationReads,
  ) {
    this.#namespace = object.metadata.namespace ?? "";
  }

  /** Call it before the mapper runs. */
  async holding(): Promise<Holding> {
    const { mapper, object, held } = this;
    const known = {
      output: held && outputIn(held),
      hasHadOutput: held !== undefined || hasHadOutput(mapper, object),
      record: held || mapper.role !== "import" ? grantsOf(held) : publishedGrantsOf(object),
    };
    const root = mapper.role === "import" ? await this.#root(mapper, known) : undefined;
    return { ...known, root, behind: await this.#since(known.record.epochs, root) };
  }

  async fresh(
    { output, problem }: OutputDecision,
    { secrets, revokedInput }: ReadRecord,
    { root }: Holding,
  ): Promise<Fresh> {
    const epochs = output ? epochsBehind(secrets) : {};
    const behind: Withdrawal | undefined = revokedInput
      ? { extent: "all", diagnosis: emptiedUpstream(revokedInput, this.#namespace) }
      : await this.#since(epochs, root);
    return { output, problem, epochs, behind };
  }

  async #root(mapper: ImportMapper, known: Omit<Holding, "root" | "behind">): Promise<Root> {
    const { object, held, reads } = this;
    const key = `${this.#namespace}/${outputName(namedRef(object))}`;
    const names = known.output?.entries.keys() ?? entryNamesOf(object) ?? [];
    const lent = [...new Set([...names, ...(known.record.dropped ?? [])])];
    if (!known.hasHadOutput) return { key, lent, grant: undefined, isMoved: false };

    const memo = recalledMemo(mapper, object, held) ?? {};
    const named = mapper.serviceOf(object);
    const isMoved =
      memo.name !== undefined && (memo.name !== named?.name || memo.namespace !== named.namespace);
    const record = new ReadRecord(this.#namespace, fixedReadsOf(mapper), true);
    const { value: grant } = await attempt(async () =>
      mapper.grant({
        spec: parseSpec(mapper.definition.spec, object.spec) as object,
        metadata: object.metadata,
        memo,
        now: reads.now,
        held: lent,
        isRevoked: held !== undefined && isEmptied(held),
        isPreview: reads.isPreview,
        read: new RecordedInputs(reads.reader, record),
        live: new RecordedInputs(reads.live, record),
      }),
    );
    if (typeof grant === "object") this.recheckAt = grant.recheckAt;
    return { key, lent, grant, isMoved };
  }

  /** Anybody may edit a record, so only this namespace and a lender's are read. */
  async #since(epochs: Epochs, root: Root | undefined): Promise<Withdrawal | undefined> {
    const namespaces = [this.#namespace, ...(typeof root?.grant === "object" ? [root.grant.namespace] : [])];
    const others = Object.entries(epochs).filter(
      ([key]) => key !== root?.key && namespaces.some((namespace) => key.startsWith(`${namespace}/`)),
    );
    if (others.length === 0) return undefined;
    const { reader, live, isPreview } = this.reads;
    const seesAllImports = !isPreview && !this.#isBeingRestored();
    return withdrawalSince(others, {
      home: this.#namespace,
      reader,
      live: seesAllImports ? live : undefined,
    });
  }

  #isBeingRestored(): boolean {
    const { held, object, reads } = this;
    if (!held || controllerOf(held)?.uid === object.metadata.uid) return false;
    const until = new Date(Date.parse(object.metadata.creationTimestamp ?? "") + RESTORE_PATIENCE_MS);
    if (!(until > reads.now)) return false;
    if (!this.recheckAt || until < this.recheckAt) this.recheckAt = until;
    return true;
  }
}
