import { describeRef, NotReady, parseSpec, textAt, type KubeObject } from "@svcbind/kube";
import { checkedRefsOf, fixedReadsOf, type CheckedRef } from "./declared-reads.js";
import { checkDirectory, directoryOf, namesOwnFile } from "../output/directory.js";
import { Entries, ownEntries } from "../../contract/entries.js";
import { isEmptied } from "../revocation/grants.js";
import type { OutputTraces, Step } from "../../contract/built-in.js";
import type { Mapper, SecretMapper } from "../../contract/mapper.js";
import { copiesMemo, formatMemo, isStateful, memoOf, recalledMemo } from "../output/memo.js";
import { mergeEntries, revisionOf, type Output } from "../output/output.js";
import { annotationOf, bindingNameOf, identityOf, namedRef } from "../output/provenance.js";
import { DIRECTORY_ANNOTATION, INHERITED_ANNOTATION, MEMO_ANNOTATION } from "../output/provenance.js";
import type { ReadRecord } from "./read-record.js";
import type { RecordedInputs } from "./recorded-inputs.js";
import type { CommonSpec, MapContext, Memo, RunContext } from "../../contract/context.js";
import { stepSpec } from "./step-spec.js";
import type { Supervisor } from "./supervisor.js";

/** What the parts of one evaluation share. */
export interface EvaluationScope {
  object: KubeObject;
  record: ReadRecord;
  inputs: RecordedInputs;
  supervisor: Supervisor;
  checkedRefs: CheckedRef[];
  warnings: string[];
  refreshAt?: Date;
}

export interface MapRunOptions {
  /** The present output. */
  held: KubeObject | undefined;
  /** It was made from entries that have been withdrawn, so nothing may be carried over from it. */
  isTainted: boolean;
  isPreview: boolean;
  mappers: readonly Mapper[];
}

/**
 * Whether the resource has had an output. Each sign can go alone: a restore from backup drops the status, a replace
 * drops the memo, and a stranger's Secret under the output's name ends `status.binding`.
 */
export function hasHadOutput(mapper: SecretMapper, object: KubeObject): boolean {
  const traces = isStateful(mapper) ? [memoOf(object), textAt(object, "status", "revisionTime")] : [];
  return [bindingNameOf(object), ...traces].some((sign) => sign !== undefined);
}

const canBeStep = (mapper: Mapper): boolean =>
  (mapper.role === "service" && !mapper.runsSteps) || (mapper.role === "generator" && !mapper.stateful);

/** One run of a mapper's `map`, with the steps that it calls. */
export class MapRun {
  #memo: Memo | undefined;
  #inheritedFrom: string | undefined;
  #directory: string | undefined;
  readonly #reported: Record<string, unknown> = {};

  constructor(
    private readonly mapper: SecretMapper,
    private readonly scope: EvaluationScope,
    private readonly options: MapRunOptions,
  ) {}

  /** What the run has passed to `remember`, whether or not it then failed. */
  get remembered(): Memo | undefined {
    return this.#memo;
  }

