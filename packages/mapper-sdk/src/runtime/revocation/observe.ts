import { parseSpec, type KubeObject, type Reader } from "@svcbind/kube";
import type { ImportMapper, SecretMapper } from "../../contract/mapper.js";
import { attempt } from "../attempt.js";
import { memoOf } from "../output/memo.js";
import { outputIn } from "../output/output.js";
import { namedRef, outputName } from "../output/provenance.js";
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
import { epochsBehind, grantsOf, isEmptied, type Epochs } from "./grants.js";
import { withdrawalSince } from "./roots.js";

export interface RevocationReads {
  reader: Reader;
  /** Reads past the cache. */
  live: Reader;
  isPreview: boolean;
}

/** Reads all that `decideRevocation` needs to know of one resource. */
export class RevocationObserver {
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
      record: grantsOf(held),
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
    const lent = [...new Set([...(known.output?.entries.keys() ?? []), ...(known.record.dropped ?? [])])];
    if (!known.hasHadOutput) return { key, lent, grant: undefined };

    const record = new ReadRecord(this.#namespace, fixedReadsOf(mapper), true);
    const { value: grant } = await attempt(async () =>
      mapper.grant({
        spec: parseSpec(mapper.definition.spec, object.spec) as object,
        metadata: object.metadata,
        memo: memoOf(held) ?? {},
        held: lent,
        isRevoked: held !== undefined && isEmptied(held),
        isPreview: reads.isPreview,
        read: new RecordedInputs(reads.reader, record),
        live: new RecordedInputs(reads.live, record),
      }),
    );
    return { key, lent, grant };
  }

  /** Anybody may edit a record, so only this namespace and a lender's are read. */
  async #since(epochs: Epochs, root: Root | undefined): Promise<Withdrawal | undefined> {
    const namespaces = [this.#namespace, ...(typeof root?.grant === "object" ? [root.grant.namespace] : [])];
    const others = Object.entries(epochs).filter(
      ([key]) => key !== root?.key && namespaces.some((namespace) => key.startsWith(`${namespace}/`)),
    );
    return others.length > 0 ? withdrawalSince(others, this.#namespace, this.reads.reader) : undefined;
  }
}
