import type { Client } from "./client.js";
import { Discovery, type DiscoveredResource } from "./discovery.js";

// A server that cannot aggregate answers in plain JSON, with no `items`.
const AGGREGATED = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json";

interface AggregatedResource {
  resource: string;
  responseKind?: { kind: string };
  scope: string;
  singularResource?: string;
  shortNames?: string[];
  categories?: string[];
  verbs?: string[];
}

interface AggregatedGroup {
  metadata?: { name?: string };
  /** The preferred one comes first. */
  versions: { version: string; freshness?: string; resources?: AggregatedResource[] }[];
}

/** By API version. One that the server could not refresh has no list. */
type Served = Map<string, DiscoveredResource[] | undefined>;

function resourcesIn(apiVersion: string, listed: readonly AggregatedResource[]): DiscoveredResource[] {
  return listed.flatMap((each) => {
    const { resource: plural, scope, shortNames = [], categories = [], verbs = [] } = each;
    const kind = each.responseKind?.kind;
    if (!kind) return [];
    const singular = each.singularResource || kind.toLowerCase();
    return {
      apiVersion,
      kind,
      plural,
      namespaced: scope === "Namespaced",
      singular,
      shortNames,
      categories,
      verbs,
    };
  });
}

async function askAtOnce(client: Client): Promise<Served | undefined> {
  const answers = await Promise.all(
    ["/api", "/apis"].map((path) =>
      client.request<{ items?: AggregatedGroup[] }>("GET", path, { accept: AGGREGATED }),
    ),
  );
  const served: Served = new Map();
  for (const { items } of answers) {
    if (!items) return undefined;
    for (const { metadata, versions } of items) {
      for (const { version, freshness, resources = [] } of versions) {
        const apiVersion = metadata?.name ? `${metadata.name}/${version}` : version;
        served.set(apiVersion, freshness === "Stale" ? undefined : resourcesIn(apiVersion, resources));
      }
    }
  }
  return served;
}

/** All kinds from two requests, for a command that ends before they can change. */
export class DiscoverySnapshot extends Discovery {
  readonly #client: Client;
  #served: Promise<Served | undefined> | undefined;

  constructor(client: Client) {
    super(client);
    this.#client = client;
  }

  override async apiVersions(): Promise<string[]> {
    const served = await (this.#served ??= askAtOnce(this.#client));
    return served ? [...served.keys()] : super.apiVersions();
  }

  override async resourcesOf(apiVersion: string): Promise<DiscoveredResource[]> {
    const served = await (this.#served ??= askAtOnce(this.#client));
    return served?.get(apiVersion) ?? super.resourcesOf(apiVersion);
  }
}