  /** Throws NotReady, or a passing error. */
  async output(): Promise<Output> {
    const { mapper, scope } = this;
    const { object, inputs, supervisor } = scope;
    const spec = parseSpec(mapper.definition.spec, object.spec ?? {}) as CommonSpec;
    const service = mapper.role === "service" ? await inputs.find(spec.service) : undefined;
    if (mapper.role === "service" && !service) throw inputs.notFound("ServiceNotFound", spec.service);
    const entries = await this.#entriesFor(mapper, spec, service);

    return supervisor.run(async (signal) => {
      const context = {
        ...this.#context(signal),
        service,
        step: undefined,
        ...(isStateful(mapper) && { traces: this.#traces() }),
      };
      const merged = await this.#map(mapper, context, spec, entries);
      const memo = this.#memo ?? context.memo;
      // An empty memo is stored too where an earlier one must not come back from the resource.
      const hasMemo =
        isStateful(mapper) || Object.keys(memo).length > 0 || (copiesMemo(mapper) && memoOf(object));
      const notes = {
        [DIRECTORY_ANNOTATION]: this.#directory ?? this.#directoryUpstream(service, merged),
        [INHERITED_ANNOTATION]: this.#inheritedFrom,
        [MEMO_ANNOTATION]: hasMemo ? formatMemo(memo) : undefined,
      };
      return { entries: merged, notes, reported: this.#ownStatus() };
    });
  }

  #traces(): OutputTraces {
    const [{ object }, { held }] = [this.scope, this.options];
    const reported = textAt(object, "status", "revision");
    return {
      onSecret: memoOf(held),
      onResource: memoOf(object),
      isReported: reported === undefined ? undefined : reported === revisionOf(held)?.token,
    };
  }

  #ownStatus(): Record<string, unknown> {
    if (Object.keys(this.#reported).length === 0) return {};
    const parsed = this.mapper.definition.status?.safeParse(this.#reported);
    if (parsed?.success) return parsed.data as Record<string, unknown>;
    throw new NotReady("MapperFailed", "the mapper reported a status that does not fit its own schema");
  }

  /**
   * An output that starts from its service's entries is bound to their directory. Any other is only if it carries
   * both a path and the file, since a path alone may well be served by another binding.
   */
  #directoryUpstream(service: KubeObject | undefined, entries: Output["entries"]): string | undefined {
    if (this.mapper.role === "import") return undefined;
    const inherited = service && this.#inheritedFrom !== undefined ? bindingNameOf(service) : undefined;
    for (const secret of this.scope.record.secrets) {
      const directory = directoryOf(secret);
      if (directory && (secret.metadata.name === inherited || namesOwnFile(entries, directory)))
        return directory;
    }
    return undefined;
  }

  #context(signal: AbortSignal): RunContext {
    const { mapper, scope } = this;
    const { held, isTainted, isPreview } = this.options;
    const previous = held && !isEmptied(held) && !isTainted ? ownEntries(held) : undefined;
    if (previous) scope.supervisor.otherEntries.push(previous);
    return {
      metadata: scope.object.metadata,
      read: scope.inputs,
      signal,
      previous,
      isLost: !held && hasHadOutput(mapper, scope.object),
      memo: recalledMemo(mapper, scope.object, held) ?? {},
      isPreview,
      remember: (memo) => void (this.#memo = { ...this.#memo, ...memo }),
      report: (status) => void Object.assign(this.#reported, status),
      mountAt: (directory) => void (this.#directory = checkDirectory(directory)),
      refreshAfter: (when) => {
        const at = new Date(typeof when === "number" ? Date.now() + when : when);
        if (Number.isNaN(at.getTime()))
          throw new NotReady("MapperFailed", "the mapper gave refreshAfter no valid time");
        if (!scope.refreshAt || at < scope.refreshAt) scope.refreshAt = at;
      },
      markPublic: (text) => void scope.supervisor.publicTexts.push(text),
      warn: (text) => void scope.warnings.push(text),
    };
  }

  async #map(
    mapper: SecretMapper,
    context: SharedContext,
    spec: CommonSpec,
    entries: Entries,
  ): Promise<Output["entries"]> {
    const runStep = (inner: SecretMapper, step: Step): Promise<Entries> =>
      this.scope.supervisor.contain(() => this.#step(inner, step, context, spec));
    const input = { ...context, spec, entries, mappers: this.options.mappers, runStep };
    const inherits = mapper.role !== "service" || (spec.inherit && !mapper.runsSteps);
    return mergeEntries(inherits ? entries : [], await mapper.map(input as MapContext<object>));
  }

  async #step(
    mapper: SecretMapper,
    step: Step,
    outer: SharedContext,
    outerSpec: CommonSpec,
  ): Promise<Entries> {
    const { kind } = mapper.definition;
    if (!canBeStep(mapper)) {
      throw new NotReady("InvalidSpec", {
        cause: `a ${kind} cannot be a step`,
        fix: "make it a resource of its own",
      });
    }
    const spec = stepSpec(mapper, step, outerSpec);
    const { record, checkedRefs, supervisor } = this.scope;
    record.fixedReads.push(...fixedReadsOf(mapper));
    checkedRefs.push(...checkedRefsOf(mapper, spec));

    const entries = step.entries ?? (await this.#entriesFor(mapper, spec, outer.service));
    const context = {
      ...outer,
      // A step has no resource, and so no status.
      report: (): void => {},
      step: {
        isFed: step.entries !== undefined,
        parameters: step.parameters ?? {},
        declared: step.declared ?? [],
        choices: step.choices,
      },
    };
    const output = new Entries(`the ${kind} step`, await this.#map(mapper, context, spec, entries));
    supervisor.otherEntries.push(output);
    return output;
  }

  async #entriesFor(
    mapper: SecretMapper,
    spec: CommonSpec,
    service: KubeObject | undefined,
  ): Promise<Entries> {
    if (!service || mapper.role !== "service") return new Entries("the input");
    const usesBinding =
      !mapper.runsSteps &&
      (!mapper.bindingOptional || (spec.inherit && (await this.#promisesBinding(service))));
    if (!usesBinding) return new Entries(describeRef(spec.service));
    if (spec.inherit) this.#inheritedFrom = identityOf(spec.service);
    return this.scope.inputs.bindingEntries(service);
  }

  /** Going on without a binding that should be there would drop its entries from the output. */
  async #promisesBinding(service: KubeObject): Promise<boolean> {
    const { inputs, object } = this.scope;
    if (bindingNameOf(service) !== undefined || (await inputs.isMapper(service))) return true;
    const { held } = this.options;
    const before = held
      ? annotationOf(held, INHERITED_ANNOTATION)
      : textAt(object, "status", "inheritedFrom");
    if (before !== identityOf(namedRef(service))) return false;
    throw new NotReady("ServiceMissingBinding", {
      cause: `${describeRef(namedRef(service))} no longer has the status.binding whose entries were inherited`,
      fix: "mend the service, or set inherit to false to drop them",
    });
  }
}

/** The part of `map`'s input that a step takes over from the mapper that runs it. */
interface SharedContext extends RunContext {
  service: KubeObject | undefined;
  step: MapContext<object>["step"];
}
