import {
  conditionOf,
  MemoryReader,
  SECRET,
  type KubeObject,
  type ObjectMeta,
  type Resource,
} from "@svcbind/kube";
import { ownEntries } from "./contract/entries.js";
import type { Mapper } from "./contract/mapper.js";
import { formatMemo, memoOf } from "./runtime/output/memo.js";
import { previewMapper } from "./runtime/preview.js";
import {
  identityOf,
  MAPPER_ANNOTATION,
  MEMO_ANNOTATION,
  namedRef,
  outputName,
} from "./runtime/output/provenance.js";
import type { EntryValue, Memo } from "./contract/context.js";

export interface MapperCase {
  /** `spec.service` may be left out. It then names `service`. */
  spec?: Record<string, unknown>;
  /** The resource's own annotations. */
  annotations?: Record<string, string>;
  /** The resource's status, as an earlier run left it. */
  status?: Record<string, unknown>;
  /** The service's entries, when all you need of a service is a Secret. */
  entries?: Record<string, EntryValue>;
  service?: KubeObject;
  /** Further objects. Those with no namespace are put in the mapper's. Secrets may use `stringData`. */
  objects?: readonly KubeObject[];
  clusterObjects?: readonly KubeObject[];
  /** Kinds whose plural would be guessed wrongly. */
  resources?: readonly Resource[];
  /** The entries of the present output, such as the `bytes` of an earlier result. */
  previous?: Record<string, EntryValue>;
  /** What was remembered. Without `previous`, a stateful mapper sees its output as lost. */
  memo?: Memo;
  isPreview?: boolean;
  /** Mappers that count as loaded with `--mapper`. */
  mappers?: readonly Mapper[];
}

export interface MapperTestResult {
  ready: boolean;
  reason: string;
  message: string;
  /** The output, as UTF-8 text. If the mapper is not ready, it is `previous`, or empty. */
  entries: Record<string, string>;
  bytes: Record<string, Buffer>;
  status: Record<string, unknown>;
  memo: Memo;
  /** When the mapper asked to be run again. */
  refreshAt: Date | undefined;
  /** What the mapper passed to `warn`, and each kind that it read without declaring it. */
  warnings: string[];
}

function secretOf(metadata: ObjectMeta, entries: Record<string, EntryValue>): KubeObject {
  const data = Object.entries(entries).map(([name, value]) => [name, Buffer.from(value).toString("base64")]);
  return { ...SECRET, metadata, data: Object.fromEntries(data) };
}

/** Runs a mapper as its controller would, with no cluster. The resource is named `test`. */
export async function testMapper(mapper: Mapper, given: MapperCase): Promise<MapperTestResult> {
  const {
    service = secretOf({ name: "service" }, given.entries ?? {}),
    objects = [],
    clusterObjects = [],
    resources = [],
  } = given;
  const namespace = service.metadata.namespace ?? "default";
  const placed = [service, ...objects].map((each) => ({
    ...each,
    metadata: { namespace, ...each.metadata },
  }));
  const { apiVersion, kind } = mapper.definition;
  const hasService = mapper.role === "service" || mapper.role === "forwarder";
  const spec = { ...(hasService && { service: namedRef(service) }), ...given.spec };
  const memo = given.memo && { [MEMO_ANNOTATION]: formatMemo(given.memo) };
  const annotations = memo ? { ...memo, ...given.annotations } : given.annotations;
  const metadata = { namespace, name: "test", generation: 1, annotations };
  const object = { apiVersion, kind, metadata, spec, status: given.status };
  const self = namedRef(object);
  const marks = { ...memo, [MAPPER_ANNOTATION]: identityOf(self) };
  const present = given.previous
    ? [secretOf({ namespace, name: outputName(self), annotations: marks }, given.previous)]
    : [];

  const kinds = [mapper.definition, ...mapper.otherKinds, ...resources];
  const reader = new MemoryReader([...placed, ...present, ...clusterObjects, object], kinds);
  const {
    status,
    secret,
    refreshAt,
    warnings = [],
    undeclared = [],
  } = await previewMapper(mapper, object, reader, new Date(), {
    mappers: given.mappers,
    isPreview: given.isPreview ?? false,
  });
  for (const warning of undeclared) console.warn(`${kind}: ${warning}`);
  const { status: ready, reason = "", message = "" } = conditionOf({ ...object, status }) ?? {};
  const output = [...((secret && ownEntries(secret)) ?? [])];
  return {
    ready: ready === "True",
    reason,
    message,
    entries: Object.fromEntries(output.map(([name, value]) => [name, value.toString()])),
    bytes: Object.fromEntries(output),
    status,
    memo: memoOf(secret) ?? {},
    refreshAt,
    warnings: [...warnings, ...undeclared],
  };
}
