import { recordsAt } from "@svcbind/explain";
import { fieldAt, matchesSelector, SECRET, textAt, type KubeObject, type Resource } from "@svcbind/kube";
import { bindingNameOf, ownEntries, writerOf } from "@svcbind/mapper-sdk/internal";
import type { Facts } from "@svcbind/service-model";
import { CROSSPLANE_SECRET, RECIPE } from "../kinds.js";
import { factsIn, urlFacts } from "../login.js";
import type { Rehearsal } from "../plan/rehearsal.js";
import { manifest, serviceField } from "../plan/resources.js";

/** Each type, with its standard ports and the names that charts give them. */
const PORTS: [type: string, numbers: number[], names: RegExp][] = [
  ["postgresql", [5432], /^(tcp-)?postgres(ql)?$/],
  ["mysql", [3306], /^(tcp-)?(mysql|mariadb)$/],
  ["redis", [6379], /^(tcp-)?(redis|valkey)$/],
  ["mongodb", [27017], /^(tcp-)?mongo(db)?$/],
  ["rabbitmq", [5672, 5671], /^amqps?$/],
  ["kafka", [9092], /^(tcp-)?kafka$/],
  ["cassandra", [9042], /^cql$/],
  ["elasticsearch", [9200], /^elasticsearch$/],
  ["s3", [], /^minio-api$/],
];

/** What a recipe gives for one account. Its values are for comparing, and never for printing. */
export interface Sample {
  entries: Map<string, string>;
  facts: Facts | undefined;
  /** The Secrets that the recipe reads. */
  secrets: string[];
}

export interface OperatorService {
  object: KubeObject;
  /** What its recipe gives by default. */
  sample: Sample;
  sampleFor(parameters: Record<string, string>): Promise<Sample>;
}

export interface PlainService {
  object: KubeObject;
  type: string;
  ports: number[];
  /** The workloads behind it. */
  servers: KubeObject[];
}

export async function operatorService(
  object: KubeObject,
  type: Resource,
  rehearsal: Rehearsal,
): Promise<OperatorService> {
  const { namespace = "", name } = object.metadata;
  const sampleFor = async (parameters: Record<string, string>): Promise<Sample> => {
    const recipe = manifest(RECIPE, { namespace, name }, { service: serviceField(type, name), parameters });
    const { secret, reads = [] } = await rehearsal.previewAfresh(recipe);
    const entries = new Map(
      [...((secret && ownEntries(secret)) ?? [])].map(([key, value]) => [key, value.toString()]),
    );
    const secrets = reads.filter(({ kind }) => kind === SECRET.kind).map((ref) => ref.name);
    return { entries, facts: factsIn(entries), secrets: [...secrets, bindingNameOf(object) ?? ""] };
  };
  return { object, sample: await sampleFor({}), sampleFor };
}

function podLabels({ kind, metadata, spec }: KubeObject): Record<string, string> | undefined {
  return kind === "Pod"
    ? metadata.labels
    : (fieldAt(spec, "template", "metadata", "labels") as Record<string, string> | undefined);
}

/** Undefined unless one of its ports is a database's, a cache's or a broker's. */
export function plainService(object: KubeObject, workloads: readonly KubeObject[]): PlainService | undefined {
  const ports = recordsAt(object, "spec", "ports");
  const [type] =
    PORTS.find(([, numbers, names]) =>
      ports.some(
        ({ port, name, appProtocol }) =>
          numbers.includes(Number(port)) ||
          [name, appProtocol].some((word) => names.test(textAt(word) ?? "")),
      ),
    ) ?? [];
  const matchLabels = fieldAt(object, "spec", "selector") as Record<string, string> | undefined;
  const servers = matchLabels
    ? workloads.filter((each) => matchesSelector({ matchLabels }, podLabels(each)))
    : [];
  return type ? { object, type, ports: ports.map(({ port }) => Number(port)), servers } : undefined;
}

export const isHeadless = ({ object }: PlainService): boolean =>
  textAt(object, "spec", "clusterIP") === "None";

/** The type of service that a Secret leads to, and the flags with which to bind it. */
export function connectionIn(secret: KubeObject): { type: string | undefined; flags: string[] } | undefined {
  if (writerOf(secret)) return undefined;
  const entries = [...(ownEntries(secret) ?? [])];
  const facts = factsIn(entries);
  if (facts && facts.type !== "unknown") return { type: facts.type, flags: [] };
  if (secret.type === CROSSPLANE_SECRET) return { type: undefined, flags: ["--type"] };
  const [key, url] =
    entries.map(([name, value]) => [name, urlFacts(value.toString())] as const).find(([, each]) => each) ??
    [];
  return key && url ? { type: url.type, flags: ["--url-key", key] } : undefined;
}
