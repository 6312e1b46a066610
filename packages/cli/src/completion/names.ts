import { LiveReader, resolveSubject, WORKLOAD_KINDS } from "@svcbind/explain";
import { DiscoverySnapshot, NotReady, splitApiVersion, StartupError, type Client } from "@svcbind/kube";
import { clusterRecipeKind, findRecipes, frameworks, recipeNames } from "@svcbind/mapper-recipe";
import { MODELLED_TYPES } from "@svcbind/service-model";
import { withCluster } from "../cluster.js";
import type { Blank } from "./candidates.js";

/** A cluster that does not answer must not hold the shell. */
const PATIENCE_MS = 5000;
const NAMESPACE = { apiVersion: "v1", kind: "Namespace" };

async function inCluster({ name, typed }: Blank, client: Client, namespace: string): Promise<string[]> {
  setTimeout(() => process.exit(), PATIENCE_MS).unref();
  const discovery = new DiscoverySnapshot(client);
  const reader = new LiveReader(client, discovery);
  if (name === "for") return [...frameworks(await reader.list(clusterRecipeKind, undefined, {})).keys()];
  if (name === "recipe") return recipeNames(await reader.list(clusterRecipeKind, undefined, {}));
  if (name.endsWith("namespace"))
    return (await reader.list(NAMESPACE, undefined, {})).map(({ metadata }) => metadata.name);

  const words = typed.split("/").slice(0, -1);
  if (words.length === 0) {
    const { resources } = await discovery.all();
    const isService = ({ apiVersion, kind }: { apiVersion: string; kind: string }): boolean =>
      findRecipes({ group: splitApiVersion(apiVersion).group, kind }).some(
        ({ spec }) => spec.service.kind === kind,
      );
    const kinds =
      name === "workload"
        ? WORKLOAD_KINDS
        : resources.filter((each) => each.namespaced && (name !== "service" || isService(each)));
    return [...new Set(kinds.map(({ kind }) => `${kind.toLowerCase()}/`))];
  }
  const [kind = "", home = namespace] = words.toReversed();
  const { resources } = await discovery.all();
  const namesakes = resources.filter(({ singular, plural }) => [singular, plural].includes(kind));
  const types =
    namesakes.length > 0
      ? namesakes
      : [await resolveSubject({ kind, name: "-" }, { client, discovery, namespace: home, mappers: [] })];
  const lists = await Promise.all(
    types.map(async (type) =>
      client.list(await discovery.resolve(type), { namespace: home, metadataOnly: true }),
    ),
  );
  return lists.flat().map(({ metadata }) => [...words, metadata.name].join("/"));
}

/** What only the recipes or the cluster can complete. A cluster that cannot be asked adds nothing. */
export async function namesFor(blank: Blank, env: NodeJS.ProcessEnv): Promise<string[]> {
  const name = blank.command === "recipes" && blank.name === "name" ? "recipe" : blank.name;
  if (name === "type") return [...MODELLED_TYPES];
  if (!["for", "recipe", "namespace", "service-namespace", "service", "workload", "object"].includes(name))
    return [];
  try {
    return await withCluster(blank.flags, env, (client, namespace) =>
      inCluster({ ...blank, name }, client, namespace),
    );
  } catch (error) {
    if (!(error instanceof StartupError || error instanceof NotReady)) throw error;
    return name === "for" ? [...frameworks([]).keys()] : name === "recipe" ? recipeNames() : [];
  }
}
