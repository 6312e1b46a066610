import { ApiError, hasStatus, NotReady } from "../errors.js";
import { splitApiVersion, type TypeRef } from "../objects.js";
import { AwaitedKinds } from "./awaited-kinds.js";
import type { Client } from "./client.js";
import { apiVersionPath, groupResource, type Resource } from "./resource.js";

export interface DiscoveredResource extends Resource {
  singular: string;
  shortNames: string[];
  categories: string[];
  verbs: string[];
}

interface ResourceList {
  resources: {
    name: string;
    kind: string;
    namespaced: boolean;
    singularName?: string;
    shortNames?: string[];
    categories?: string[];
    verbs?: string[];
  }[];
}

interface GroupList {
  groups: { preferredVersion: { groupVersion: string }; versions: { groupVersion: string }[] }[];
}

/** Asks for one API version at a time, so that an aggregated API that is down affects only its own kinds. */
export class Discovery {
  readonly #known = new Map<string, DiscoveredResource>();
  readonly #awaited = new AwaitedKinds(this);

  constructor(private readonly client: Client) {}

  /** Throws NotReady (`KindNotFound`). A kind that was found is remembered until `forget`. */
  async resolve({ apiVersion, kind }: TypeRef): Promise<DiscoveredResource> {
    const known = this.#known.get(`${apiVersion} ${kind}`);
    if (known) return known;

    const served = await this.resourcesOf(apiVersion);
    const found = served.find((resource) => resource.kind === kind);
    if (found) {
      this.#known.set(`${apiVersion} ${kind}`, found);
      return found;
    }
    const similar = served.find((resource) =>
      [resource.singular, resource.plural].includes(kind.toLowerCase()),
    );
    const fix = similar ? `did you mean ${similar.kind}?` : "check apiVersion and kind, or install its CRD";
    throw new NotReady("KindNotFound", { cause: `the cluster has no kind ${kind} in ${apiVersion}`, fix });
  }

  /** Resolves once an absent kind has been installed, or the signal aborts. */
  untilServed(type: TypeRef, signal: AbortSignal): Promise<void> {
    return this.#awaited.untilServed(type, signal);
  }

  /** Every API version of the cluster. In each group, the preferred one comes first. */
  async apiVersions(): Promise<string[]> {
    const { groups } = await this.client.request<GroupList>("GET", "/apis");
    const named = groups.flatMap((group) => [group.preferredVersion, ...group.versions]);
    return [...new Set(["v1", ...named.map(({ groupVersion }) => groupVersion)])];
  }

  forget({ apiVersion, kind }: TypeRef): void {
    this.#known.delete(`${apiVersion} ${kind}`);
  }

  /** What one API version serves now. Empty if it does not exist. */
  async resourcesOf(apiVersion: string): Promise<DiscoveredResource[]> {
    let list: ResourceList;
    try {
      list = await this.client.request("GET", apiVersionPath(apiVersion));
    } catch (error) {
      if (hasStatus(error, 404)) return [];
      throw error;
    }
    return list.resources
      .filter(({ name }) => !name.includes("/"))
      .map(({ name, kind, namespaced, singularName, shortNames = [], categories = [], verbs = [] }) => {
        const singular = singularName || kind.toLowerCase();
        return { apiVersion, kind, plural: name, namespaced, singular, shortNames, categories, verbs };
      });
  }

  /** Every kind once, in its preferred version, and the API versions that did not answer. */
  async all(
    wantsGroup: (group: string) => boolean = () => true,
  ): Promise<{ resources: DiscoveredResource[]; unavailable: string[] }> {
    const resources = new Map<string, DiscoveredResource>();
    const unavailable: string[] = [];
    for (const apiVersion of await this.apiVersions()) {
      const { group } = splitApiVersion(apiVersion);
      if (!wantsGroup(group)) continue;
      try {
        for (const resource of await this.resourcesOf(apiVersion)) {
          if (!resources.has(groupResource(resource))) resources.set(groupResource(resource), resource);
        }
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        unavailable.push(apiVersion);
      }
    }
    return { resources: [...resources.values()], unavailable };
  }
}
